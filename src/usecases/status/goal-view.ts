import { unprovenAmong } from '../../core/criterion-proof.ts';
import type { Task } from '../../core/plan/task.ts';
import type { Attempt, GoalState } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import type { Status } from '../../outputs/status.ts';
import { knownGoals, situationOf } from '../../project/authority.ts';
import { livingAttempts } from '../../project/liveness.ts';
import { planOnDisk } from '../../project/plan-files.ts';
import type { Project } from '../../project/project.ts';
import { count } from '../../prose/phrases.ts';
import { memoryOf } from '../lessons/memory.ts';
import { statusOf } from './status.ts';

const MOST_ATTEMPTS = 120;
const MOST_POINTS = 200;

export type Overview = Awaited<ReturnType<typeof overviewOf>>;

export async function overviewOf(project: Project) {
  const all = await Promise.all((await knownGoals(project)).map((goal) => statusOf(project, goal)));
  const memory = await memoryOf(project);
  const proposed = 'lessons' in memory ? memory.lessons.filter(({ status }) => status === 'proposed') : [];
  const lessons = proposed.map(({ id, occurrences }) => ({
    kind: 'lesson' as const,
    text: `The lesson ${id} is proposed, after ${count(occurrences.length, 'failure')}.`,
  }));
  return { needs: [...all.flatMap(({ needs }) => needs), ...lessons], goals: all.map(({ tasks: _, ...goal }) => goal) };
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
      id: attempt,
      task,
      role,
      number,
      lane,
      host,
      model,
      at,
      usd: exit?.usage?.usd,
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

/** A goal's status, with what it takes to draw its graph, its timeline and its spending. */
export async function goalView(project: Project, status: Status, allAttempts = false) {
  const { goal } = status;
  const { state, authority } = await situationOf(project, goal);
  const shown = authority.holds ? authority.plan : planOnDisk(project.root, goal);
  const plan = shown instanceof Stop ? undefined : shown;
  const attempts = [...state.attempts.values()];
  const earlierAttempts = allAttempts ? 0 : Math.max(0, attempts.length - MOST_ATTEMPTS);
  const byId = new Map(plan?.tasks.map((task) => [task.id, task]));
  const waves = plan?.waves ?? [];
  return {
    ...status,
    tasks: status.tasks.map(({ id, title, state: is, commit, criteria }) => ({
      id,
      title,
      state: is,
      commit,
      unproven: unprovenAmong(criteria),
      verdicts: criteria.map((one) => one.status),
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
