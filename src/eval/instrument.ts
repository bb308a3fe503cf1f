import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { hashOf, sha256 } from '../core/hash.ts';
import { head, tail } from '../core/text.ts';
import { type Env, throughShell } from '../process/env.ts';
import { execute, mishap } from '../process/execute.ts';

/** A command that answers one question on its standard streams. */
export interface Instrument {
  command: string;
  cwd: string;
  env: Env;
  timeoutMs: number;
  signal: AbortSignal;
}

export interface Mishap {
  /** The line of the case, or the number of the run. */
  at: number;
  reason: string;
}

/** `read` returns undefined for an answer that is malformed. That, a time-out or a crash is no answer at all. */
export async function consult<T>(
  { command, ...rest }: Instrument,
  question: string,
  read: (said: string) => T | undefined,
): Promise<{ value: T } | { failure: string }> {
  const exit = await execute({ ...rest, argv: throughShell(command), input: `${question}\n` });
  if (exit.code !== 0 || mishap(exit))
    return { failure: `It ${mishap(exit) ?? `exited ${exit.code}`}. ${tail(exit.output.trim(), 200)}`.trim() };
  const value = read(exit.stdout.trim());
  return value === undefined
    ? { failure: `Its answer is malformed: ${head(exit.stdout.trim(), 200) || '(nothing)'}` }
    : { value };
}

/** Puts each case to an instrument, and keeps its failures apart from its answers. */
export async function consultAll<Case extends { line: number; input: string }, T>(
  instrument: Instrument,
  cases: readonly Case[],
  read: (said: string) => T | undefined,
) {
  const [answers, failures]: [(Case & { answer: T })[], Mishap[]] = [[], []];
  for (const one of cases) {
    if (instrument.signal.aborted) break;
    const result = await consult(instrument, one.input, read);
    if ('value' in result) answers.push({ ...one, answer: result.value });
    else failures.push({ at: one.line, reason: result.failure });
  }
  return { answers, failures };
}

/** The same for the same words, however quoted, while the scripts that they name are unchanged. */
export function identityOf({ command, cwd }: Instrument): string {
  const contentOf = (word: string) => {
    try {
      const stat = statSync(resolve(cwd, word));
      return stat.isFile() && stat.size < 4 << 20 ? sha256(readFileSync(resolve(cwd, word))) : word;
    } catch {
      return word;
    }
  };
  return hashOf(
    command
      .replace(/['"\\]/g, '')
      .trim()
      .split(/\s+/)
      .map(contentOf),
  );
}
