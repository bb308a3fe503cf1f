import { openTaskEvidence } from '../../core/evidence.ts';
import type { SuiteRun } from '../../core/results.ts';
import { type GoalState, landingOf } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import type { Status } from '../../outputs/status.ts';
import { situationOf } from '../../project/authority.ts';
import type { Project } from '../../project/project.ts';
import { attemptRows } from './goal-view.ts';

export const absent = (what: string): Stop => new Stop('input', `There is no ${what}.`, 'Go back to the overview.');

async function evidenceOf({ objects }: Project, state: GoalState, task: string) {
  const landed = landingOf(state, task);
  if (!landed) return undefined;
  const text = (await objects.get(landed.evidence)).toString();
  const opened = openTaskEvidence(text);
  const suite: SuiteRun | undefined = landed.suite && JSON.parse((await objects.get(landed.suite)).toString());
  const tests = (suite?.tests ?? [])
    .map(({ id, status }) => ({ id, status }))
    .sort((a, b) => Number(a.status === 'passed') - Number(b.status === 'passed'));
  return {
    hash: landed.evidence,
    record: JSON.stringify(JSON.parse(text), null, 2),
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
      tests,
    },
  };
}

export type TaskView = Exclude<Awaited<ReturnType<typeof taskView>>, Stop>;

export async function taskView(project: Project, { goal, tasks, needs }: Status, id: string) {
  const status = tasks.find((task) => task.id === id);
  const need = needs.find(({ task }) => task === id);
  if (!status) return absent(`task "${id}" in ${goal}`);
  const { state, authority } = await situationOf(project, goal);
  const task = authority.holds ? authority.plan.tasks.find((one) => one.id === id) : undefined;
  return {
    ...status,
    need,
    terms: task && { prose: task.prose, files: task.files, tests: task.tests, after: task.after, checks: task.checks },
    history: [...state.attempts.values()]
      .filter(({ start }) => start.task === id)
      .map(await attemptRows(project, state)),
    evidence: await evidenceOf(project, state, id),
  };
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
