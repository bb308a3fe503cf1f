import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { openTaskEvidence } from '../../core/evidence.ts';
import type { SuiteRun } from '../../core/results.ts';
import { type GoalState, recordOf } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { head, inert } from '../../core/text.ts';
import type { Status } from '../../outputs/status.ts';
import { situationOf } from '../../project/authority.ts';
import { logDir, type Project } from '../../project/project.ts';
import { attemptRow, offerOf } from './goal-view.ts';
import { statusOf } from './status.ts';

const MAX_TEXT = 400_000;
const LOG_WINDOW = 64 << 10;
const MOST_TESTS = 200;

const absent = (what: string): Stop => new Stop('input', `There is no ${what}.`, 'Go back to the overview.');

async function evidenceOf({ objects }: Project, state: GoalState, task: string) {
  const { landed } = recordOf(state, task);
  if (!landed) return undefined;
  const text = (await objects.get(landed.evidence)).toString();
  const opened = openTaskEvidence(text);
  const suite: SuiteRun | undefined = landed.suite && JSON.parse((await objects.get(landed.suite)).toString());
  const tests = (suite?.tests ?? [])
    .map(({ id, status }) => ({ id, status }))
    .sort((a, b) => Number(a.status === 'passed') - Number(b.status === 'passed'));
  return {
    hash: landed.evidence,
    record: head(JSON.stringify(JSON.parse(text), null, 2), MAX_TEXT),
    sandbox: typeof opened === 'string' ? undefined : opened.predicate.sandbox,
    artifacts:
      typeof opened === 'string'
        ? []
        : opened.subject.flatMap(({ name, digest }) => (digest.sha256 ? { name, hash: digest.sha256 } : [])),
    suite: suite && {
      command: suite.record.command,
      exitCode: suite.record.exitCode,
      total: tests.length,
      passed: tests.filter(({ status }) => status === 'passed').length,
      skipped: tests.filter(({ status }) => status === 'skipped').length,
      tests: tests.slice(0, MOST_TESTS),
    },
  };
}

export type TaskView = Exclude<Awaited<ReturnType<typeof taskView>>, Stop>;

export async function taskView(project: Project, goal: string, id: string, goalStatus?: Status) {
  const status = (goalStatus ?? (await statusOf(project, goal))).tasks.find((task) => task.id === id);
  if (!status) return absent(`task "${id}" in ${goal}`);
  const { state, authority } = await situationOf(project, goal);
  const task = authority.holds ? authority.plan.tasks.find((one) => one.id === id) : undefined;
  return {
    ...status,
    offer: offerOf(status.widening),
    terms: task && { prose: task.prose, files: task.files, tests: task.tests, after: task.after, checks: task.checks },
    history: [...state.attempts.values()].filter(({ start }) => start.task === id).map(attemptRow),
    evidence: await evidenceOf(project, state, id),
  };
}

export type AttemptView = Exclude<Awaited<ReturnType<typeof attemptView>>, Stop>;

export async function attemptView({ ledger, objects }: Project, goal: string, id: string) {
  const attempt = (await ledger.state(goal)).attempts.get(id);
  if (!attempt) return absent(`attempt "${id}"`);
  const { start, end } = attempt;
  const text = async (hash: string | undefined) =>
    hash ? inert((await objects.get(hash)).subarray(0, MAX_TEXT).toString()) : '';
  return {
    ...attemptRow(attempt),
    prompt: await text(start.prompt),
    diff: await text(end?.patch),
    findings: end && 'findings' in end ? end.findings : [],
    reason: end && 'reason' in end ? end.reason : undefined,
  };
}

export type LogView = Exclude<Awaited<ReturnType<typeof logView>>, Stop>;

/** One window of a log: the one that ends at `before`, or the last. The path comes from the ledger, never from the caller. */
export async function logView(project: Project, goal: string, id: string, kind: 'agent' | 'gates', before = Infinity) {
  if (!(await project.ledger.state(goal)).attempts.has(id)) return absent(`attempt "${id}"`);
  const path = join(logDir(project, goal, id), `${kind}.log`);
  if (!existsSync(path)) return { text: '', from: 0, to: 0, size: 0 };
  const file = openSync(path, 'r');
  try {
    const { size } = fstatSync(file);
    const to = Math.max(0, Math.min(size, before));
    const bytes = Buffer.alloc(Math.min(to, LOG_WINDOW));
    readSync(file, bytes, 0, bytes.length, to - bytes.length);
    return { text: inert(bytes.toString()), from: to - bytes.length, to, size };
  } finally {
    closeSync(file);
  }
}

const PICTURES: [RegExp, string][] = [
  [/^\x89PNG\r\n/, 'image/png'],
  [/^\xff\xd8\xff/, 'image/jpeg'],
  [/^GIF8[79]a/, 'image/gif'],
  [/^RIFF.{4}WEBP/s, 'image/webp'],
];

/** An artifact that a task's evidence names, and no other object. It is a picture only if its bytes are one that can't hold script. */
export async function artifactOf(
  project: Project,
  goal: string,
  task: string,
  hash: string,
): Promise<{ bytes: Buffer; picture?: string } | Stop> {
  if (!(await evidenceOf(project, await project.ledger.state(goal), task))?.artifacts.some((one) => one.hash === hash))
    return absent('such artifact');
  const bytes = await project.objects.get(hash);
  return { bytes, picture: PICTURES.find(([magic]) => magic.test(bytes.toString('latin1', 0, 16)))?.[1] };
}
