import { stringify } from 'yaml';
import { excerpt } from '../../analysis/excerpt.ts';
import type { Facts } from '../../analysis/facts.ts';
import type { CriterionProof } from '../../core/criterion-proof.ts';
import type { Finding } from '../../core/finding.ts';
import { isBroken } from '../../core/outcome.ts';
import type { Config } from '../../core/plan/config.ts';
import type { Criteria } from '../../core/plan/criteria.ts';
import { CONFIG_FILE } from '../../core/plan/paths.ts';
import { Stop } from '../../core/stop.ts';
import { commitTree } from '../../git/commits.ts';
import type { Git } from '../../git/git.ts';
import { filesIn, readFiles, treeOf } from '../../git/trees.ts';
import { withoutChanceFailures } from '../../jobs/baseline.ts';
import { temporaryName, withWorkspaces } from '../../jobs/pool.ts';
import { unmetNeeds } from '../../jobs/test-needs.ts';
import type { Env } from '../../process/env.ts';
import { configIn } from '../../project/plan-files.ts';
import type { Watcher } from '../../project/progress.ts';
import { openProject } from '../../project/project.ts';
import type { Counterexample } from '../../proof/exam.ts';
import { judge } from '../../proof/judge.ts';
import { runSuite } from '../../proof/run-commands.ts';
import type { RunnableChange } from '../../proof/runnable-change.ts';
import { gatherToProve } from '../../proof/to-prove.ts';
import { count } from '../../prose/phrases.ts';
import { detectTestCommand, mayTellOfTheSuite } from '../../runners/detect/suites.ts';
import { blot } from '../../syntax/secrets.ts';
import { commitMessagesSince, reviewChange, reviewerFor } from './review.ts';

export interface Ran {
  ran: boolean;
  suite: string;
  /** Those of every gate, where the change was run to a verdict. */
  findings?: Finding[];
  broken?: string;
  review?: string;
  regression?: Counterexample;
  criteria?: CriterionProof[];
}

interface CheckedChange {
  base: string;
  tree: string;
  facts: Facts;
  criteria?: Criteria;
  runExamples?: boolean;
  review?: boolean;
  /** The story as it was written. */
  story?: string;
}

/** The base's config, or one made from what the base looks like. A change has no say in how it is judged. */
async function configAt(git: Git, commit: string, review = false): Promise<Config | Stop | undefined> {
  const paths = await filesIn(git, commit);
  const texts = await readFiles(git, commit, [CONFIG_FILE, ...paths.filter(mayTellOfTheSuite)]);
  if (texts.has(CONFIG_FILE)) return configIn(texts);
  const test = detectTestCommand({ paths, read: (path) => texts.get(path) });
  // A reviewer reads a stranger's words, so it gets no secret but its own key.
  const guarded = review ? { secrets: 'hidden', secret_variables: [] } : {};
  return test === undefined ? undefined : configIn(new Map([[CONFIG_FILE, stringify({ test, ...guarded })]]));
}

/** The part of `pawl check` that runs the project's code: on the base, on the change, and on the change under the base's tests. */
export async function runChange(
  root: string,
  env: Env,
  { base, tree, facts: read, criteria, runExamples, review, story }: CheckedChange,
  watcher: Watcher,
): Promise<Ran | Stop> {
  const project = openProject(root, env);
  if (project instanceof Stop) return project;
  const { git } = project;
  const config = await configAt(git, base, review);
  if (config instanceof Stop) return config;
  if (!config) {
    const suite = `No test command was found, so no code was run. Commit a ${CONFIG_FILE} that names one.`;
    return { ran: false, suite, broken: review ? 'A review needs tests to run.' : undefined };
  }
  const reviewer = review ? reviewerFor(config, env) : undefined;
  if (reviewer instanceof Stop) return reviewer;
  const words = review ? (story ?? (await commitMessagesSince(git, base))) : '';
  if (review && words === '')
    return new Stop(
      'input',
      'Nothing says what this change is meant to do, so it cannot be reviewed.',
      'Commit it with a message, or give --story FILE.',
    );
  const facts = { ...read, toProve: await gatherToProve(git, tree, read, { criteria, awaitsExam: review }) };
  const start = { commit: base, tree: await treeOf(git, base) };
  const commit = await commitTree(git, tree, base, 'The working tree');
  const broke = (reason: string): Ran => ({
    ran: false,
    suite: `\`${config.test}\` gave no verdict.`,
    broken: blot(reason, facts.secrets),
  });

  return withWorkspaces(project, { name: temporaryName('check'), config, installed: commit }, watcher, (pool) =>
    pool.use(async (workspace) => {
      watcher.emit({ type: 'doing', subject: 'check', what: `${config.test}, on the base` });
      const first = await runSuite(workspace, config, { ...start, changes: [] });
      if (isBroken(first)) return broke(`On the base: ${first.reason}`);
      const before = await withoutChanceFailures({ workspace, config }, { ...start, changes: [] }, first);
      const wanting = await unmetNeeds({ workspace, config }, { ...start, changes: [] }, before);
      if (wanting) return broke(`In a fresh worktree of the base, ${wanting.reason}`);
      const progress = (note: string) =>
        watcher.emit({ type: 'doing', subject: 'check', what: `on the change: ${note}` });
      const change: RunnableChange = {
        git,
        workspace,
        config,
        facts,
        before,
        base: start,
        checks: config.checks,
        examples: runExamples ? criteria?.list.filter(({ steps }) => steps) : [],
        target: { commit, tree, changes: facts.changes, progress },
      };
      const judgement = await judge(change);
      if (isBroken(judgement) || !judgement.measured)
        return broke(isBroken(judgement) ? judgement.reason : 'The change was not run.');

      const { after, restored, probed } = judgement.measured;
      const passed = after.tests.filter(({ status }) => status === 'passed').length;
      if (
        after.record.exitCode !== 0 &&
        before.record.exitCode !== 0 &&
        ![...before.tests, ...after.tests].some(({ status }) => status === 'passed' || status === 'failed')
      ) {
        return broke(
          `\`${config.test}\` runs no test, on the base or on the change.\n${excerpt(after.tests[0]?.message ?? after.output, 'end')}`,
        );
      }
      const tally =
        after.runners.length > 0
          ? `${count(passed, 'test')} passed`
          : `exit ${after.record.exitCode}, with no result per test, which is weaker proof`;
      const suite = `Ran \`${config.test}\`: ${tally}${restored ? ". Also ran the base's tests against the new code" : ''}.`;
      // An exam shows nothing of a change whose own tests fail, and a secret in it is not to be sent to a model.
      const isWorthAnExam =
        probed && !judgement.findings.some(({ gate, severity }) => gate === 'leak' && severity === 'block');
      if (!reviewer || !isWorthAnExam)
        return {
          ...judgement,
          ran: true,
          suite: reviewer ? `${suite} It is refused already, so no reviewer was asked.` : suite,
        };
      const reviewed = await reviewChange(change, judgement.measured, reviewer, words, watcher);
      return isBroken(reviewed)
        ? { ...judgement, ran: true, suite, broken: reviewed.reason }
        : { ...reviewed, ran: true, suite };
    }),
  );
}
