// `init` tries what the project's files suggest in a sandboxed worktree, and keeps what works.

import { join } from 'node:path';
import { excerpt } from '../../analysis/excerpt.ts';
import { type Broken, isBroken, RUN_STOPPED } from '../../core/outcome.ts';
import type { Config } from '../../core/plan/config.ts';
import { isLoopback, parseEntry } from '../../core/plan/network.ts';
import { CONFIG_FILE } from '../../core/plan/paths.ts';
import { fails, type SuiteRun } from '../../core/results.ts';
import { Stop } from '../../core/stop.ts';
import { treeOf } from '../../git/trees.ts';
import { withoutChanceFailures } from '../../jobs/baseline.ts';
import { temporaryName, withWorkspaces } from '../../jobs/pool.ts';
import { namesOf, unmetNeeds, withoutProxy } from '../../jobs/test-needs.ts';
import { writeWhole } from '../../process/files.ts';
import { type ConfigDraft, configText, listingOf, suitesFrom, writeFirstGuess } from '../../project/config-file.ts';
import { configIn } from '../../project/plan-files.ts';
import type { Watcher } from '../../project/progress.ts';
import { headOf, type Project } from '../../project/project.ts';
import { runSuite, type Target } from '../../proof/run-commands.ts';
import { count, some } from '../../prose/phrases.ts';
import { lintersOf } from '../../runners/detect/checks.ts';
import { buildOf, generatorsOf } from '../../runners/detect/generators.ts';
import { filesUnder, inFolder, inTurn, type Listing } from '../../runners/detect/listing.ts';
import { mayRunOnlySome, type Suite } from '../../runners/detect/suites.ts';
import { uselessBecause } from '../../session/baseline.ts';
import type { Workspace } from '../../workspace/workspace.ts';

export interface SetUp {
  created: boolean;
  config: Config;
  /** What the trial showed. It is empty if the config already existed. */
  notes: string[];
  /** Why a run would stop before its first agent, and what mends that. */
  problem?: string;
}

interface Trial {
  workspace: Workspace;
  config: Config;
  target: Target;
  notes: string[];
  doing(what: string): void;
}

interface Tried {
  test: string;
  run: SuiteRun | Broken;
  /** The build that it needs. */
  build?: string;
}

const MOST_COMMANDS = 4;
/** A generator runs before each measurement, and a check before each landing. */
const MOST_STEP_MS = 120_000;
/** With at most this share of its tests failing, a command is taken to be the right one. */
const OLD_FAILURES = 0.02;

/** The tests that passed. An exit code of 0 breaks a tie, and no result at all comes last. */
const scoreOf = ({ run }: Tried): number =>
  isBroken(run)
    ? -1
    : run.tests.filter(({ status }) => status === 'passed').length + (run.record.exitCode === 0 ? 0.5 : 0);

const isSound = ({ run }: Tried): boolean =>
  !isBroken(run) &&
  run.tests.some(({ status }) => status === 'passed') &&
  !run.tests.some(({ status }) => status === 'unloaded') &&
  (run.record.exitCode === 0 || run.tests.some(fails)) &&
  run.tests.filter(fails).length <= run.tests.length * OLD_FAILURES;

/** Whether a command exits 0 in a clean worktree, and leaves the committed files as they are. */
async function passes(
  { workspace, target, doing }: Trial,
  command: string,
  first: readonly string[] = [],
): Promise<boolean> {
  doing(command);
  await workspace.prepare(target.commit);
  const { code } = await workspace.shell(inTurn([...first, command]), { timeoutMs: MOST_STEP_MS });
  return code === 0 && (await workspace.changes()).every(({ status }) => status === 'added');
}

async function tryTest(
  { workspace, config, target, doing }: Trial,
  first: readonly string[],
  test: string,
): Promise<Tried> {
  doing(test);
  return { test, run: await runSuite(workspace, { ...config, test: inTurn([...first, test]) }, target) };
}

