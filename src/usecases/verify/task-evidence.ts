// Runs a landing's record again, with no model: its suite on its tree, and the mutant of each criterion that one proved.

import { NO_CHANGE, unchanged } from '../../analysis/facts.ts';
import type { TaskPredicate } from '../../core/evidence.ts';
import { isBroken } from '../../core/outcome.ts';
import { fails, failsBesideTests } from '../../core/results.ts';
import { Stop } from '../../core/stop.ts';
import { temporaryCommit } from '../../git/commits.ts';
import { temporaryName, withWorkspaces } from '../../jobs/pool.ts';
import type { Env } from '../../process/env.ts';
import { configOrDefault } from '../../project/config-file.ts';
import type { Watcher } from '../../project/progress.ts';
import { openProject } from '../../project/project.ts';
import { runExam } from '../../proof/exam.ts';
import { examIn } from '../../proof/exam-answer.ts';
import { Experiments } from '../../proof/experiment.ts';
import { runSuite } from '../../proof/run-commands.ts';
import { gatherToProve } from '../../proof/to-prove.ts';

const unsettled = (why: string): Stop =>
  new Stop('broken', `The record could not be run again. ${why}`, 'Mend that, and try again.');

/** What no longer comes out as the record says. */
export async function rerunLanding(
  dir: string,
  env: Env,
  { tree, green, criteria = [] }: TaskPredicate,
  watcher: Watcher,
): Promise<string[] | Stop> {
  const project = openProject(dir, env);
  if (project instanceof Stop) return project;
  const { git } = project;
  const settings = await configOrDefault(project);
  if (settings instanceof Stop) return settings;
  const config = { ...settings, test: green?.command ?? settings.test };
  const target = { tree, commit: await temporaryCommit(git, tree, []), changes: [] };
  const mutants = criteria.filter(({ basis }) => basis === 'mutant');

  return withWorkspaces(project, { name: temporaryName('rerun'), config, installed: target.commit }, watcher, (pool) =>
    pool.use(async (workspace) => {
      const after = await runSuite(workspace, config, target);
      if (isBroken(after)) return unsettled(after.reason);
      const toProve = await gatherToProve(git, tree, NO_CHANGE, {});
      const change = { git, workspace, config, target, facts: { ...NO_CHANGE, toProve }, before: after, checks: [] };
      const experiments = new Experiments(change, after);
      const exam = await runExam(change, experiments, unchanged(after), examIn(mutants));
      if (experiments.whySkipped) return unsettled(experiments.whySkipped);
      const failing = after.tests.filter(fails).length;
      const suiteFails = failsBesideTests(after) || failing > (green?.failed ?? 0);
      return [
        ...(suiteFails ? [`\`${config.test}\` exited ${after.record.exitCode}`] : []),
        ...exam.flatMap(({ id, experiment, reason = 'every test passes on it' }) =>
          experiment?.outcome === 'failed' ? [] : `the mutant of criterion ${id} makes no test fail: ${reason}`,
        ),
      ];
    }),
  );
}
