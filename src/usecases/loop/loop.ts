import { statement } from '../../core/evidence.ts';
import type { Finding, GateId } from '../../core/finding.ts';
import type { Config } from '../../core/plan/config.ts';
import { nameFor } from '../../core/plan/naming.ts';
import { branchOf } from '../../core/plan/paths.ts';
import { Broken } from '../../core/results.ts';
import { Stop } from '../../core/stop.ts';
import { count, head, inert } from '../../core/text.ts';
import { partsOf } from '../../gates/own-check.ts';
import { lastingCommit } from '../../git/commits.ts';
import { changesBetween, patchBetween, readFiles, treeOf } from '../../git/trees.ts';
import { type Feedback, loopPrompt } from '../../jobs/prompts.ts';
import { runSuite } from '../../jobs/run-commands.ts';
import { announce } from '../../pipeline/task.ts';
import { knownGoals } from '../../project/authority.ts';
import { configOrDefault } from '../../project/config-file.ts';
import type { Watcher } from '../../project/progress.ts';
import { headOf, type Project } from '../../project/project.ts';
import { Held } from '../../session/admission.ts';
import { didNothing, runAgent, waitForHost } from '../../session/attempt.ts';
import { refOf, writingRefs } from '../../session/goal-branch.ts';
import { missingHost } from '../../session/hosts.ts';
import { inSession, type Session } from '../../session/session.ts';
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

export interface Looped {
  name: string;
  outcome: 'done' | 'ceiling' | 'stalled' | 'asked' | 'broken' | 'interrupted';
  iterations: number;
  reason: string;
  findings: readonly Finding[];
  branch?: string;
  commit?: string;
}

type Ending = Omit<Looped, 'name'>;

/** What the loop is judged by, and the files that its suite and check leave behind. */
export async function termsFor(
  session: Session,
  workspace: Workspace,
  base: string,
  { until, protect = [], allow = [] }: Pick<LoopOptions, 'until' | 'protect' | 'allow'>,
): Promise<{ terms: LoopTerms; first: Round; litter: string[] } | Broken> {
  const { git } = session.project;
  const tree = await treeOf(git, base);
  const before = await runSuite(workspace, session.config, { commit: base, tree, changes: [] });
  if (before instanceof Broken) return before;
  const parts = await partsOf(until, async (path) => (await readFiles(git, tree, [path])).get(path));
  const terms = { until, allow, base, before, parts: { ...parts, files: [...parts.files, ...protect] } };
  const first = await judgeRound(session, workspace, terms, tree);
  const left = await changesBetween(git, tree, await workspace.snapshot());
  return { terms, first, litter: left.filter(({ status }) => status === 'added').map(({ path }) => path) };
}

/** Makes one commit of a round that passed, on the loop's own branch. */
export async function landRound(
  { project, goal, emit }: Session,
  objective: string,
  { until, base }: LoopTerms,
  { commit, measured }: Round,
): Promise<string> {
  const { git, objects } = project;
  const tree = await treeOf(git, commit);
  const predicate = { goal, until, suite: measured?.after.record, done: measured?.checks.map(({ record }) => record) };
  const evidence = objects.put(statement('goal', [{ name: goal, digest: { gitTree: tree } }], predicate));
  const subject = head(inert(objective).replace(/\s+/g, ' '), 200);
  const { commit: landed, unsigned } = await lastingCommit(
    git,
    tree,
    base,
    `${subject}\n\nPawl-Goal: ${goal}\nPawl-Evidence: sha256:${evidence}\n`,
  );
  if (unsigned) emit({ type: 'note', text: unsigned });
  await writingRefs(project, goal, () => git.run(['update-ref', refOf(goal), landed, '']));
  return landed;
}

async function rounds(session: Session, objective: string, base: string, options: LoopOptions): Promise<Ending> {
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
  const begun = await session.pool.use((workspace) => termsFor(session, workspace, base, options));
  if (begun instanceof Broken) return end('broken', begun.reason);
  const { terms, first, litter } = begun;
  if (first.verdict.outcome === 'passed') return end('done', `\`${until}\` passes already, so no agent was started.`);
  // A check that can't even start may be waiting for a file that the agent is to make, but one that hangs will hang again.
  if ('reason' in first.verdict && !first.verdict.reason.includes('could not be started'))
    return end('broken', first.verdict.reason);
  if ('findings' in first.verdict) last = first.verdict;

  let from = base;
  const seen = new Set([await treeOf(project.git, base)]);
  while (iterations < ceiling) {
    const prompt = loopPrompt(
      { objective, until, guarded: terms.parts.files, round: iterations + 1, ceiling, dropped },
      last,
    );
    const limits = { budget: { attempts: ceiling, minutes, usd } };
    const attempt = await runAgent(session, {
      commit: from,
      litter,
      role: 'builder',
      task: null,
      terms: '',
      prompt,
      limits,
      commands: [until],
      files: ['**'],
    });
    if (attempt instanceof Held) return end('ceiling', attempt.reason.replace(/\(budget\.(\w+)\)/, '(--max-$1)'));
    const given = await treeOf(project.git, from);
    const tree = attempt.unjudged ? given : attempt.tree;
    const unjudged = attempt.unjudged ? attempt.unjudged : tree === given && didNothing(attempt, 'builder');
    const round = unjudged
      ? { verdict: unjudged, commit: from, sound: false }
      : await session.pool.use((workspace) => judgeRound(session, workspace, terms, tree, attempt.log('gates.log')));
    const { verdict } = round;
    attempt.end({ ...verdict, patch: project.objects.put(await patchBetween(project.git, base, tree)) });
    announce(session, 'loop', verdict, { used: iterations + 1, of: ceiling });
    if (session.signal.aborted) return end('interrupted', 'The loop was stopped.');
    if (await waitForHost(session, verdict)) continue;
    if (verdict.outcome === 'broken' && verdict.retryAt === undefined && ++breaks < MOST_IDLE) continue;
    if (verdict.outcome === 'broken') return end('broken', verdict.reason);
    iterations++;
    if ('reason' in verdict) return end(verdict.outcome === 'asked' ? 'asked' : 'ceiling', verdict.reason);

    last = verdict;
    if (verdict.outcome === 'passed') {
      return {
        ...end('done', `\`${until}\` passes, and the gates are clear.`),
        branch: branchOf(goal),
        commit: await landRound(session, objective, terms, round),
      };
    }
    [idle, breaks, dropped] = [seen.has(tree) ? idle + 1 : 0, 0, !round.sound];
    seen.add(tree);
    if (round.sound) from = round.commit;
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
  const branches = (await project.git.run(['for-each-ref', '--format=%(refname:strip=3)', 'refs/heads/pawl'])).split(
    '\n',
  );
  const taken = new Set([...branches, ...knownGoals(project), ...project.ledger.goalNames()]);
  return { goal: nameFor(`loop ${objective}`, (name) => taken.has(name)), config, base };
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
    (await inSession(project, goal, config, watcher, async (session) => {
      const { until, maxIterations: ceiling, protect, allow } = options;
      session.record({ type: 'loop.started', goal, objective, until, ceiling, base, protect, allow });
      const ended = await rounds(session, objective, base, options);
      session.record({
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