/** Tries commands until one is sound. The best is a sound one, and then the one that passes most tests. */
async function bestOf(
  trial: Trial,
  commands: readonly string[],
  generators: readonly string[],
  build?: string,
): Promise<Tried | undefined> {
  const all: Tried[] = [];
  for (const test of commands.slice(0, MOST_COMMANDS)) {
    all.push(await tryTest(trial, generators, test));
    if (build && all.length === 1 && !all.some(isSound) && (await passes(trial, build, generators)))
      all.push({ ...(await tryTest(trial, [...generators, build], test)), build });
    if (all.some(isSound) && !mayRunOnlySome(test)) break;
  }
  return all.toSorted((a, b) => +isSound(b) - +isSound(a) || scoreOf(b) - scoreOf(a))[0];
}

async function filtered(commands: readonly string[], keeps: (command: string) => Promise<boolean>): Promise<string[]> {
  const kept: string[] = [];
  for (const command of new Set(commands)) if (await keeps(command)) kept.push(command);
  return kept;
}

/** Chooses the commands. `run` is their result, where that is known without another run. */
async function choose(
  trial: Trial,
  listing: Listing,
  suites: readonly Suite[],
): Promise<{ draft: ConfigDraft; run?: SuiteRun | Broken }> {
  const offered = suites.flatMap(({ folder }) =>
    generatorsOf(filesUnder(listing, folder)).map((one) => inFolder(folder, one)),
  );
  const generators = await filtered(offered, (command) => passes(trial, command));
  const tried: (Tried & Pick<Suite, 'folder'>)[] = [];
  for (const { folder, commands } of suites) {
    const build = buildOf(filesUnder(listing, folder));
    const best = await bestOf(trial, commands, generators, build && inFolder(folder, build));
    if (best) tried.push({ ...best, folder });
  }
  // Suites run in turn, and one that fails ends the run. So only the last may have old failures.
  const isGreen = ({ run }: Tried) => !isBroken(run) && run.record.exitCode === 0 && run.tests.length > 0;
  const [main, ...others] = tried;
  const chosen = main ? [...others.filter(isGreen), main] : [];
  for (const { test } of others.filter((one) => !isGreen(one)))
    trial.notes.push(`\`${test}\` doesn't pass with a result per test in a worktree, so it is no part of the suite.`);

  const setup = [...generators, ...chosen.flatMap(({ build }) => build ?? [])];
  const linters = chosen.flatMap(({ folder }) => lintersOf(listing, folder));
  const checks = await filtered(linters, (command) => passes(trial, command, setup));
  const untriedChecks = linters.filter((one) => !checks.includes(one));
  const leftOut = [...offered.filter((one) => !generators.includes(one)), ...new Set(untriedChecks)];
  if (leftOut.length > 0)
    trial.notes.push(
      `Left out, since they fail in a worktree or change its files: ${some(leftOut.map((one) => `\`${one}\``))}.`,
    );
  const draft = {
    test: inTurn(chosen.map(({ test }) => test)),
    setup: inTurn(setup) || undefined,
    checks,
    untriedChecks,
    services: [],
  };
  return { draft, run: chosen.length === 1 ? main?.run : undefined };
}

const MEND = `Commit or install what is missing, or correct "test" or "setup" in ${CONFIG_FILE}. Then: pawl doctor`;

/** Judges the suite as a run does before its first agent. It returns a better draft where a line of the config is all that is lacking. */
async function trySuite(
  trial: Trial,
  draft: ConfigDraft,
  known?: SuiteRun | Broken,
): Promise<{ problem?: string; mend?: { draft: ConfigDraft; notes: string[] } }> {
  const { workspace, target, notes } = trial;
  const first = draft.setup && trial.config.setup === undefined ? [draft.setup] : [];
  const run = known ?? (await tryTest(trial, first, draft.test)).run;
  if (isBroken(run)) return { problem: `${run.reason}\n${MEND}` };
  const place = { workspace, config: { ...trial.config, test: inTurn([...first, draft.test]) } };
  trial.doing('what fails or is skipped, once more');
  const suite = await withoutChanceFailures(place, target, run);
  const unmet = await unmetNeeds(place, target, suite);
  if (unmet) {
    const services = namesOf(unmet.needs, 'host').filter((entry) => isLoopback(parseEntry(entry).host));
    const needsNoProxy = namesOf(unmet.needs, 'no proxy').length > 0;
    const mendNotes: string[] = [];
    if (services.length > 0)
      mendNotes.push(`The tests need ${some(services)} on this machine, so "network" allows that.`);
    if (needsNoProxy) mendNotes.push("The sandbox's proxy breaks some of the tests, so they run without it.");
    const mended = {
      ...draft,
      services: [...draft.services, ...services],
      test: needsNoProxy ? withoutProxy(draft.test) : draft.test,
    };
    return { problem: unmet.reason, mend: mendNotes.length > 0 ? { draft: mended, notes: mendNotes } : undefined };
  }
  const useless = uselessBecause(suite, undefined);
  if (useless) return { problem: `${useless}\n${MEND}` };
  const failing = suite.tests.filter(fails);
  if (suite.runners.length === 0)
    notes.push('No runner was recognised, so only the exit code counts. That proof is weaker.');
  else
    notes.push(
      `In a fresh worktree it runs ${count(suite.tests.length, 'test')} under ${suite.runners.join(' and ')}.`,
    );
  if (failing.length > 0)
    notes.push(
      `${failing.length} of them fail already, and no task answers for that: ${some(failing.map(({ id }) => id))}\n${excerpt(failing[0]?.message)}`,
    );
  return {};
}

/** Writes the config, unless there is one already. A first guess is written at once, so that a trial can be stopped at any moment. */
export async function setUp(
  project: Project,
  { test, dir, trial: isTried = true }: { test?: string; dir: string; trial?: boolean },
  watcher: Watcher,
): Promise<SetUp | Stop> {
  const guessed = await writeFirstGuess(project, test, dir);
  if (guessed instanceof Stop) return guessed;
  const notes: string[] = [];
  if (!guessed.created || !isTried) return { ...guessed, notes };
  const commit = await headOf(project);
  if (commit instanceof Stop) return { ...guessed, notes, problem: `${commit.message}\n${commit.fix}` };

  const listing = await listingOf(project);
  const target = { commit, tree: await treeOf(project.git, commit), changes: [] };
  const doing = (what: string) => watcher.emit({ type: 'doing', subject: 'init', what: `trying ${what}` });
  const inWorktree = <T>(config: Config, work: (trial: Trial) => Promise<T>) =>
    withWorkspaces(project, { name: temporaryName('init'), config, installed: commit }, watcher, (pool) =>
      pool.use((workspace) => work({ workspace, config, target, notes, doing })),
    );
  const stopped = new Stop('broken', RUN_STOPPED, `${CONFIG_FILE} has a first guess. To try it: pawl doctor`);
  const write = (draft: ConfigDraft): Config | Stop => {
    if (watcher.signal.aborted) return stopped;
    const text = configText(project, listing, draft);
    writeWhole(join(project.root, CONFIG_FILE), text);
    return configIn(new Map([[CONFIG_FILE, text]]));
  };

  const suites = test === undefined ? suitesFrom(project, listing, dir) : [{ folder: '.', commands: [test] }];
  // The worktree is supplied for every command that may be tried in it.
  const forAll = { ...guessed.config, test: suites.flatMap(({ commands }) => commands).join('; ') };
  const first = await inWorktree(forAll, async (trial) => {
    const { draft, run } = await choose(trial, listing, suites);
    return { draft, ...(await trySuite(trial, draft, run)) };
  });
  if (first instanceof Stop) return { ...guessed, notes, problem: `${first.message}\n${first.fix}` };
  const { draft, mend } = first;
  const config = write(mend?.draft ?? draft);
  if (config instanceof Stop) return config;
  notes.push(...(mend?.notes ?? []));
  const last = mend ? await inWorktree(config, (trial) => trySuite(trial, mend.draft)) : first;
  if (watcher.signal.aborted) return stopped;
  watcher.emit({ type: 'idle', subject: 'init' });
  return last instanceof Stop ? last : { created: true, config, notes, problem: last.problem };
}
