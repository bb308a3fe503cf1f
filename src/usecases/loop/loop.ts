import { basename } from 'node:path';
import { branchTrouble } from '../../core/branch.ts';
import type { GateId } from '../../core/finding.ts';
import { type Broken, isBroken, isOutcome, type Verdict } from '../../core/outcome.ts';
import type { Config } from '../../core/plan/config.ts';
import { branchOf } from '../../core/plan/paths.ts';
import { withoutSecrets } from '../../core/secrets.ts';
import { initialState } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { head, inert } from '../../core/text.ts';
import { partsOf } from '../../gates/own-check.ts';
import { refsUnder } from '../../git/branches.ts';
import { type MakeScratchCommit, withScratchCommits } from '../../git/commits.ts';
import { patchBetween, readFiles, treeOf } from '../../git/trees.ts';
import { loopPrompt } from '../../jobs/prompts/loop.ts';
import type { Feedback } from '../../jobs/prompts/parts.ts';
import type { Looped } from '../../outputs/work.ts';
import { knownGoals } from '../../project/authority.ts';
import { branchPosition } from '../../project/branch-position.ts';
import { configOrDefault } from '../../project/config-file.ts';
import { announce, type Watcher } from '../../project/progress.ts';
import { headOf, type Project } from '../../project/project.ts';
import { runSuite } from '../../proof/run-commands.ts';
import { count } from '../../prose/phrases.ts';
import { nameFor } from '../../prose/words.ts';
import { agentOf, didNothing, runAgent } from '../../session/agent.ts';
import { withAttempt } from '../../session/attempt.ts';
import { missingHost } from '../../session/hosts.ts';
import { waitForHost } from '../../session/outage.ts';
import { protectionOf, provenCommit } from '../../session/proven-commit.ts';
import { openSoleSession, type Session } from '../../session/session.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { judgeRound, type LoopTerms, type Round } from './round.ts';

/** Rounds in a row that bring nothing new, or that give no verdict, before the loop gives up. */
const MOST_IDLE = 2;

export interface LoopOptions {
  until: string;
  maxIterations: number;
  maxMinutes: number;
  maxUsd?: number;
  protect?: string[];
  allow?: GateId[];
}

type Ending = Omit<Looped, 'name'>;

/** What the loop is judged by, and the files that its suite and check leave behind. */
export async function termsFor(
  session: Session,
  workspace: Workspace,
  base: string,
  makeCommit: MakeScratchCommit,
  { until, protect = [], allow = [] }: Pick<LoopOptions, 'until' | 'protect' | 'allow'>,
): Promise<{ terms: LoopTerms; first: Round; leftovers: string[] } | Broken> {
  const { git } = session.project;
  const tree = await treeOf(git, base);
  const before = await runSuite(workspace, session.config, { commit: base, tree, changes: [] });
  if (isBroken(before)) return before;
  const parts = await partsOf(until, async (path) => (await readFiles(git, tree, [path])).get(path));
  const terms = { until, allow, base, makeCommit, before, parts: { ...parts, files: [...parts.files, ...protect] } };
  const first = await judgeRound(session, workspace, terms, tree);
  const left = await workspace.changes();
  return { terms, first, leftovers: left.filter(({ status }) => status === 'added').map(({ path }) => path) };
}

/** Makes one commit of a round that passed, on the loop's own branch. */
export async function landRound(
  session: Session,
  objective: string,
  { until, base, before }: LoopTerms,
  { measured }: Round,
): Promise<string | Stop> {
  if (!measured) throw new Error('A round passed without being measured.');
  const { policy } = session.pool.site;
  const made = await provenCommit(session, {
    ...{ task: 'loop', base, parent: { commit: base, tree: before.record.tree }, suite: measured.after },
    message: head(inert(objective).replace(/\s+/g, ' ').trim(), 200),
    details: {
      until: withoutSecrets(until, session.pool.site.secrets),
      grant: { by: 'nobody', text: '' },
      ...protectionOf(session.config, policy?.sandbox.name ?? 'none', policy?.network !== undefined),
      checks: measured.checks.map(({ record }) => record),
    },
  });
  if (isBroken(made)) return new Stop('broken', made.reason, 'Mend that, and run the loop again.');
  return (await session.branch.create(made)) ?? made.commit;
}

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
  if ('reason' in first && !first.reason.includes('could not be started')) return end('broken', first.reason);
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
      const work = await runAgent(session, attempt, { commit: from, leftovers, commands: [until], files: ['**'] });
      await attempt.keepPatch(await patchBetween(project.git, base, isOutcome(work) ? given : work.tree));
      if (isOutcome(work)) return work;
      const nothing = work.tree === given ? didNothing(work, 'builder') : undefined;
      return (
        nothing ??
        session.pool.use((workspace) => judgeRound(session, workspace, terms, work.tree, attempt.log('gates.log')))
      );
    });
    if (verdict.outcome === 'not-admitted')
      return end('ceiling', verdict.reason.replace(/\(budget\.(\w+)\)/, '(--max-$1)'));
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

/** A loop's unused name, its config and the commit that it starts from. */
export async function openLoop(
  project: Project,
  objective: string,
  { until }: LoopOptions,
): Promise<{ goal: string; config: Config; base: string } | Stop> {
  if (objective.trim() === '' || until.trim() === '')
    return new Stop('input', 'A loop needs an objective and a command.', 'pawl loop "<objective>" --until "<command>"');
  const [config, base] = [await configOrDefault(project), await headOf(project)];
  if (config instanceof Stop) return config;
  if (base instanceof Stop) return base;
  const branches = [...(await refsUnder(project.git, ['refs/heads/pawl'])).keys()].map((ref) => basename(ref));
  const taken = new Set([
    ...branches,
    ...(await knownGoals(project)),
    ...(await project.ledger.states()).map((state) => state.goal),
  ]);
  const goal = nameFor(`loop ${objective}`, (name) => taken.has(name));
  return branchTrouble(goal, await branchPosition(project, initialState(goal))) ?? { goal, config, base };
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
