// A loop whose rounds are made by the agent of a chat, and judged each time it tries to end its turn.

import { randomUUID } from 'node:crypto';
import type { Verdict } from '../../core/events.ts';
import { branchOf } from '../../core/plan/paths.ts';
import { Broken } from '../../core/results.ts';
import { Stop } from '../../core/stop.ts';
import { count } from '../../core/text.ts';
import { temporaryName } from '../../jobs/pool.ts';
import { loopPrompt } from '../../jobs/prompts.ts';
import { type ClaimFile, removeClaimFile, writeClaimFile } from '../../project/claim-files.ts';
import type { Watcher } from '../../project/progress.ts';
import type { Project } from '../../project/project.ts';
import { Held } from '../../session/admission.ts';
import { runAgent } from '../../session/attempt.ts';
import { inSession, openSession } from '../../session/session.ts';
import { claimDir, claimedRoot, claimedTree, markClaimed } from '../../workspace/claimed.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { chatOf } from '../outside/claim.ts';
import { type LoopOptions, landRound, openLoop, termsFor } from './loop.ts';
import { judgeRound } from './round.ts';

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
  return inSession(project, goal, config, watcher, async (session) => {
    const workspace = new Workspace(session.pool.site, claimDir(worktree));
    await workspace.prepare(base);
    markClaimed(workspace, lease, project.home);
    const { until, maxIterations: ceiling, protect, allow } = options;
    session.record({
      type: 'loop.started',
      goal,
      objective,
      until,
      ceiling,
      base,
      protect,
      allow,
      config: project.objects.put(JSON.stringify(config)),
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

/** Judges one round. `over` is set once the loop has ended, and says how. */
export async function judgeChatLoop(
  project: Project,
  { goal, worktree, lease }: ClaimFile,
  watcher: Watcher,
): Promise<{ verdict: Verdict; over?: string } | Stop> {
  const { loop, attempts } = project.ledger.state(goal);
  if (!loop?.config) return new Stop('refused', `The loop ${goal} has ended.`, 'Start another with `pawl loop`.');
  return openSession(
    project,
    goal,
    JSON.parse(project.objects.get(loop.config).toString()),
    watcher,
    temporaryName('loop'),
    async (session) => {
      const begun = await session.pool.use((workspace) => termsFor(session, workspace, loop.base, loop));
      if (begun instanceof Broken) return new Stop('broken', begun.reason, 'Mend that, and end the turn again.');
      const submittedTree = await claimedTree(project, worktree, begun.litter);
      const attempt = await runAgent(session, {
        commit: loop.base,
        role: 'builder',
        task: null,
        terms: '',
        prompt: loop.objective,
        commands: [],
        submittedTree,
      });
      if (attempt instanceof Held) return new Stop('refused', attempt.reason, 'End the turn again.');
      const round = attempt.unjudged
        ? undefined
        : await session.pool.use((workspace) =>
            judgeRound(session, workspace, begun.terms, submittedTree, attempt.log('gates.log')),
          );
      const verdict = round?.verdict ?? attempt.unjudged ?? { outcome: 'interrupted', reason: '' };
      attempt.end(verdict);
      const iterations = attempts.size;
      const commit =
        round && verdict.outcome === 'passed'
          ? await landRound(session, loop.objective, begun.terms, round)
          : undefined;
      if (!commit && iterations < loop.ceiling) return { verdict };
      session.record({ type: 'loop.ended', goal, outcome: commit ? 'done' : 'ceiling', iterations, commit });
      removeClaimFile(project.stateDir, lease);
      return {
        verdict,
        over: commit
          ? `The loop is done. To merge it: git merge ${branchOf(goal)}`
          : `The loop reached its ceiling of ${count(iterations, 'round')}, and nothing has landed.`,
      };
    },
  );
}
