// The one way in which code that pawl has altered is run: confined, capped, from a clean tree, and beside a control.

import { type Broken, broken, isBroken } from '../core/outcome.ts';
import { holds } from '../core/plan/examples.ts';
import { byId, fails, failsBesideTests, type SuiteRun } from '../core/results.ts';
import type { Selection } from '../runners/runner.ts';
import { type Splice, spliced } from '../syntax/gutting.ts';
import type { Source } from '../syntax/parse.ts';
import type { SandboxPolicy } from '../workspace/confinement.ts';
import { didNotRun, outcomeOf, type Shown } from './outcome.ts';
import type { Repeated } from './repeats.ts';
import { runExamples, runSuite, type Target } from './run-commands.ts';
import type { RunnableChange } from './runnable-change.ts';
import { RUNS_EVERYTHING, ranWhatWasChosen } from './selection.ts';

/** An experiment may take twice the memory that the real code was seen to, and this much more. */
const SPARE_BYTES = 512 << 20;
const SPARE_MS = 5000;
const WRONG_EXAMPLE_MS = 60_000;

export type Edits = ReadonlyMap<string, string>;

export const editsOf = (splices: readonly (readonly [Source, readonly Splice[]])[]): Edits =>
  new Map(splices.map(([{ path, text }, some]) => [path, spliced(text, some)]));

export class Experiments {
  /** By the tests that were chosen. */
  private readonly controls = new Map<string, SuiteRun | Broken>();
  /** Why the first skipped experiment was skipped. */
  whySkipped?: string;

  constructor(
    private readonly change: Pick<RunnableChange, 'workspace' | 'config' | 'target' | 'examples'>,
    /** A run of the real code, under the workspace's ordinary rules. */
    private readonly real: SuiteRun,
    /** The same of some chosen tests, from a clean tree. */
    private readonly chosen?: Pick<Repeated, 'selection' | 'cleanRun'>,
  ) {}

  /** The same tests on the real code, under the same confinement. If they fail there, to fail on altered code says nothing. */
  private async control(policy: SandboxPolicy | undefined, selection?: Selection): Promise<SuiteRun | Broken> {
    const { workspace, config, target, examples = [] } = this.change;
    const isAsReal = policy === workspace.settings.policy;
    if (isAsReal && !selection) return this.real;
    if (isAsReal && selection === this.chosen?.selection && this.chosen?.cleanRun) return this.chosen.cleanRun;
    const clean = { ...target, selection, log: undefined, progress: undefined };
    const known = byId(this.real);
    const newFailureIn = (run: SuiteRun) =>
      run.tests.find((test) => fails(test) && known.get(test.id)?.status !== test.status)?.name ??
      (failsBesideTests(run) && !selection && this.real.record.exitCode === 0 ? `\`${config.test}\`` : undefined);
    return workspace.under({ policy }, async () => {
      let run = await runSuite(workspace, config, clean, this.real);
      if (!isBroken(run) && run.crowded && newFailureIn(run))
        run = await runSuite(workspace, config, { ...clean, alone: true }, this.real);
      const where = isAsReal ? 'when it is run apart from the others' : 'where it can write only its worktree';
      if (isBroken(run)) return broken(`The suite gives no result ${where}.`);
      const shown = isAsReal ? [] : await runExamples(workspace, examples, clean);
      const failing = newFailureIn(run) ?? (isBroken(shown) || !shown.every(holds) ? 'An example' : undefined);
      return failing ? broken(`${failing} fails on the real code ${where}.`) : run;
    });
  }

  /** Runs the suite on `altered`. `afterwards` may run more commands on that same tree, under the same confinement. */
  async run(altered: Target, afterwards?: (shown: Shown, run: SuiteRun | Broken) => Promise<void>): Promise<Shown> {
    const { workspace, config } = this.change;
    const allowed = await workspace.settings.experimentPolicy();
    if ('refusal' in allowed) return this.skip(allowed.refusal);
    const { selection } = altered;
    const key = JSON.stringify(selection ?? 'all');
    const control = this.controls.get(key) ?? (await this.control(allowed.policy, selection));
    this.controls.set(key, control);
    if (selection && (isBroken(control) || !ranWhatWasChosen(control, selection, this.real))) {
      workspace.settings.warn(RUNS_EVERYTHING);
      return this.run({ ...altered, selection: undefined }, afterwards);
    }
    if (isBroken(control)) return this.skip(control.reason);

    // Code that is wrong on purpose may loop for ever. A compiler may need longer for it than the tests take.
    const timeoutMs = altered.timeoutMs ?? Math.min(3 * control.record.durationMs + SPARE_MS, config.timeout);
    const target = { ...altered, timeoutMs, reuse: false, log: undefined };
    const mostBytes = 2 * Math.max(workspace.peakBytes, control.peakBytes ?? 0) + SPARE_BYTES;
    return workspace.under({ policy: allowed.policy, mostBytes }, async () => {
      let run = await runSuite(workspace, config, target, this.real);
      // Another job's tests may have held a port or a file, where they share the machine's network.
      if (!isBroken(run) && run.crowded && !workspace.closesNetwork && outcomeOf(run, control).outcome === 'failed')
        run = await runSuite(workspace, config, { ...target, alone: true }, this.real);
      const shown = outcomeOf(run, control);
      await afterwards?.(shown, run);
      return shown;
    });
  }

  /** Runs the suite on the change with `edits` laid over it. */
  withEdits(
    edits: Edits,
    selection: Selection | undefined,
    afterwards?: Parameters<Experiments['run']>[1],
  ): Promise<Shown> {
    const { target } = this.change;
    const changes = [...target.changes, ...[...edits.keys()].map((path) => ({ path }))];
    return this.run({ ...target, changes, edits, selection }, afterwards);
  }

  /** Whether one of the story's examples fails on the code that is in the workspace. */
  async breaksAnExample(): Promise<boolean> {
    const { workspace, target, examples = [] } = this.change;
    const runs = await runExamples(workspace, examples, {
      ...target,
      log: undefined,
      progress: undefined,
      timeoutMs: WRONG_EXAMPLE_MS,
    });
    return isBroken(runs) || !runs.every(holds);
  }

  private skip(why: string): Shown {
    this.whySkipped ??= why;
    return didNotRun(why);
  }
}
