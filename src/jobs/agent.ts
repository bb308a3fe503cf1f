import { join } from 'node:path';
import { excerpt } from '../analysis/excerpt.ts';
import type { Conversation } from '../core/events.ts';
import { hashOf } from '../core/hash.ts';
import { broken, isOutcome, refused, type Verdict } from '../core/outcome.ts';
import type { Agent, Role } from '../core/plan/config.ts';
import { ASK_FILE, goalDir, PROOF_FILE } from '../core/plan/paths.ts';
import { secretNames } from '../core/secrets.ts';
import { Fault, type Problem, Stop } from '../core/stop.ts';
import { decode, head, inert, MOST_REPLY, tail } from '../core/text.ts';
import { changesBetween, treeOf } from '../git/trees.ts';
import type { AgentRun, KeptConversation } from '../hosts/host.ts';
import { HOSTS } from '../hosts/registry.ts';
import type { Env } from '../process/env.ts';
import { removeTree, writeWhole } from '../process/files.ts';
import { readPlanFiles } from '../project/plan-files.ts';
import type { Mounts } from '../workspace/confinement.ts';
import { fromHome } from '../workspace/credential-stores.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { patchFinding, treeFrom } from './diff.ts';
import { takeHeldOut } from './held-out.ts';
import type { Job, JobContext } from './job.ts';
import { filesPrompt } from './prompts/files.ts';

/** A planner's plan, which is laid at its usual path whatever the commit has there. */
interface Draft {
  goal: string;
  files: [path: string, text: string][];
}

/** What the worktree holds at first. */
export interface WorktreeStart {
  commit: string;
  /** The set-up is known to work on that commit, so its failure is an instrument's. */
  proven?: boolean;
  /** Work that lies on the commit, uncommitted: an earlier attempt's, or an outside agent's. */
  tree?: string;
  draft?: Draft;
}

/** What the agent is told, and what it may use. */
export interface AgentCall {
  prompt: string;
  commands: readonly string[];
  /** What to show an agent that can't look for itself. */
  files: readonly string[];
  /** Those of them that its role may write. */
  writable?: readonly string[];
  marks: Env;
  timeoutMs: number;
  usd?: number;
  /** Set where its conversation is to be kept. It goes on from `earlier`, if that can be done. */
  conversation?: { earlier?: Conversation };
}

/** What is set apart from the change that it leaves. */
export interface SetApart {
  /** Untracked paths that are no part of its change. */
  leftovers?: readonly string[];
  /** Set where it may leave held-out tests. Those that this tree has are not held out. */
  heldOutFrom?: string;
}

/** The three steps of the job, in order. An outside agent has done its work already, so it gets no `call`. */
export interface AgentOrder {
  agent: Agent;
  role: Role;
  start: WorktreeStart;
  call?: AgentCall;
  setApart?: SetApart;
}

type OrderWithCall = AgentOrder & { call: AgentCall };

export interface AgentResult {
  run: AgentRun;
  conversation?: Conversation;
  sandbox: string;
  closedNetwork?: boolean;
  worker?: string;
  /** What it left. */
  tree?: string;
  /** Why that is not to be judged, where the host worked: it asked, or its diff doesn't apply, or its files can't be read. */
  verdict?: Verdict;
  heldOut?: Record<string, string>;
  /** The text of the PAWL_PROOF.json that it left. */
  proofFile?: string;
  /** The plan as a planner left it, and every path that it wrote. */
  drafted?: { files: [path: string, text: string][]; problems: readonly Problem[]; written: string[] };
}

const NO_RUN: AgentRun = { exit: { ended: 'exit', code: 0, durationMs: 0, output: '' }, reply: '' };

const GOING_ON =
  'This goes on from our conversation, so there is no need to read the repository again. The rules below replace the earlier ones, and say what the folder holds now.';

/** A conversation is full of its worktree's paths, so it must not go on in another, which may be another task's. */
const conversationPlace = (agent: Agent, { root, settings }: Workspace): string =>
  hashOf([agent, root, settings.worker ?? null]);

export function mountsOf(agent: Agent, env: Env): Mounts {
  const host = HOSTS[agent.host];
  const state = host.state(env);
  const keys = secretNames(env).filter((name) => name === agent.key_env || host.isOwnKey?.(name, agent, env));
  return { ...state, keys, writable: [...state.writable, ...agent.state.map((path) => fromHome(env, path))] };
}

async function runHost(
  { workspace, log, progress }: JobContext,
  { agent, role, call }: OrderWithCall,
  shown: string,
  resume?: KeptConversation,
): Promise<AgentRun> {
  const { prompt, commands, timeoutMs, usd, marks, files, writable = files } = call;
  const { env: inherited, repository } = workspace.settings;
  const run = await HOSTS[agent.host].run({
    agent,
    role,
    commands,
    timeoutMs,
    usd,
    writable,
    resume,
    prompt: resume === undefined ? prompt : `${GOING_ON}\n\n${prompt}`,
    keepsConversation: call.conversation !== undefined,
    progress: (note) => progress(workspace.blot(note)),
    signal: workspace.signal,
    env: inherited,
    cwd: workspace.root,
    sandboxed: workspace.sandbox !== 'none',
    files: async () => filesPrompt(repository.git, shown, files),
    start: ({ env, ...command }) =>
      workspace.start(
        { ...command, env: { ...workspace.environment('agent'), ...env, ...marks }, timeoutMs, log },
        mountsOf(agent, inherited),
      ),
  });
  // A host reads its events as they come, before the output that is kept has been blotted.
  const { blot } = workspace;
  if ((run.diff !== undefined || run.written) && log) writeWhole(log, blot(run.reply));
  const { ended, code, durationMs, output, obstacles } = run.exit;
  return {
    ...run,
    reply: tail(blot(run.reply), role === 'reviewer' ? MOST_REPLY : 50_000),
    failure: run.failure && blot(run.failure),
    exit: { ended, code, durationMs, output: tail(output, 4000), obstacles },
  };
}

