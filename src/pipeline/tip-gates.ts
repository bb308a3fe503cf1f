// What is run on the goal's tip before a wave or the goal is closed.

import { join } from 'node:path';
import { NO_CHANGE, unchanged } from '../analysis/facts.ts';
import { blocks } from '../core/finding.ts';
import type { PinnedPlan } from '../core/grant.ts';
import { isBroken, refused, type Verdict } from '../core/outcome.ts';
import { examplesOf } from '../core/plan/criteria.ts';
import type { Task } from '../core/plan/task.ts';
import type { CommandRun } from '../core/results.ts';
import { type GoalState, hasHandCommits, recordOf } from '../core/state.ts';
import { checks } from '../gates/checks.ts';
import { example } from '../gates/example.ts';
import { logDir } from '../project/project.ts';
import { count } from '../prose/phrases.ts';
import type { Session } from '../session/session.ts';
import type { Tip } from '../session/tip.ts';
import { judgeLandedWork } from './landed-work.ts';

const logOf = ({ project, goal }: Session, commit: string): string =>
  join(logDir(project, goal, 'close'), `${commit.slice(0, 12)}.log`);

/** The tasks that have landed on the goal's own branch. */
const landedHere = (tasks: readonly Task[], state: GoalState): Task[] =>
  tasks.filter(({ id, repo }) => repo === undefined && recordOf(state, id).landed);

/** The goal's `done` commands. After a person's commits, the checks that each task landed under are run again too. */
async function finalCommands(session: Session, { config, intake, tasks }: PinnedPlan): Promise<string[]> {
  const state = await session.state();
  if (!hasHandCommits(state)) return intake.done;
  return [...new Set([...config.checks, ...landedHere(tasks, state).flatMap((task) => task.checks), ...intake.done])];
}

/** The final gate's own part: the suite, the landed work and the commands all hold on the tip. */
export async function proveTip(session: Session, plan: PinnedPlan, tip: Tip): Promise<CommandRun[] | Verdict> {
  const log = logOf(session, tip.commit);
  const lost = await judgeLandedWork(session, plan, tip, log);
  if (isBroken(lost)) return lost;
  if (blocks(lost)) return refused(lost);

  const commands = await finalCommands(session, plan);
  if (commands.length === 0) return [];
  session.emit({ type: 'doing', subject: 'close', what: commands.join(', ') });
  const done = await session.perform('commands', { commit: tip.commit, tree: tip.tree, commands }, { log });
  if (isBroken(done)) return done;
  const findings = checks.judgeRuns(NO_CHANGE, { ...unchanged(tip.suite), checks: done.ran });
  return blocks(findings) ? refused(findings) : done.ran;
}

/** The examples of every task that has landed still hold on the tip. */
export async function proveExamples(
  session: Session,
  { tasks }: PinnedPlan,
  { commit, tree, suite }: Tip,
): Promise<Verdict | undefined> {
  const state = await session.state();
  const examples = landedHere(tasks, state).flatMap((task) =>
    examplesOf(task).map((one) => ({ ...one, id: `${one.id} of ${task.id}` })),
  );
  if (examples.length === 0) return undefined;
  session.emit({ type: 'doing', subject: 'close', what: count(examples.length, 'example') });
  const log = logOf(session, commit);
  const done = await session.perform('commands', { commit, tree, commands: [], examples }, { log });
  if (isBroken(done)) return done;
  const findings = example.judgeRuns(NO_CHANGE, { ...unchanged(suite), examples: done.examples });
  return findings.length > 0 ? refused(findings) : undefined;
}
