import type { Event, EventOf, Frozen, Pin, SyncStep, Usage } from './events.ts';
import type { Finding } from './finding.ts';
import { sha256 } from './hash.ts';
import { type Phases, type Transition, transitionsOn } from './lifecycle.ts';
import type { Role } from './plan/config.ts';

/** A place in the ledger. `seq` orders, and `at` (in milliseconds) only measures cadences. */
export interface Mark {
  seq: number;
  at: number;
}

export interface Attempt extends Mark {
  start: EventOf<'attempt.started'>;
  /** The terms that it counts against: those that it began under, as `allow` has carried them on or ended them. */
  terms?: string;
  exit?: EventOf<'agent.exited'>;
  end?: EventOf<'attempt.ended'>;
  endedAt?: number;
}

export type Lease = Omit<EventOf<'task.claimed'>, 'type'>;

export interface Message {
  seq: number;
  text: string;
  /** The task that it is for. Otherwise it is for whoever works next. */
  task?: string;
  /** A run has seen it, and keeps it for the next attempt. */
  filed?: boolean;
  /** The attempt or lease that has it. */
  reader?: string;
}

export type Landed = Omit<EventOf<'task.landed'>, 'type' | 'goal' | 'task'>;

/** The host of an attempt that measures work which exists already, and so starts no agent. */
export const REPLAY = 'replay';

/** Stands for the stored patch of a task that may be done with nothing changed. */
export const EMPTY_PATCH = 'no-change';

export interface TaskRecord {
  attempts: Attempt[];
  /** The lanes of its latest attempt that had any, and what came of them. */
  lanes?: Attempt[];
  selection?: EventOf<'lanes.selected'>;
  phases?: Phases;
  frozen?: Frozen;
  /** The reviewer's test files among the frozen ones. */
  counterexamples?: string[];
  /** The task text under which a surviving mutant has gone to the tester, which happens once. */
  sentBackUnder?: string;
  /** The work and the exam that wait while it does. The exam is run again on that work, with no reviewer. */
  awaitingTest?: EventOf<'mutants.survived'> & { hadItsTurn?: boolean };
  /** Why frozen tests went back to the tester. */
  thawed?: Finding[];
  /** Why an instrument kept breaking. The next run tries again. */
  broken?: string;
  landed?: Landed;
  /** A stored patch that is to be measured before any agent is started, and the halves of it that have not been yet. */
  replay?: { patch: string; roles: Role[] };
  /** When a sync last reopened it. Earlier attempts don't count against it. */
  reopenedAt?: number;
  /** Its wave's gate has passed. */
  closed?: boolean;
  /** When a person said that they had done it, and the task text that they did. */
  confirmed?: { seq: number; brief: string };
  /** When a person last allowed it something. */
  allowedAt?: number;
  /** When a person last wrote to it. */
  told?: number;
  /** A monitor's latest run, and the latest that gave a verdict. */
  watched?: Mark & EventOf<'monitor.ran'>;
  verdict?: 'healthy' | 'failing';
}

/** A sync under way. The goal's `tips` are then those on the new base, which the branch does not have yet. */
export interface Sync {
  onto: string;
  from?: string;
  fork?: string;
  /** What is still to be put on the new base, in order. */
  steps: SyncStep[];
  /** How things stood before, and stand again if the sync is abandoned. */
  before: Pick<GoalState, 'tips' | 'adopted' | 'baseline' | 'closed' | 'tasks'>;
}

/** The branch stood on `base` and was at `from`. The sync brought it to `to`. */
export interface EndedSync extends Pick<Sync, 'onto' | 'from' | 'fork'> {
  base: string;
  to: string;
}

export interface GoalState {
  goal: string;
  phases: Phases;
  decisions: { id: string; event: EventOf<'grant.made' | 'grant.revoked'> }[];
  /** The row of the latest decision. */
  decided: number;
  /** The row of the latest that was about the whole plan, and not one task. */
  approved: number;
  gated?: Pin;
  /** What the planner has proposed since the latest decision: any change to the plan, or one that a person asked for. */
  proposed?: 'replan' | 'follow-up';
  sync?: Sync;
  /** The syncs that have ended, the latest last. */
  syncs: EndedSync[];
  /** Every landing that there has been, by the hash of its evidence, which its commit names even after a person's rebase. */
  landings: Map<string, Landed>;
  /** The commits that the branch stood on before a sync replaced them. */
  formerTips: string[];
  /** Where the branch began, and each commit that it has stood on since. */
  tips: string[];
  /** The same, in each other repository that a task writes. */
  foreignTips: Map<string, string[]>;
  /** The tips that are a person's commits. */
  adopted: string[];
  /** The stored result of the suite on each commit that has had one. */
  suites: Map<string, string>;
  baseline?: { runners: string[]; failing: string[] };
  attempts: Map<string, Attempt>;
  open: Map<string, Attempt>;
  tasks: Map<string, TaskRecord>;
  /** The tasks of `kind: auto` that have turned out to be chores. */
  untested: EventOf<'task.untested'>[];
  /** By task. One that has run out stays here until the ledger is told. */
  leases: Map<string, Lease>;
  messages: Message[];
  /** When each attempt and claim that counts against the quota began. */
  starts: Mark[];
  /** When work on a task last began. */
  worked: number;
  /** The latest approval or replan, and what has happened since. */
  planned: Mark & { landings: number[]; turns: { seq: number; task: string }[] };
  /** The replans since the latest approval or landing, and the latest one's end. */
  replans: number;
  replan?: EventOf<'replan.ended'>;
  /** A host's outage: how many tries in a row it has cost, when the first failed, and when the next may be. */
  outage?: { tries: number; since: number; until: number; reason: string; limited?: boolean };
  notified: Set<string>;
  spent: Usage & { ms: number; dearest: number };
  /** Set while it is a plain loop that has not ended. */
  loop?: EventOf<'loop.started'>;
  closeRefusal?: Finding[];
  closed?: EventOf<'goal.closed'>;
}

