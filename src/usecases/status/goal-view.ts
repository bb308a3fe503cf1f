import { unprovenAmong } from '../../core/criterion-proof.ts';
import type { Task } from '../../core/plan/story.ts';
import type { Attempt, GoalState } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import type { Widening } from '../../core/widening.ts';
import { describeWidening } from '../../core/widening.ts';
import type { Status } from '../../outputs/status.ts';
import { knownGoals, situationOf } from '../../project/authority.ts';
import { livingAttempts } from '../../project/liveness.ts';
import type { Project } from '../../project/project.ts';
import { memoryOf } from '../lessons/memory.ts';
import { planOnDisk, statusOf } from './status.ts';

const MOST_ATTEMPTS = 120;
const MOST_POINTS = 200;

/** What a stopped task can be allowed, and that in words. */
export interface Offer {
  widening: Widening;
  words: string;
}

export const offerOf = (widening: Widening | undefined): Offer | undefined =>
  widening && { widening, words: describeWidening(widening) };

export interface Need {
  goal?: string;
  task?: string;
  kind: 'approval' | 'answer' | 'confirm' | 'look' | 'lesson';
  text: string;
  /** The command that moves things on, where no button does. */
  fix?: string;
  /** What a button can allow the task. */
  offer?: Offer;
}

const kindOfNeed = (fix = ''): Need['kind'] =>
  fix.includes('pawl say') ? 'answer' : fix.includes('pawl confirm') ? 'confirm' : 'look';

const AWAITS_PLANNER =
  'You have approved it with autonomy. No task can start until the planner has gone over the plan.';

function needsOf(status: Status): Need[] {
  const { goal, state, reason, tasks, changed, monitors, route, proposal, grant, cutOff, problems } = status;
  const stuck = tasks
    .filter(({ fix }) => fix)
    .map(
      ({ id, reason: why = '', fix, widening }): Need => ({
        offer: offerOf(widening),
        goal,
        task: id,
        kind: kindOfNeed(fix),
        text: why,
      }),
    );
  const failing = monitors
    .filter((monitor) => monitor.state === 'failing')
    .map(({ id, reason: why = '' }): Need => ({ goal, task: id, kind: 'look', text: why }));
  const approval =
    state === 'unapproved'
      ? reason
      : changed.length > 0 &&
        (state !== 'done' || proposal) &&
        `The plan has changed since its approval: ${changed.join(', ')}`;
  const own = (): Need[] => {
    if (grant === 'not yet gated') return [{ goal, kind: 'look', text: AWAITS_PLANNER, fix: status.fix }];
    if (problems) return [{ goal, kind: 'approval', text: 'Its plan has an error, and cannot be approved as it is.' }];
    const look: Need[] =
      (route === 'ask' && stuck.length === 0 && !approval) || (cutOff && state === 'ready')
        ? [{ goal, kind: 'look', text: reason, fix: status.fix }]
        : [];
    return approval ? [{ goal, kind: 'approval', text: approval }, ...look] : look;
  };
  return [...own(), ...stuck, ...failing];
}

function summaryOf(status: Status) {
  const { tasks, ...rest } = status;
  return {
    ...rest,
    landed: tasks.filter(({ state }) => state === 'landed').length,
    total: tasks.length - status.monitors.length,
  };
}

export type Overview = Awaited<ReturnType<typeof overviewOf>>;

export async function overviewOf(project: Project) {
  const all = await Promise.all((await knownGoals(project)).map((goal) => statusOf(project, goal)));
  const memory = await memoryOf(project);
  const proposed = 'lessons' in memory ? memory.lessons.filter(({ status }) => status === 'proposed') : [];
  const lessons = proposed.map(
    ({ id, occurrences }): Need => ({
      kind: 'lesson',
      text: `${id} is proposed, after ${occurrences.length} failures.`,
    }),
  );
  return { needs: [...all.flatMap(needsOf), ...lessons], goals: all.map(summaryOf) };
}

