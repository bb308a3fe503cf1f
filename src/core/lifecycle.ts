// The loop as data. The ledger takes no event of these kinds that the table lacks, and the docs' diagram is drawn from it.

export interface Transition {
  /** What moves: a goal's grant, its pace, one task, or that task's lease. Each starts in its first row's `from`. */
  of: 'grant' | 'pace' | 'task' | 'lease';
  from: string;
  /** An event's type, with the role where it is an attempt's. */
  on: string;
  to: string;
  /** What must hold, or be passed, first. */
  gate?: string;
}

export const TRANSITIONS: readonly Transition[] = [
  { of: 'grant', from: 'ungranted', on: 'grant.made', to: 'granted', gate: 'a person' },
  { of: 'grant', from: 'granted', on: 'grant.made', to: 'granted', gate: 'a person' },
  { of: 'grant', from: 'granted', on: 'grant.revoked', to: 'ungranted' },
  { of: 'grant', from: 'granted', on: 'task.claimed', to: 'granted' },
  { of: 'grant', from: 'granted', on: 'task.landed', to: 'granted' },

  { of: 'pace', from: 'going', on: 'goal.paused', to: 'paused' },
  { of: 'pace', from: 'paused', on: 'goal.unpaused', to: 'going' },
  { of: 'pace', from: 'going', on: 'task.claimed', to: 'going' },

  { of: 'task', from: 'open', on: 'attempt.started tester', to: 'red', gate: 'budget, quota' },
  { of: 'task', from: 'red', on: 'attempt.ended tester', to: 'open' },
  { of: 'task', from: 'red', on: 'tests.frozen', to: 'frozen', gate: 'the gates on RED' },
  { of: 'task', from: 'frozen', on: 'attempt.ended tester', to: 'open' },
  { of: 'task', from: 'open', on: 'attempt.started builder', to: 'green', gate: 'budget, quota' },
  { of: 'task', from: 'green', on: 'attempt.ended builder', to: 'open' },
  { of: 'task', from: 'green', on: 'attempt.started lane', to: 'green', gate: 'budget, quota' },
  { of: 'task', from: 'green', on: 'attempt.ended lane', to: 'green' },
  { of: 'task', from: 'green', on: 'lanes.selected', to: 'green', gate: 'review, repeats' },
  { of: 'task', from: 'green', on: 'attempt.started reviewer', to: 'review', gate: 'the gates on GREEN' },
  { of: 'task', from: 'review', on: 'attempt.ended reviewer', to: 'green' },
  { of: 'task', from: 'green', on: 'task.landed', to: 'landed', gate: 'the gates on GREEN, review' },
  { of: 'task', from: 'landed', on: 'attempt.ended builder', to: 'landed' },
  { of: 'task', from: 'landed', on: 'task.reopened', to: 'open', gate: 'its commit is lost, or a sync replays it' },
  { of: 'task', from: 'open', on: 'tests.thawed', to: 'open' },
  { of: 'task', from: 'green', on: 'tests.thawed', to: 'green' },
  { of: 'task', from: 'open', on: 'task.broken', to: 'open' },
  { of: 'task', from: 'green', on: 'task.broken', to: 'green' },
  { of: 'task', from: 'open', on: 'task.claimed', to: 'open', gate: 'scope, budget, quota' },

  { of: 'lease', from: 'free', on: 'task.claimed', to: 'leased' },
  { of: 'lease', from: 'leased', on: 'lease.renewed', to: 'leased' },
  { of: 'lease', from: 'leased', on: 'lease.ended', to: 'free' },
];

/** Where each thing that has moved stands. */
export type Phases = Partial<Record<Transition['of'], string>>;

const ROWS = new Map<string, Transition[]>();
for (const row of TRANSITIONS) ROWS.set(row.on, [...(ROWS.get(row.on) ?? []), row]);
const STARTS: Phases = Object.fromEntries(TRANSITIONS.toReversed().map(({ of, from }) => [of, from]));

/** The rows that an event takes from where its goal and its task stand, or why it can't happen there. */
export function transitionsOn(on: string, ofGoal: Phases, ofTask: Phases = {}): Transition[] | string {
  const rows = ROWS.get(on);
  if (!rows) return [];
  const phaseOf = (of: Transition['of']) => ofTask[of] ?? ofGoal[of] ?? STARTS[of];
  const taken = rows.filter(({ of, from }) => phaseOf(of) === from);
  const stuck = rows.find(({ of }) => !taken.some((row) => row.of === of));
  return stuck ? `the ${stuck.of} is ${phaseOf(stuck.of)}, and the loop has no "${on}" from there` : taken;
}
