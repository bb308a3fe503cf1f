import { spentBudget } from '../../core/budget.ts';
import { isBroken, isOutcome, type Verdict } from '../../core/outcome.ts';
import { branchOf } from '../../core/plan/paths.ts';
import { Stop } from '../../core/stop.ts';
import { type MakeScratchCommit, withScratchCommits } from '../../git/commits.ts';
import { patchBetween, treeOf } from '../../git/trees.ts';
import { loopPrompt } from '../../jobs/prompts/loop.ts';
import type { Feedback } from '../../jobs/prompts/parts.ts';
import type { Looped } from '../../outputs/work.ts';
import { announce, type Watcher } from '../../project/progress.ts';
import type { Project } from '../../project/project.ts';
import { count } from '../../prose/phrases.ts';
import { agentOf, didNothing, missingHost, runAgent } from '../../session/agent.ts';
import { withAttempt } from '../../session/attempt.ts';
import { waitForHost } from '../../session/outage.ts';
import { openSoleSession, type Session } from '../../session/session.ts';
import { type LoopOptions, openLoop, termsFor } from './begin.ts';
import { judgeRound, landRound, type Round } from './round.ts';

/** Rounds in a row that bring nothing new, or that give no verdict, before the loop gives up. */
const MOST_IDLE = 2;

type Ending = Omit<Looped, 'name'>;

async function rounds(
  session: Session,
  objective: string,
  base: string,
  makeCommit: MakeScratchCommit,
  options: LoopOptions,
): Promise<Ending> {
  const { project, goal } = session;
  const { until, maxIterations: ceiling, maxMinutes: minutes, maxUsd: usd } = options;
  let [iterations, idle, breaks, dropped] = [0, 0, 0, false];
  let last: Feedback = { findings: [] };
  const end = (outcome: Ending['outcome'], reason: string): Ending => ({
    outcome,
    reason,
    iterations,
    findings: last.findings,
  });
  const begun = await session.pool.use((workspace) => termsFor(session, workspace, base, makeCommit, options));
  if (isBroken(begun)) return end('broken', begun.reason);
  const { terms, first, leftovers } = begun;
  if (first.outcome === 'passed') return end('done', `\`${until}\` passes already, so no agent was started.`);
  // A check that can't even start may be waiting for a file that the agent is to make, but one that hangs will hang again.
  if ('reason' in first && !(isBroken(first) && first.command === 'unstarted')) return end('broken', first.reason);
  if ('findings' in first) last = first;

  let from = base;
  const seen = new Set([await treeOf(project.git, base)]);
  while (iterations < ceiling) {
    const prompt = loopPrompt(
      { objective, until, guarded: terms.parts.files, round: iterations + 1, ceiling, dropped },
      last,
    );
    const limits = { budget: { attempts: ceiling, minutes, usd } };
    const request = {
      role: 'builder',
      task: null,
      terms: '',
      prompt,
      limits,
      by: agentOf(session, 'builder'),
    } as const;
    const given = await treeOf(project.git, from);
    const verdict = await withAttempt(session, request, async (attempt): Promise<Round | Verdict> => {
      const work = await runAgent(session, attempt, {
        start: { commit: from },
        call: { commands: [until], files: ['**'] },
        setApart: { leftovers },
      });
      await attempt.keepPatch(await patchBetween(project.git, base, isOutcome(work) ? given : work.tree));
      if (isOutcome(work)) return work;
      const nothing = work.tree === given ? didNothing(work, 'builder') : undefined;
      return (
        nothing ??
        session.pool.use((workspace) => judgeRound(session, workspace, terms, work.tree, attempt.log('gates.log')))
      );
    });
    if (verdict.outcome === 'not-admitted')
      return end('ceiling', spentBudget(limits.budget, await session.state(), '--max-') ?? verdict.reason);
    announce(session, 'loop', verdict, { used: iterations + 1, of: ceiling });
    if (session.signal.aborted) return end('interrupted', 'The loop was stopped.');
    if (await waitForHost(session, verdict, limits.budget)) continue;
    if (verdict.outcome === 'broken' && verdict.retryAt === undefined && ++breaks < MOST_IDLE) continue;
    if (verdict.outcome === 'broken') return end('broken', verdict.reason);
    iterations++;
    if ('reason' in verdict) return end(verdict.outcome === 'asked' ? 'asked' : 'ceiling', verdict.reason);

    last = verdict;
    const round = 'commit' in verdict ? verdict : undefined;
    if (round?.outcome === 'passed') {
      const commit = await landRound(session, objective, terms, round);
      if (commit instanceof Stop) return end('broken', `${commit.message} ${commit.fix}`);
      return { ...end('done', `\`${until}\` passes, and the gates are clear.`), branch: branchOf(goal), commit };
    }
    const tree = round?.tree ?? given;
    [idle, breaks, dropped] = [seen.has(tree) ? idle + 1 : 0, 0, !round?.sound];
    seen.add(tree);
    if (round?.sound) from = round.commit;
    if (idle >= MOST_IDLE) return end('stalled', `${count(MOST_IDLE, 'round')} in a row brought nothing new.`);
  }
  return end('ceiling', `The ceiling of ${count(ceiling, 'round')} is reached, and the loop is not done.`);
}

/** Runs a fresh agent each round until pawl itself sees `until` pass and the gates clear. Only that result gets a branch. */
export async function loop(
  project: Project,
  objective: string,
  options: LoopOptions,
  watcher: Watcher,
): Promise<Looped | Stop> {
  const opened = await openLoop(project, objective, options);
  if (opened instanceof Stop) return opened;
  const { goal, config, base } = opened;
  const ending =
    missingHost(project, config, ['builder']) ??
    (await openSoleSession({ project, goal, config, watcher }, async (session) => {
      const { until, maxIterations: ceiling, protect, allow } = options;
      await session.record({ type: 'loop.started', goal, objective, until, ceiling, base, protect, allow });
      const ended = await withScratchCommits(project.git, (makeCommit) =>
        rounds(session, objective, base, makeCommit, options),
      );
      await session.record({
        type: 'loop.ended',
        goal,
        outcome: ended.outcome,
        iterations: ended.iterations,
        commit: ended.commit,
      });
      return ended;
    }));
  return ending instanceof Stop ? ending : { name: goal, ...ending };
}
