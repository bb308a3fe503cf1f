import { excerpt } from '../analysis/excerpt.ts';
import type { FileChange } from '../core/change.ts';
import { type Broken, broken } from '../core/outcome.ts';
import type { Criterion } from '../core/plan/criteria.ts';
import { type ExampleRun, holds, matchesOutput } from '../core/plan/examples.ts';
import type { CommandRun, SuiteRun } from '../core/results.ts';
import type { Written } from '../git/worktree.ts';
import { isOneOf } from '../patterns/choices.ts';
import { type Exit, mishap, outputOf } from '../process/execute.ts';
import type { LinesRun, Selection } from '../runners/runner.ts';
import { observe, portable } from '../runners/suite.ts';
import { environmentStamp, type Workspace } from '../workspace/workspace.ts';

export interface Start {
  commit: string;
  tree: string;
}

/** A commit that is to be measured. */
export interface Target extends Start {
  /** What made it from a commit that is known to run. */
  changes: readonly Pick<FileChange, 'path'>[];
  log?: string;
  /** Says what is being measured, and how much of that is left. */
  progress?(note: string): void;
  /** Files to lay over it. */
  edits?: ReadonlyMap<string, string | null>;
  /** Runs in the workspace as the last run left it. */
  reuse?: boolean;
  timeoutMs?: number;
  selection?: Selection;
  /** The files whose coverage is wanted. */
  measured?: readonly string[];
  /** No other job may run one of the project's commands meanwhile. */
  alone?: boolean;
}

export type MeasuredSuite = SuiteRun & { linesRun?: LinesRun };

function commandRun(command: string, tree: string, exit: Exit, { root, settings }: Workspace): CommandRun {
  const record = {
    command,
    tree,
    exitCode: exit.code,
    durationMs: exit.durationMs,
    outputSha256: exit.outputSha256,
    worker: settings.worker,
  };
  return {
    record,
    output: portable(outputOf(exit, 40_000), root, settings.secrets),
    crowded: exit.crowded || undefined,
  };
}

const broke = (what: string, why: string, { output }: CommandRun): Broken =>
  broken(`${what} ${why}.\n${excerpt(output, 'end')}`.trim());

/** Adds how the command ended, where a caller acts on that. */
const withEnding = ({ ended }: Exit, result: Broken): Broken =>
  ended === 'unstarted'
    ? { ...result, command: 'unstarted' }
    : isOneOf(ended, ['timeout', 'cancelled'])
      ? { ...result, command: 'cut off' }
      : result;

