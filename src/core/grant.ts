import type { GrantMode, Pin, Signature } from './events.ts';
import { canonical, hashOf, sha256 } from './hash.ts';
import { charterOf, isStory, only, type PlanFiles } from './plan/paths.ts';
import { type Plan, parsePlan } from './plan/plan.ts';
import { briefOf, type Task } from './plan/task.ts';
import type { GoalState } from './state.ts';
import { Stop } from './stop.ts';

const pinned: unique symbol = Symbol('pinned');

/** A plan that has authority. Only `authorityOf` can make one. */
export type PinnedPlan = Plan & { readonly [pinned]: true; mode: GrantMode; hash: string };

/** What of it holds for every task. */
export type PinnedCharter = Pick<PinnedPlan, typeof pinned | 'goal' | 'mode' | 'config' | 'intake'>;

export const charterIn = ({ goal, mode, config, intake }: PinnedPlan): PinnedCharter => ({
  [pinned]: true,
  goal,
  mode,
  config,
  intake,
});

export type Authority =
  | { holds: true; plan: PinnedPlan }
  | { holds: false; why: 'never approved' | 'revoked' | 'does not hold'; reason: string; fix: string }
  | { holds: false; why: 'not yet gated'; reason: string; fix: string; charter: PlanFiles };

export type ReadObject = (hash: string) => string | undefined;

export function pinOf(text: PlanFiles): Pin {
  const files = Object.fromEntries([...text].map(([path, content]) => [path, sha256(content)]));
  return { hash: hashOf(files), files };
}

/** The text behind a pin, or what is wrong with it. */
export function openPin(pin: Pin, read: ReadObject): PlanFiles | string {
  if (hashOf(pin.files) !== pin.hash) return "the per-file hashes don't add up to the plan's hash";
  const files = new Map<string, string>();
  for (const [path, hash] of Object.entries(pin.files)) {
    const text = read(hash);
    if (text === undefined) return `the stored copy of ${path} (object ${hash}) is missing`;
    if (sha256(text) !== hash) return `the stored copy of ${path} (object ${hash}) no longer hashes to its name`;
    files.set(path, text);
  }
  return files;
}

/** `kind: auto` leaves it to the work whether a task is a feature or a chore. */
function withSettledKind(task: Task, { untested }: GoalState): Task {
  const settled = task.autoKind && untested.findLast((one) => one.task === task.id && one.brief === briefOf(task));
  return settled ? { ...task, kind: 'chore', whyUntested: settled.why } : task;
}

/** What is in force for a goal, or the exact reason why nothing is. `unvouched` is what is wrong with its signature. */
export function authorityOf(state: GoalState, read: ReadObject, unvouched?: string): Authority {
  const { goal, gated } = state;
  const decision = state.decisions.at(-1)?.event;
  const fix = `pawl approve ${goal}`;
  if (!decision) return { holds: false, why: 'never approved', reason: `${goal} was never approved.`, fix };
  if (decision.type === 'grant.revoked') {
    return { holds: false, why: 'revoked', reason: `The approval of ${goal} was revoked.`, fix };
  }
  const damaged = (cause: string): Authority => {
    return { holds: false, why: 'does not hold', reason: `The approval of ${goal} does not hold: ${cause}.`, fix };
  };

  if (unvouched) return damaged(unvouched);
  let files = openPin(decision.pin, read);
  if (typeof files === 'string') return damaged(files);
  if (decision.mode === 'autonomy') {
    const charter = charterOf(files);
    if (!gated) {
      const reason = `The stories of ${goal} are not yet gated: the planner's gate has not passed, so no story is pinned.`;
      return { holds: false, why: 'not yet gated', reason, fix: `pawl plan revise ${goal}`, charter };
    }
    const stories = openPin(gated, read);
    if (typeof stories === 'string') return damaged(stories);
    files = new Map([...charter, ...only(stories, isStory)]);
  }
  const plan = parsePlan(goal, files);
  if (plan instanceof Stop)
    return damaged(`its text is not a valid plan (${plan.problems[0]?.message ?? plan.message})`);
  const tasks = plan.tasks.map((task) => withSettledKind(task, state));
  return { holds: true, plan: { ...plan, tasks, [pinned]: true, mode: decision.mode, hash: pinOf(files).hash } };
}

/** What a person signs to make the grant that follows `previous`. It fits that one place in one ledger. */
export const grantText = (goal: string, mode: GrantMode, pin: Pin, previous: string | undefined): string =>
  canonical({ format: 'pawl grant 1', goal, mode, pin: pin.hash, previous: previous ?? null });

/** The goal's latest decision, if it is a grant, with the text that a signature on it covers. */
export function grantOf({
  goal,
  decisions,
}: GoalState): { by: string; text: string; signature?: Signature } | undefined {
  const event = decisions.at(-1)?.event;
  if (event?.type !== 'grant.made') return undefined;
  return {
    by: event.by,
    text: grantText(goal, event.mode, event.pin, decisions.at(-2)?.id),
    signature: event.signature,
  };
}

// 48 bits: short enough to type, and too many for an agent to search for another plan with the same code.
const codeFor = (goal: string, plan: string, previous: string | undefined): string =>
  hashOf([goal, plan, previous ?? null]).slice(0, 12);

export const approvalCode = (state: GoalState, files: PlanFiles): string =>
  codeFor(state.goal, pinOf(files).hash, state.decisions.at(-1)?.id);

/** Why `typed` approves nothing, if it doesn't. */
export function codeFault(state: GoalState, files: PlanFiles, typed: string): string | undefined {
  const code = typed.trim().toLowerCase();
  if (code === approvalCode(state, files)) return undefined;
  const { goal, decisions } = state;
  const current = pinOf(files).hash;
  const issued = decisions.findIndex((_, index) => codeFor(goal, current, decisions[index - 1]?.id) === code);
  if (issued < 0) return 'That code is for an older plan, or is mistyped: it does not fit the plan as it is now.';
  return decisions.slice(issued).some(({ event }) => event.type === 'grant.revoked')
    ? 'That code is from before the approval was revoked. A code works once.'
    : 'That code was already used, or is older than the last approval. A code works once.';
}
