import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { partsOfPatch, pathOfPart } from '../../core/patch-text.ts';
import type { Attempt } from '../../core/state.ts';
import { REPLAY } from '../../core/state.ts';
import type { Stop } from '../../core/stop.ts';
import { inert } from '../../core/text.ts';
import type { TranscriptEntry } from '../../hosts/transcript.ts';
import { transcriptOf } from '../../hosts/transcript.ts';
import type { Project } from '../../project/project.ts';
import { logDir } from '../../project/project.ts';
import { attemptRows } from './goal-view.ts';
import { absent } from './task-view.ts';

const MOST_DIFF_CHARS = 400_000;
const LOG_WINDOW = 64 << 10;

async function storedText({ objects }: Project, hash: string | undefined): Promise<string> {
  return hash ? inert((await objects.get(hash)).toString()) : '';
}

/** As many whole files of a patch as there is room for, and the names of the others. A binary file's bytes take none. */
function fitted(patch: string): { diff: string; leftOut: string[] } {
  let room = MOST_DIFF_CHARS;
  const [shown, leftOut]: [string[], string[]] = [[], []];
  for (const whole of partsOfPatch(patch)) {
    const part = whole.replace(/^GIT binary patch\n[\s\S]*/m, 'GIT binary patch\n');
    if (part.length > room) leftOut.push(pathOfPart(part));
    else {
      shown.push(part);
      room -= part.length;
    }
  }
  return { diff: shown.join(''), leftOut };
}

export type AttemptView = Exclude<Awaited<ReturnType<typeof attemptView>>, Stop>;

export async function attemptView(project: Project, goal: string, id: string) {
  const state = await project.ledger.state(goal);
  const attempt = state.attempts.get(id);
  if (!attempt) return absent(`attempt "${id}"`);
  const { start, end } = attempt;
  return {
    ...(await attemptRows(project, state))(attempt),
    prompt: await storedText(project, start.prompt),
    ...fitted(await storedText(project, end?.patch)),
    findings: end && 'findings' in end ? end.findings : [],
    reason: end && 'reason' in end ? end.reason : undefined,
  };
}

/** An attempt's whole patch, as it is stored. */
export async function patchOfAttempt({ ledger, objects }: Project, goal: string, id: string): Promise<Buffer | Stop> {
  const hash = (await ledger.state(goal)).attempts.get(id)?.end?.patch;
  return hash ? objects.get(hash) : absent(`patch of "${id}"`);
}

/** Why an attempt has no log of this kind. */
function whyNoLog(dir: string, kind: 'agent' | 'gates', { start, end }: Attempt): string {
  if (kind === 'agent' && (start.host === REPLAY || start.host === 'outside'))
    return 'pawl ran no agent for this attempt.';
  if (!existsSync(dir)) return 'This log has been removed, or was written on another machine.';
  if (kind === 'agent') return end ? 'The agent was not started.' : 'The agent is starting.';
  return end ? 'No tests were run for this attempt.' : 'No tests have been run yet.';
}

/** The bytes that end at `before`, from the start of a line where one starts among them. */
function windowOf(path: string, before: number): { text: string; from: number; to: number; size: number } {
  const file = openSync(path, 'r');
  try {
    const { size } = fstatSync(file);
    const to = Math.max(0, Math.min(size, before));
    const read = Buffer.alloc(Math.min(to, LOG_WINDOW));
    readSync(file, read, 0, read.length, to - read.length);
    const bytes = read.subarray(read.length < to ? read.subarray(0, -1).indexOf('\n') + 1 : 0);
    return { text: inert(bytes.toString()), from: to - bytes.length, to, size };
  } finally {
    closeSync(file);
  }
}

export interface LogView extends ReturnType<typeof windowOf> {
  /** Why there is no log. */
  absence?: string;
  /** The same window as messages and tool calls, where the host's output can be read so. */
  transcript?: TranscriptEntry[];
}

/** One window of a log: the one that ends at `before`, or the last. The path comes from the ledger, never from the caller. */
export async function logView(
  project: Project,
  goal: string,
  id: string,
  kind: 'agent' | 'gates',
  before = Infinity,
): Promise<LogView | Stop> {
  const attempt = (await project.ledger.state(goal)).attempts.get(id);
  if (!attempt) return absent(`attempt "${id}"`);
  const dir = logDir(project, goal, id);
  const path = join(dir, `${kind}.log`);
  if (!existsSync(path)) return { text: '', from: 0, to: 0, size: 0, absence: whyNoLog(dir, kind, attempt) };
  const window = windowOf(path, before);
  return { ...window, transcript: kind === 'agent' ? transcriptOf(window.text) : undefined };
}