/** A failure with no report is the change's doing only if it names one of the change's files. */
function blames({ output }: CommandRun, { changes }: Target): boolean {
  const complaints = output.replace(/^\s*> .*/gm, '');
  return changes.some(({ path }) => complaints.includes(path.replace(/.*\//, '')));
}

/** Runs the suite on `target` in a clean workspace. `before` is the run that it will be compared with. */
export async function runSuite(
  workspace: Workspace,
  { test, junit }: { test: string; junit: readonly string[] },
  target: Target,
  before?: SuiteRun,
): Promise<MeasuredSuite | Broken> {
  const { root, reports } = workspace;
  const { log, timeoutMs, alone, selection, measured } = target;
  if (target.reuse) workspace.edit(target.edits ?? new Map());
  const unprepared = target.reuse ? undefined : await workspace.prepare(target.commit, target.log, target.edits);
  if (unprepared) {
    const run = commandRun(unprepared.command, target.tree, unprepared, workspace);
    if (!mishap(unprepared) && blames(run, target)) return { ...run, runners: before?.runners ?? [], tests: [] };
    return broke(`The set-up \`${unprepared.command}\``, mishap(unprepared) ?? `exited ${unprepared.code}`, run);
  }

  const start = (env: ReturnType<Workspace['environment']>) => workspace.shell(test, { log, env, timeoutMs, alone });
  const { exit, runners, tests, unreadable, selectable, linesRun } = await observe(
    { root, reports, junit, selection, measured, secrets: workspace.settings.secrets },
    workspace.environment('judge'),
    start,
  );
  const run = commandRun(test, target.tree, exit, workspace);
  // Some runners exit with the number of failures, which can look like a signal.
  const counted =
    tests.filter(({ status }) => status === 'failed').length >= 126 && isOneOf(exit.ended, ['signal', 'unstarted']);
  const accident = counted ? undefined : mishap(exit);
  if (accident) return withEnding(exit, broke(`The suite \`${test}\``, accident, run));
  const silent = runners.length === 0 && exit.code !== 0 && (before?.runners.length ?? 0) > 0;
  if ((unreadable || silent) && !(exit.code !== 0 && blames(run, target))) {
    return broke(
      `The suite \`${test}\``,
      `gave no results: ${unreadable ?? `it exited ${exit.code} before any runner reported`}`,
      run,
    );
  }
  const regenerated = workspace.regenerated.length > 0 ? workspace.regenerated : undefined;
  const { peakBytes, settings } = workspace;
  return {
    ...run,
    runners,
    tests,
    selectable,
    linesRun,
    regenerated,
    peakBytes,
    environment: environmentStamp(settings),
  };
}

/** A run with the untracked files among what it wrote. */
export const withLeftovers = (run: SuiteRun, written: readonly Written[]): SuiteRun => ({
  ...run,
  leftovers: written.filter(({ status }) => status === 'added').map(({ path }) => path),
});

/** Runs a command, and runs it again alone if it went wrong while another job's was running. */
async function unhindered(
  workspace: Workspace,
  command: string,
  { log, timeoutMs }: Target,
  isRight: (exit: Exit) => boolean,
): Promise<Exit> {
  const exit = await workspace.shell(command, { log, timeoutMs });
  return exit.crowded && !isRight(exit) ? workspace.shell(command, { log, timeoutMs, alone: true }) : exit;
}

/** Runs examples, in a workspace that holds `target`. An example ends at its first command that goes wrong. */
export async function runExamples(
  workspace: Workspace,
  examples: readonly Criterion[],
  target: Target,
): Promise<ExampleRun[] | Broken> {
  const runs: ExampleRun[] = [];
  for (const [at, { id, steps = [] }] of examples.entries()) {
    target.progress?.(`example ${at + 1} of ${examples.length}`);
    for (const step of steps) {
      // An example may show what a terminal would, or leave out what goes to stderr. All that it printed has been blotted.
      const wanted = step.output.map(workspace.blot);
      const asRun = (exit: Exit): ExampleRun => ({
        ...commandRun(step.command, target.tree, exit, workspace),
        printsRight: [exit.output, exit.stdout].some((text) => matchesOutput(wanted, portable(text, workspace.root))),
        example: id,
        step,
      });
      const exit = await unhindered(workspace, step.command, target, (first) => holds(asRun(first)));
      const run = asRun(exit);
      // A program that is not there, or that crashes, is what an example is there to show.
      if (exit.ended === 'timeout' || exit.ended === 'memory' || exit.ended === 'cancelled')
        return broke(`The example \`${step.command}\``, mishap(exit) ?? '', run);
      runs.push(run);
      if (!holds(run)) break;
    }
  }
  return runs;
}

/** Runs commands that must exit 0, in a workspace that holds `target`. */
export async function runChecks(
  workspace: Workspace,
  commands: readonly string[],
  target: Target,
): Promise<CommandRun[] | Broken> {
  const runs: CommandRun[] = [];
  for (const [at, command] of commands.entries()) {
    target.progress?.(`check ${at + 1} of ${commands.length}, ${command}`);
    const exit = await unhindered(workspace, command, target, ({ code }) => code === 0);
    const run = commandRun(command, target.tree, exit, workspace);
    const accident = mishap(exit);
    if (accident && !(exit.ended === 'unstarted' && blames(run, target)))
      return withEnding(exit, broke(`The check \`${command}\``, accident, run));
    runs.push(run);
  }
  return runs;
}
