import { resolve } from 'node:path';
import { withoutSecrets, withoutUrlPasswords } from '../../core/secrets.ts';
import { Stop } from '../../core/stop.ts';
import type { Status } from '../../outputs/status.ts';
import { escapeRegExp } from '../../patterns/regexp.ts';
import { realPaths } from '../../process/sandbox/sandbox.ts';
import type { Project } from '../../project/project.ts';
import { blot, findSecrets } from '../../syntax/secrets.ts';
import { knownSecrets } from '../../workspace/secret-values.ts';
import { attemptView } from './attempt-view.ts';
import { goalView } from './goal-view.ts';
import { statusOf } from './status.ts';
import { taskView } from './task-view.ts';

/** Every task has its criteria in the report, and this many have their diffs too. */
const MOST_DIFFS = 200;

export type Report = Awaited<ReturnType<typeof reportOf>>;

/**
 * The same data with no credential and no path of this machine in any of its texts. Output was blotted when it was stored,
 * but a report also has diffs, and may have what an earlier release stored.
 */
async function scrubbed<T>(project: Project, data: T): Promise<T> {
  const { env, root, stateDir, cacheDir } = project;
  const texts: string[] = [];
  const json = JSON.stringify(data, (_, value: unknown) => {
    if (typeof value === 'string') texts.push(value);
    return value;
  });
  const found = await findSecrets([
    { path: 'report', status: 'added', kind: 'file', after: texts.join('\n').replace(/^[-+]/gm, '') },
  ]);
  const known = await knownSecrets(project, env);
  const folders = { '<state>': stateDir, '<cache>': cacheDir, '.': root, '~': env.HOME };
  // A folder is told both as the user wrote it and as it really is. The longest goes first, since one may hold another.
  const places = Object.entries(folders)
    .flatMap(([short, path]) => (path ? [resolve(path), ...realPaths([path])].map((one) => [one, short] as const) : []))
    .filter(([path]) => path !== '/')
    .sort((a, b) => b[0].length - a[0].length);
  const clean = (text: string) => {
    const placed = places.reduce(
      (left, [path, short]) => left.replace(new RegExp(`${escapeRegExp(path)}(?![\\w-])`, 'g'), short),
      text,
    );
    return blot(withoutUrlPasswords(withoutSecrets(placed, known)), found);
  };
  return JSON.parse(json, (_, value: unknown) => (typeof value === 'string' ? clean(value) : value));
}

async function detailOf(project: Project, status: Status, id: string, withDiff: boolean) {
  const task = await taskView(project, status, id);
  if (task instanceof Stop) return [];
  const own = task.history.filter(
    ({ lane, role, outcome }) => !lane && role !== 'reviewer' && (withDiff || outcome === 'refused'),
  );
  const views = await Promise.all(own.map((one) => attemptView(project, status.goal, one.id)));
  const attempts = views.flatMap((view) => (view instanceof Stop ? [] : view));
  const { title, state, commit, reason, evidence, selection, warnings, criteria, review } = task;
  const refusals = attempts
    .filter(({ outcome }) => outcome === 'refused')
    .map(({ role, number, findings }) => ({ role, number, findings }));
  const proof = evidence && {
    hash: evidence.hash,
    sandbox: evidence.sandbox,
    suite: evidence.suite && { ...evidence.suite, tests: [] },
  };
  const { diff = '', leftOut = [] } = (commit && withDiff && attempts.at(-1)) || {};
  const summary = { id, title, state, commit, reason, warnings, criteria, review };
  return [{ ...summary, refusals, proof, selection: selection?.metric, diff, leftOut }];
}

/** A goal, to be shared. It has the diffs that landed, and neither prompts, logs nor refused diffs. */
export async function reportOf(project: Project, goal: string) {
  const [status, state] = [await statusOf(project, goal), await project.ledger.state(goal)];
  const worked = status.tasks.filter(({ id }) => state.tasks.has(id));
  const details = [];
  for (const [at, { id }] of worked.entries()) details.push(...(await detailOf(project, status, id, at < MOST_DIFFS)));
  const view = await goalView(project, status);
  return scrubbed(project, { view, details, withoutDiff: Math.max(0, worked.length - MOST_DIFFS) });
}
