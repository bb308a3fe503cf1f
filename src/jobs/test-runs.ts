// Runs a task's own tests again and again, each time on the change with some edit laid over it.

import { type Broken, isBroken } from '../core/outcome.ts';
import { byId, type SuiteRun, type TestResult } from '../core/results.ts';
import type { Experiment } from '../gates/analysis/experiments.ts';
import { holds } from '../gates/example.ts';
import type { Selection } from '../runners/runner.ts';
import { type Splice, spliced } from '../syntax/gutting.ts';
import type { Source } from '../syntax/parse.ts';
import { Experiments } from './experiment.ts';
import { type MeasuredSuite, runExamples, runSuite, type Target } from './run-commands.ts';
import type { Subject } from './subject.ts';

const WRONG_EXAMPLE_MS = 60_000;

export type Edits = ReadonlyMap<string, string>;

export const editsOf = (splices: readonly (readonly [Source, readonly Splice[]])[]): Edits =>
  new Map(splices.map(([{ path, text }, some]) => [path, spliced(text, some)]));

export class TestRuns {
  readonly experiments: Experiments;
  /** How long the tests take on the change as it is. */
  durationMs: number;
  /** Everything is run until this is set. */
  selection?: Selection;

  constructor(
    private readonly subject: Pick<Subject, 'workspace' | 'config' | 'target' | 'examples'>,
    /** The whole suite on the change. */
    private readonly after: SuiteRun,
    /** The tests that are watched. They all pass in `after`. */
    readonly watched: readonly TestResult[],
  ) {
    this.durationMs = after.record.durationMs;
    this.experiments = new Experiments(subject, after);
  }

  /** Runs them on the real code. The workspace stays as the last such run left it. */
  runAgain(options: Pick<Target, 'alone' | 'measured'> = {}): Promise<MeasuredSuite | Broken> {
    const { workspace, config, target } = this.subject;
    const again = { ...target, selection: this.selection, reuse: workspace.commit === target.commit, log: undefined };
    return runSuite(workspace, config, { ...again, ...options }, this.after);
  }

  /** Runs them as an experiment, on the change with `edits` laid over it. */
  runAltered(
    edits: Edits,
    options: Pick<Target, 'selection'> = {},
    afterwards?: (run: SuiteRun | Broken) => Promise<void>,
  ): Promise<SuiteRun | Broken> {
    const { target } = this.subject;
    const changes = [...target.changes, ...[...edits.keys()].map((path) => ({ path }))];
    return this.experiments.run({ ...target, changes, edits, selection: this.selection, ...options }, afterwards);
  }

  /** The ids of the examples that fail on the code in the workspace. */
  async failingExamples(): Promise<string[] | undefined> {
    const { workspace, target, examples = [] } = this.subject;
    const failing: string[] = [];
    for (const example of examples) {
      const runs = await runExamples(workspace, [example], { ...target, log: undefined, timeoutMs: WRONG_EXAMPLE_MS });
      if (isBroken(runs) || !runs.every(holds)) failing.push(example.id);
    }
    return examples.length > 0 ? failing : undefined;
  }

  /** The watched tests that did not pass in a run. */
  failedIn(run: SuiteRun | Broken, among = this.watched): TestResult[] {
    const results = isBroken(run) ? undefined : byId(run);
    return among.filter(({ id }) => results?.get(id)?.status !== 'passed');
  }

  /** What a run on wrong code has shown. `compiled` code that reaches no test did not build. */
  outcomeOf(run: SuiteRun | Broken, compiled: boolean): Pick<Experiment, 'outcome' | 'failed'> {
    if (isBroken(run)) return { outcome: 'inconclusive' };
    if (this.watched.length === 0)
      return { outcome: run.record.exitCode === this.after.record.exitCode ? 'unnoticed' : 'noticed' };
    const failed = this.failedIn(run).map(({ id }) => id);
    const results = byId(run);
    const reachedNone = this.watched.every(({ id }) => !results.has(id));
    const isTypeError = /\berror TS\d+|\bTS\d{4}\b/.test(run.output);
    if (reachedNone && (compiled || isTypeError || run.tests.length === 0) && !/^panic: |panicked at/m.test(run.output))
      return { outcome: 'inconclusive' };
    return { outcome: failed.length > 0 ? 'noticed' : 'unnoticed', failed };
  }
}
