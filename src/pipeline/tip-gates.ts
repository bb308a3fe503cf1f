// What is run on the goal's tip before a wave or the goal is closed.

import { join } from 'node:path';
import { NO_CHANGE } from '../analysis/facts.ts';
import { blocks } from '../core/finding.ts';
import type { PinnedPlan } from '../core/grant.ts';
import { isBroken, refused, type Verdict } from '../core/outcome.ts';
import { examplesOf } from '../core/plan/criteria.ts';
import type { CommandRun } from '../core/results.ts';
import { hasHandCommits, recordOf } from '../core/state.ts';
import { checks } from '../gates/checks.ts';
import { example } from '../gates/example.ts';
import { logDir } from '../project/project.ts';
import { count } from '../prose/phrases.ts';
import type { Session } from '../session/session.ts';
import type { Tip } from '../session/tip.ts';
import { judgeLandedWork } from './landed-work.ts';

/** The goal's `done` commands. After a person's commits, the checks that each task landed under are run again too. */
async function finalCommands(session: Session, { config, intake, tasks }: PinnedPlan): Promise<string[]> {
  const state = await session.state();
  if (!hasHandCommits(state)) return intake.done;
  const landed = tasks.filter(({ id, repo }) => repo === undefined && recordOf(state, id).landed);
  return [...new Set([...config.checks, ...landed.flatMap((task) => task.checks), ...intake.done])];
}

/** The final gate's own part: the suite, the landed work and the commands all hold on the tip. */
export async function proveTip(session: Session, plan: PinnedPlan, tip: Tip): Promise<CommandRun[] | Verdict> {
  const { project, goal, emit } = session;
  const log = join(logDir(project, goal, 'close'), `${tip.commit.slice(0, 12)}.log`);
  const lost = await judgeLandedWork(session, plan, tip, log);
  if (isBroken(lost)) return lost;
  if (blocks(lost)) return refused(lost);

  const commands = await finalCommands(session, plan);
  if (commands.length === 0) return [];
  emit({ type: 'doing', subject: 'close', what: commands.join(', ') });
  const done = await session.perform('commands', { commit: tip.commit, tree: tip.tree, commands }, { log });
  if (isBroken(done)) return done;
  const measured = { before: tip.suite, after: tip.suite, checks: done.ran, rewritten: [], unsteady: [] };
  const findings = checks.judgeRuns(NO_CHANGE, measured);
  return blocks(findings) ? refused(findings) : done.ran;
}

/** The examples of every task that has landed still hold on the tip. */
export async function proveExamples(
  session: Session,
  { tasks }: PinnedPlan,
  { commit, tree, suite }: Tip,
): Promise<Verdict | undefined> {
  const state = await session.state();
  const examples = tasks
    .filter(({ id, repo }) => repo === undefined && recordOf(state, id).landed)
    .flatMap((task) => examplesOf(task).map((one) => ({ ...one, id: `${one.id} of ${task.id}` })));
  if (examples.length === 0) return undefined;
  session.emit({ type: 'doing', subject: 'close', what: count(examples.length, 'example') });
  const log = join(logDir(session.project, session.goal, 'close'), `${commit.slice(0, 12)}.log`);
  const done = await session.perform('commands', { commit, tree, commands: [], examples }, { log });
  if (isBroken(done)) return done;
  const measured = { before: suite, after: suite, checks: [], examples: done.examples, rewritten: [], unsteady: [] };
  const findings = example.judgeRuns(NO_CHANGE, measured);
  return findings.length > 0 ? refused(findings) : undefined;
}