/** A script that has changed files did reach its model, so a last line such as "HTTP 500" is about its work. */
async function unlessItWorked(
  workspace: Workspace,
  order: AgentOrder,
  start: string,
  run: AgentRun,
): Promise<AgentRun> {
  if (!run.outage?.guessed || order.role === 'reviewer') return run;
  const [before, after] = [
    await treeOf(workspace.settings.repository.git, start),
    await workspace.snapshot(order.setApart?.leftovers),
  ];
  return before === after ? run : { ...run, outage: undefined, failure: undefined };
}

/** Returns the tree that the draft makes. */
function layDraft(workspace: Workspace, { goal, files }: Draft): Promise<string | Verdict> {
  removeTree(join(workspace.root, goalDir(goal)));
  for (const [path, text] of files) writeWhole(join(workspace.root, path), text);
  return workspace.snapshot();
}

/** Goes on in the earlier conversation. Where the host no longer has that, or can't take more in it, a new one is begun. */
async function converse(context: JobContext, order: OrderWithCall, shown: string): Promise<AgentRun> {
  const { earlier } = order.call.conversation ?? {};
  if (earlier?.place !== conversationPlace(order.agent, context.workspace)) return runHost(context, order, shown);
  const run = await runHost(context, order, shown, earlier);
  const neverBegan = run.failure !== undefined && !run.outage && !run.usage?.outputTokens && run.exit.ended === 'exit';
  return neverBegan ? runHost(context, order, shown) : run;
}

/** Takes what the agent left out of the worktree. */
async function collect(
  workspace: Workspace,
  { role, start, setApart: { leftovers, heldOutFrom } = {} }: AgentOrder,
  run: AgentRun,
  drafted: string | undefined,
): Promise<Omit<AgentResult, 'run' | 'sandbox'>> {
  const { git } = workspace.settings.repository;
  const { draft } = start;
  if (run.diff !== undefined && run.failure === undefined) {
    const made = await treeFrom(git, [drafted ?? start.tree ?? start.commit], Buffer.from(run.diff));
    if (typeof made !== 'string') return { verdict: refused(made) };
    await workspace.lay(made);
  }
  if (run.written?.length === 0 && run.failure === undefined)
    return {
      verdict: refused([
        patchFinding(
          'The answer has no whole file in it.',
          'Answer briefly, with each file in a code fence that is closed.',
        ),
      ]),
    };
  if (run.written && run.failure === undefined) workspace.edit(new Map(run.written));
  const proof = workspace.take(PROOF_FILE);
  const ask = workspace.take(ASK_FILE);
  const question = ask && (head(workspace.blot(inert(decode(ask))).trim(), 4000) || `(${ASK_FILE} was empty)`);
  const asked: Verdict | undefined = question === undefined ? undefined : { outcome: 'asked', reason: question };
  const isUnjudged = asked !== undefined || run.failure !== undefined;
  if (role === 'reviewer' || (isUnjudged && draft)) return { verdict: asked };
  try {
    const heldOut = heldOutFrom === undefined ? undefined : await takeHeldOut(git, workspace, heldOutFrom);
    const tree = await workspace.snapshot(leftovers);
    if (isUnjudged) return { verdict: asked, tree: isOutcome(tree) ? undefined : tree };
    if (isOutcome(tree)) return { verdict: tree };
    if (!draft || !drafted) return { tree, heldOut, proofFile: proof && decode(proof) };
    const written = (await changesBetween(git, drafted, tree)).map(({ path }) => path);
    const read = readPlanFiles(workspace.root, draft.goal);
    const plan = read instanceof Stop ? { files: [], problems: read.problems } : { files: [...read], problems: [] };
    return { tree, drafted: { ...plan, written } };
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    if (isUnjudged) return { verdict: asked };
    return { verdict: broken(`What the ${role} left can't be read. ${error.message}`) };
  }
}

/** One run of an agent in a fresh worktree. */
export const agent: Job<AgentOrder, AgentResult> = {
  needs: ({ start, setApart }) => [start.commit, start.tree ?? [], setApart?.heldOutFrom ?? []].flat(),

  suits: ({ agent: one, call }, workspace) => call?.conversation?.earlier?.place === conversationPlace(one, workspace),

  async run(context, order) {
    const { workspace } = context;
    const { start, call } = order;
    const { commit, proven, tree, draft } = start;
    const unprepared = await workspace.prepare(commit);
    if (unprepared && proven) return broken(`The set-up failed in a worktree.\n${excerpt(unprepared.output, 'end')}`);
    const drafted = draft && (await layDraft(workspace, draft));
    if (isOutcome(drafted)) return { verdict: drafted, run: NO_RUN, sandbox: workspace.sandbox };
    if (tree) await workspace.lay(tree);
    const given = drafted ?? tree ?? commit;
    const run = call
      ? await unlessItWorked(workspace, order, given, await converse(context, { ...order, call }, given))
      : NO_RUN;
    const left = await collect(workspace, order, run, drafted);
    return {
      ...left,
      run,
      conversation: run.conversation && { ...run.conversation, place: conversationPlace(order.agent, workspace) },
      sandbox: workspace.sandbox,
      closedNetwork: workspace.closesNetwork,
      worker: workspace.settings.worker,
    };
  },
};
