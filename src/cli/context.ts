import type { Stop, StopKind } from '../core/stop.ts';
import type { Env } from '../process/env.ts';
import type { Asker } from '../project/caller.ts';
import type { StoreKind } from '../project/project.ts';
import type { Outputs } from './outputs.ts';

export const EXIT: Record<StopKind, number> = { refused: 1, input: 2, person: 3, broken: 4 };

/** What a command knows of the process that it runs in. */
export interface CliContext {
  dir: string;
  env: Env;
  json: boolean;
  /** The store to use, whatever the config says. */
  store?: StoreKind;
}

/** A command's answer, once for programs and once for people. */
export interface Answer<Json = unknown> {
  exit?: number;
  json: Json;
  text: string;
  /** The text is in a format of its own, and no line of it may be broken. */
  verbatim?: boolean;
}

export type Reply<Name extends keyof Outputs> = Promise<Answer<Outputs[Name]> | Stop>;

export const askerAt = ({ dir }: CliContext, agent?: string): Asker => ({ agent, dirs: [dir, process.cwd()] });