/** The longest chain of tasks that have yet to land, or of all once they have. `waves` is an order in which each follows its own. */
function criticalPath(
  waves: readonly string[][],
  byId: ReadonlyMap<string, Task>,
  landed: (id: string) => boolean,
): string[] {
  const over = waves.flat().every((id) => landed(id) || byId.get(id)?.kind === 'monitor');
  const best = new Map<string, { length: number; from?: string }>();
  const longest = (ids: readonly string[]) =>
    ids.reduce<string | undefined>(
      (top, id) => ((best.get(id)?.length ?? 0) > (best.get(top ?? '')?.length ?? 0) ? id : top),
      undefined,
    );
  for (const id of waves.flat().filter((one) => byId.get(one)?.kind !== 'monitor' && (over || !landed(one)))) {
    const from = longest(byId.get(id)?.after ?? []);
    best.set(id, { length: (best.get(from ?? '')?.length ?? 0) + 1, from });
  }
  const path: string[] = [];
  for (let id = longest([...best.keys()]); id !== undefined; id = best.get(id)?.from) path.push(id);
  return path.reverse();
}

/** Makes the rows of a goal's attempts. One that is open with no process behind it was cut off, at its last sign of life. */
export async function attemptRows(project: Project, state: GoalState) {
  const living = new Set((await livingAttempts(project, state)).map(({ start }) => start.attempt));
  return ({ start: { attempt, task, role, number, lane, host, model }, at, endedAt, exit, end }: Attempt) => {
    const isCutOff = !end && !living.has(attempt);
    return {
      ...{ id: attempt, task, role, number, lane, host, model, at, usd: exit?.usage?.usd },
      endedAt: isCutOff ? at + (exit?.ms ?? 0) : endedAt,
      outcome: end?.outcome ?? (isCutOff ? 'cut off' : 'running'),
    };
  };
}

/** Cost, or tokens where no host reports one, as it has added up. */
function spendOf({ attempts }: GoalState): { unit: 'usd' | 'tokens'; points: [at: number, total: number][] } {
  const paid = [...attempts.values()]
    .flatMap(({ at, exit }) => (exit?.usage ? { at: at + exit.ms, ...exit.usage } : []))
    .sort((a, b) => a.at - b.at);
  const unit = paid.some(({ usd }) => usd > 0) ? 'usd' : 'tokens';
  let total = 0;
  const points = paid.map(({ at, usd, inputTokens, outputTokens }): [number, number] => {
    total += unit === 'usd' ? usd : inputTokens + outputTokens;
    return [at, total];
  });
  return {
    unit,
    points: points.filter((_, at) => (points.length - 1 - at) % Math.ceil(points.length / MOST_POINTS) === 0),
  };
}

export type GoalView = Awaited<ReturnType<typeof goalView>>;

export async function goalView(project: Project, goal: string, allAttempts = false) {
  const status = await statusOf(project, goal);
  const { state, authority } = await situationOf(project, goal);
  const shown = authority.holds ? authority.plan : planOnDisk(project, goal);
  const plan = shown instanceof Stop ? undefined : shown;
  const attempts = [...state.attempts.values()];
  const earlierAttempts = allAttempts ? 0 : Math.max(0, attempts.length - MOST_ATTEMPTS);
  const byId = new Map(plan?.tasks.map((task) => [task.id, task]));
  const waves = plan?.waves ?? [];
  return {
    ...summaryOf(status),
    needs: needsOf(status),
    tasks: status.tasks.map(({ id, title, state: is, commit, criteria }) => ({
      id,
      title,
      state: is,
      commit,
      unproven: unprovenAmong(criteria),
      criteria: criteria.length,
      after: byId.get(id)?.after ?? [],
    })),
    waves,
    critical: plan ? criticalPath(waves, byId, (id) => state.tasks.get(id)?.landed !== undefined) : [],
    timeline: attempts.slice(earlierAttempts).map(await attemptRows(project, state)),
    earlierAttempts,
    spend: spendOf(state),
    now: project.clock.now(),
  };
}
