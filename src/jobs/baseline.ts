// The suite on a commit that tasks start from. A test that fails there guards nothing, so it had better really fail.
import { cpSync, lstatSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Broken, broken, isBroken } from '../core/outcome.ts';
import { byId, fails, type SuiteRun } from '../core/results.ts';
import { some } from '../core/text.ts';
import { untrackedIn } from '../git/worktree.ts';
import type { JobContext } from './job.ts';
import { recoveredIn } from './retries.ts';
import { runSuite, type Target } from './run-commands.ts';
import { homesOf } from './selection.ts';

const RETRIES = 2;
const MOST_BYTES = 50 << 20;
const MOST_FILES = 5000;
const NO_INPUT =
  /(^|\/)(\.pawl|\.git|node_modules|__pycache__|\.\w+_cache|\.DS_Store|\.idea|\.vscode|coverage|\.coverage)$|\.(log|pyc)$/;

type Place = Pick<JobContext, 'workspace' | 'config'>;

/** Runs what failed again. A test that passes in any whole run is listed as passed, and so must go on passing. */
export async function withoutChanceFailures(
  { workspace, config }: Place,
  target: Target,
  first: SuiteRun,
): Promise<SuiteRun> {
  const alone = { ...target, alone: true };
  const failures = first.tests.filter(fails);
  const selection = first.selectable ? homesOf(failures) : undefined;
  // Most failures are real, and the failing tests alone show that quickly.
  let isInDoubt = failures.length > 0 && !selection;
  for (let retry = 0; selection && !isInDoubt && retry < RETRIES; retry++)
    isInDoubt = recoveredIn(await runSuite(workspace, config, { ...alone, selection }), failures).length > 0;

  let suite = first;
  for (let retry = 0; isInDoubt && retry < (selection ? RETRIES : 1) && suite.tests.some(fails); retry++) {
    const again = await runSuite(workspace, config, alone);
    const recovered = recoveredIn(again, suite.tests.filter(fails)).map(({ id }) => id);
    if (isBroken(again) || recovered.length === 0) continue;
    const earlier = byId(suite);
    const turned = again.tests.filter((test) => fails(test) && earlier.get(test.id)?.status === 'passed');
    const tests = again.tests.map((test) => (turned.includes(test) ? (earlier.get(test.id) ?? test) : test));
    const record = tests.some(fails) || turned.length === 0 ? again.record : { ...again.record, exitCode: 0 };
    const unsteady = [...(suite.unsteady ?? []), ...recovered, ...turned.map(({ id }) => id)];
    suite = { ...again, tests, record, unsteady, leftovers: first.leftovers };
  }
  return suite;
}

/** Copies ignored files of the checkout into the worktree, as far as the limits go. */
function copyIn({ workspace }: Place, paths: readonly string[]): void {
  let [bytes, files] = [0, 0];
  const fits = (path: string) => {
    const stat = lstatSync(path);
    bytes += stat.size;
    return (
      ++files <= MOST_FILES && bytes <= MOST_BYTES && (stat.isFile() || stat.isDirectory()) && !NO_INPUT.test(path)
    );
  };
  const { root } = workspace.site.repository;
  const filesFirst = paths.toSorted(
    (a, b) => +lstatSync(join(root, a)).isDirectory() - +lstatSync(join(root, b)).isDirectory(),
  );
  for (const path of filesFirst)
    cpSync(join(root, path), join(workspace.root, path), { recursive: true, filter: fits });
}

/** Says which ignored files of the checkout would make failing tests pass, if any would. */
export async function wantOfIgnoredFiles(place: Place, target: Target, suite: SuiteRun): Promise<Broken | undefined> {
  const { workspace, config } = place;
  const failures = suite.tests.filter(fails);
  if (failures.length === 0) return undefined;
  const ignored = await untrackedIn(workspace.site.repository.git, '--ignored', '--exclude-standard');
  const isSupplied = (path: string) => workspace.provisionedPaths.some((one) => `${path}/`.startsWith(`${one}/`));
  let suspects = ignored.filter((path) => !NO_INPUT.test(path) && !isSupplied(path));
  const selection = suite.selectable ? homesOf(failures) : undefined;
  const mendedBy = async (paths: readonly string[]) => {
    await workspace.prepare(target.commit);
    copyIn(place, paths);
    return recoveredIn(await runSuite(workspace, config, { ...target, selection, reuse: true, alone: true }), failures);
  };
  const mended = suspects.length > 0 ? await mendedBy(suspects) : [];
  // A test that fails only among the others passes when it is run alone, with or without those files.
  if (mended.length === 0 || (await mendedBy([])).length >= mended.length) return undefined;

  const mentioned = suspects.filter((path) => mended.some(({ message = '' }) => message.includes(basename(path))));
  if (mentioned.length > 0) suspects = mentioned;
  while (mentioned.length === 0 && suspects.length > 1) {
    const halves = [suspects.slice(0, suspects.length >> 1), suspects.slice(suspects.length >> 1)];
    const [first = [], second = []] = halves;
    if ((await mendedBy(first)).length === mended.length) suspects = first;
    else if ((await mendedBy(second)).length === mended.length) suspects = second;
    else break;
  }
  return broken(
    `${some(mended.map(({ id }) => id))} fails for want of ${some(suspects)}, which git ignores. A failing test would guard nothing.`,
  );
}
