import { unprovenAmong } from '../../core/criterion-proof.ts';
import type { Task } from '../../core/plan/story.ts';
import type { Attempt, GoalState } from '../../core/state.ts';
import type { Widening } from '../../core/widening.ts';
import { describeWidening } from '../../core/widening.ts';
import type { Status } from '../../outputs/status.ts';
import { knownGoals, situationOf } from '../../project/authority.ts';
import type { Project } from '../../project/project.ts';
import { memoryOf } from '../lessons/memory.ts';
import { statusOf } from './status.ts';

const MOST_ATTEMPTS = 120;
const MOST_POINTS = 200;
const MOST_NEEDS = 8;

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
  kind: 'approval' | 'answer' | 'look' | 'lesson';
  text: string;
  /** What a button can allow the task. */
  offer?: Offer;
}

function needsOf({ goal, state, reason, tasks, changed, monitors, route, proposal }: Status): Need[] {
  const stuck = tasks
    .filter(({ fix }) => fix)
    .map(
      ({ id, reason: why = '', fix, widening }): Need => ({
        offer: offerOf(widening),
        goal,
        task: id,
        kind: fix?.includes('pawl say') ? 'answer' : 'look',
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
  const own: Need[] = approval
    ? [{ goal, kind: 'approval', text: approval }]
    : route === 'ask' && stuck.length === 0
      ? [{ goal, kind: 'look', text: reason }]
      : [];
  return [...own, ...stuck, ...failing].slice(0, MOST_NEEDS);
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

export const attemptRow = ({
  start: { attempt, task, role, number, lane, host, model },
  at,
  endedAt,
  exit,
  end,
}: Attempt) => ({
  ...{ id: attempt, task, role, number, lane, host, model, at, endedAt, usd: exit?.usage?.usd },
  outcome: end?.outcome ?? 'running',
});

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

export async function goalView(project: Project, goal: string) {
  const status = await statusOf(project, goal);
  const { state, authority } = await situationOf(project, goal);
  const plan = authority.holds ? authority.plan : undefined;
  const byId = new Map(plan?.tasks.map((task) => [task.id, task]));
  const waves = plan?.waves ?? [status.tasks.map(({ id }) => id)].filter(({ length }) => length > 0);
  return {
    ...summaryOf(status),
    needs: needsOf(status),
    tasks: status.tasks.map(({ id, title, state: is, commit, criteria }) => ({
      id,
      title,
      state: is,
      commit,
      unproven: unprovenAmong(criteria),
      after: byId.get(id)?.after ?? [],
    })),
    waves,
    critical: plan ? criticalPath(waves, byId, (id) => state.tasks.get(id)?.landed !== undefined) : [],
    timeline: [...state.attempts.values()].slice(-MOST_ATTEMPTS).map(attemptRow),
    spend: spendOf(state),
    now: project.clock.now(),
  };
}
