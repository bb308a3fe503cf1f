// A loop whose rounds are made by the agent of a chat, and judged each time it tries to end its turn.

import { randomUUID } from 'node:crypto';
import type { EventOf } from '../../core/events.ts';
import { isBroken, isOutcome, type Verdict } from '../../core/outcome.ts';
import type { Config } from '../../core/plan/config.ts';
import { branchOf } from '../../core/plan/paths.ts';
import { Stop } from '../../core/stop.ts';
import { type MakeScratchCommit, withScratchCommits } from '../../git/commits.ts';
import { temporaryName } from '../../jobs/pool.ts';
import { loopPrompt } from '../../jobs/prompts/loop.ts';
import { type ClaimFile, removeClaimFile, writeClaimFile } from '../../project/claim-files.ts';
import type { Watcher } from '../../project/progress.ts';
import type { Project } from '../../project/project.ts';
import { count } from '../../prose/phrases.ts';
import { runAgent } from '../../session/agent.ts';
import { withAttempt } from '../../session/attempt.ts';
import { openSession, openSoleSession, type Session } from '../../session/session.ts';
import { claimDir, claimedRoot, claimedTree, markClaimed } from '../../workspace/claimed.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { chatOf } from '../outside/claim.ts';
import { type LoopOptions, openLoop, termsFor } from './begin.ts';
import { judgeRound, landRound, type Round } from './round.ts';

export async function startChatLoop(
  project: Project,
  objective: string,
  options: LoopOptions,
  watcher: Watcher,
): Promise<{ name: string; worktree: string; prompt: string } | Stop> {
  const opened = await openLoop(project, objective, options);
  if (opened instanceof Stop) return opened;
  const { goal, config, base } = opened;
  const lease = randomUUID().slice(0, 8);
  const worktree = claimedRoot(project.cacheDir, lease, project.root);
  return openSoleSession({ project, goal, config, watcher }, async (session) => {
    const workspace = new Workspace(session.pool.settings, claimDir(worktree));
    await workspace.prepare(base);
    markClaimed(workspace, lease, project.home);
    const { until, maxIterations: ceiling, protect, allow } = options;
    await session.record({
      type: 'loop.started',
      goal,
      objective,
      until,
      ceiling,
      base,
      protect,
      allow,
      config: await project.objects.put(JSON.stringify(config)),
    });
    const expires = project.clock.now() + options.maxMinutes * 60_000;
    writeClaimFile(project.stateDir, {
      lease,
      goal,
      task: null,
      worktree,
      home: project.home,
      repository: project.root,
      start: base,
      expires,
      writable: '^(?!\\.pawl/)',
      told: 'anything but .pawl',
      chat: chatOf(project.env),
    });
    const prompt = `Work only in ${worktree}. Each time you end your turn, pawl judges that folder.\n\n${loopPrompt({ objective, until, guarded: protect ?? [], round: 1, ceiling, dropped: false }, { findings: [] })}`;
    return { name: goal, worktree, prompt };
  });
}

/** Judges what lies in the chat's worktree as one round. */
async function judgeWorktree(
  session: Session,
  loop: EventOf<'loop.started'>,
  worktree: string,
  makeCommit: MakeScratchCommit,
): Promise<{ verdict: Verdict; commit?: string } | Stop> {
  const { project, pool } = session;
  const begun = await pool.use((workspace) => termsFor(session, workspace, loop.base, makeCommit, loop));
  if (isBroken(begun)) return new Stop('broken', begun.reason, 'Mend that, and end the turn again.');
  const request = { role: 'builder', task: null, terms: '', prompt: loop.objective, by: { host: 'outside' } } as const;
  const verdict = await withAttempt(session, request, async (attempt): Promise<Round | Verdict> => {
    const submittedTree = await claimedTree(project, worktree, begun.leftovers);
    if (isOutcome(submittedTree)) return submittedTree;
    const work = await runAgent(session, attempt, { start: { commit: loop.base, tree: submittedTree } });
    if (isOutcome(work)) return work;
    return pool.use((workspace) =>
      judgeRound(session, workspace, begun.terms, submittedTree, attempt.log('gates.log')),
    );
  });
  if (verdict.outcome === 'not-admitted') return new Stop('refused', verdict.reason, 'End the turn again.');
  if (verdict.outcome !== 'passed' || !('commit' in verdict)) return { verdict };
  const commit = await landRound(session, loop.objective, begun.terms, verdict);
  return commit instanceof Stop ? commit : { verdict, commit };
}

/** Judges one round. `over` is set once the loop has ended, and says how. */
export async function judgeChatLoop(
  project: Project,
  { goal, worktree, lease }: ClaimFile,
  watcher: Watcher,
): Promise<{ verdict: Verdict; over?: string } | Stop> {
  const { loop } = await project.ledger.state(goal);
  if (!loop?.config) return new Stop('refused', `The loop ${goal} has ended.`, 'Start another with `pawl loop`.');
  const config = await project.objects.json<Config>(loop.config);
  return openSession({ project, goal, config, watcher }, temporaryName('loop'), async (session) => {
    const round = await withScratchCommits(project.git, (make) => judgeWorktree(session, loop, worktree, make));
    if (round instanceof Stop) return round;
    const { verdict, commit } = round;
    const iterations = (await session.state()).attempts.size;
    if (!commit && iterations < loop.ceiling) return { verdict };
    await session.record({ type: 'loop.ended', goal, outcome: commit ? 'done' : 'ceiling', iterations, commit });
    removeClaimFile(project.stateDir, lease);
    const over = commit
      ? `The loop is done. To merge it: git merge ${branchOf(goal)}`
      : `The loop reached its ceiling of ${count(iterations, 'round')}, and nothing has landed.`;
    return { verdict, over };
  });
}
