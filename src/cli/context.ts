import type { Stop, StopKind } from '../core/stop.ts';
import type { Outputs } from '../outputs/registry.ts';
import type { Asker } from '../project/caller.ts';
import type { Origin } from '../project/open.ts';

export const EXIT: Record<StopKind, number> = { refused: 1, input: 2, person: 3, broken: 4 };

/** What a command knows of the process that it runs in. */
export interface CliContext extends Origin {
  json: boolean;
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