export const initialState = (goal: string): GoalState => ({
  goal,
  phases: {},
  decisions: [],
  decided: 0,
  approved: 0,
  tips: [],
  foreignTips: new Map(),
  adopted: [],
  syncs: [],
  landings: new Map(),
  formerTips: [],
  suites: new Map(),
  attempts: new Map(),
  open: new Map(),
  tasks: new Map(),
  untested: [],
  leases: new Map(),
  messages: [],
  starts: [],
  worked: 0,
  planned: { seq: 0, at: 0, landings: [], turns: [] },
  replans: 0,
  notified: new Set(),
  spent: { usd: 0, inputTokens: 0, outputTokens: 0, ms: 0, dearest: 0 },
});

export const recordOf = (state: GoalState, task: string): TaskRecord => state.tasks.get(task) ?? { attempts: [] };

export const tipsOf = (state: GoalState, repo: string | undefined): string[] =>
  repo === undefined ? state.tips : (state.foreignTips.get(repo) ?? []);

/** The branch as a person has it, which a sync leaves alone until it ends. */
export const standingBranch = (state: GoalState): Sync['before'] => state.sync?.before ?? state;

/** Whether the goal's own branch has commits that pawl did not make. */
export const hasHandCommits = ({ tips, adopted }: GoalState): boolean =>
  adopted.some((commit) => tips.includes(commit));

/** The messages that no attempt has had, and that one at `task` should. */
export const messagesFor = ({ messages }: GoalState, task: string | null): Message[] =>
  messages.filter((message) => !message.reader && (message.task === undefined || message.task === task));

export const isPaused = ({ phases }: GoalState): boolean => phases.pace === 'paused';

export function leaseOn({ leases }: GoalState, task: string, now: number): Lease | undefined {
  const lease = leases.get(task);
  return lease && lease.expires > now ? lease : undefined;
}

/** Replays are numbered apart, so that an agent's attempts are numbered without a gap. */
export function nextAttemptNumber(state: GoalState, task: string | null, role: Role, isReplay = false): number {
  const earlier = task === null ? [...state.attempts.values()] : recordOf(state, task).attempts;
  return (
    earlier.filter(({ start }) => start.task === task && start.role === role && (start.host === REPLAY) === isReplay)
      .length + 1
  );
}

/** The task that an event is about, and the rows of the loop's table that it takes or why it takes none. */
export function movesOf(state: GoalState, event: Event): { task: string; moves: Transition[] | string } {
  const start =
    event.type === 'attempt.started'
      ? event
      : event.type === 'attempt.ended'
        ? state.attempts.get(event.attempt)?.start
        : undefined;
  const task = (start ?? ('task' in event ? event : undefined))?.task ?? '';
  if (start && !task) return { task, moves: [] };
  const on = start ? `${event.type} ${start.lane ? 'lane' : start.role}` : event.type;
  return { task, moves: transitionsOn(on, state.phases, state.tasks.get(task)?.phases) };
}

/** Why `event` can't follow `state`, if it can't. Such an event is neither written nor, if found, believed. */
export function objection(state: GoalState, event: Event): string | undefined {
  if (event.type === 'plan.gated') {
    const { start } = state.open.get(event.attempt) ?? {};
    const own = start?.role === 'planner' && start.seal === sha256(event.secret);
    return own ? undefined : "only the run that started the planner records the planner's gate, on that planner's exit";
  }
  if (event.type === 'attempt.started' && state.attempts.has(event.attempt))
    return `${event.attempt} has already started`;
  if ((event.type === 'agent.exited' || event.type === 'attempt.ended') && !state.open.has(event.attempt))
    return `${event.attempt} is not running`;
  if (event.type.startsWith('sync.') && (event.type === 'sync.started') === (state.sync !== undefined))
    return state.sync ? 'a sync is under way' : 'no sync is under way';
  const { task, moves } = movesOf(state, event);
  return typeof moves === 'string' ? `${task && `for ${task}, `}${moves}` : undefined;
}

/** A task's landing, which still stands while a sync is bringing it to a new base. */
export const landingOf = (state: GoalState, task: string): TaskRecord['landed'] =>
  recordOf(state, task).landed ?? standingBranch(state).tasks.get(task)?.landed;
