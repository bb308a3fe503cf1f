import type { Entry } from '../../core/events.ts';
import { FAMILIES } from '../../core/families.ts';
import { type Lesson, parseLessons } from '../../core/plan/lessons.ts';
import type { Task } from '../../core/plan/task.ts';
import { Stop } from '../../core/stop.ts';
import { head } from '../../core/text.ts';
import type { KnownLesson, Memory } from '../../outputs/lessons.ts';
import { situationOf } from '../../project/authority.ts';
import { readConfig, readLessons } from '../../project/plan-files.ts';
import type { Project } from '../../project/project.ts';
import { idOf, type Occurrence, occurrencesIn } from '../../session/lessons/failures.ts';
import { commonTo } from '../../session/lessons/fit.ts';

/** Events about lessons and deciders belong to no goal. No goal can have this name. */
export const NO_GOAL = '.lessons';

const tasksIn = (all: readonly Occurrence[]): number =>
  new Set(all.flatMap(({ goal, task }) => (task === null ? [] : `${goal} ${task}`))).size;
const placesOf = (all: readonly Occurrence[]): KnownLesson['occurrences'] =>
  all.map(({ seq, goal, task, attempt }) => ({ seq, goal, task, attempt }));

async function proposal(
  project: Project,
  all: readonly Occurrence[],
  { family, sample, fix }: Occurrence,
  id: string,
): Promise<KnownLesson> {
  const tasks: Task[] = [];
  for (const { goal, task } of all) {
    const { authority } = await situationOf(project, goal);
    if (authority.holds) tasks.push(...authority.plan.tasks.filter(({ id }) => id === task));
  }
  // The sample is an agent's or a tool's text. It stays one quoted line, and a person reads it before it has any force.
  const advice = `${FAMILIES[family]?.advice ?? fix ?? 'Find the cause before you hand in.'}\n\n> ${sample}`;
  return {
    id,
    status: 'proposed',
    title: `Work like this has been refused for: ${head(family, 40)}`,
    advice,
    ...commonTo([...new Set(tasks)]),
    occurrences: placesOf(all),
  };
}

function kept({ span: _, ...lesson }: Lesson, all: readonly Occurrence[], entries: readonly Entry[]): KnownLesson {
  // A teammate's promotion is in their ledger, and not in this one.
  const own = entries.findLast(({ event }) => event.type === 'lesson.promoted' && event.lesson === lesson.id);
  const since = own?.seq ?? entries.find(({ at }) => at >= (lesson.promoted ?? ''))?.seq ?? Infinity;
  const attempts = entries.filter(({ event }) => event.type === 'attempt.started' && event.role !== 'reviewer');
  const split = (some: readonly { seq: number }[]) => [
    some.filter(({ seq }) => seq < since).length,
    some.filter(({ seq }) => seq >= since).length,
  ];
  const [[before, after] = [], [attemptsBefore, attemptsAfter] = []] = [split(all), split(attempts)];
  return {
    ...lesson,
    status: lesson.retired ? 'retired' : 'promoted',
    occurrences: placesOf(all),
    before,
    after,
    attemptsBefore,
    attemptsAfter,
  };
}

/** What has failed, how often, and the lessons that are kept or could be. It is derived, and changes nothing. */
export async function memoryOf(project: Project): Promise<Memory | Stop> {
  const text = readLessons(project.root);
  if (text instanceof Stop) return text;
  const config = readConfig(project.root);
  const { times, tasks } = config instanceof Stop ? { times: 3, tasks: 2 } : config.lessons;
  const entries = await project.ledger.entries();
  const groups = new Map<string, Occurrence[]>();
  for (const one of occurrencesIn(entries))
    groups
      .set(idOf(one), groups.get(idOf(one)) ?? [])
      .get(idOf(one))
      ?.push(one);
  const advisories = new Map(
    entries.flatMap(({ event }) =>
      event.type === 'failure.relabelled'
        ? [[event.failure, { label: event.label, decider: event.decider, accuracy: event.accuracy }] as const]
        : [],
    ),
  );

  const lessons = parseLessons(text).map((lesson) => kept(lesson, groups.get(lesson.id) ?? [], entries));
  const failures: Memory['failures'] = [];
  for (const [id, all] of [...groups].sort((a, b) => b[1].length - a[1].length)) {
    const last = all.at(-1);
    if (!last) continue;
    failures.push({
      id,
      family: last.family,
      fingerprint: last.fingerprint,
      sample: last.sample,
      count: all.length,
      tasks: tasksIn(all),
      advisory: advisories.get(id),
    });
    if (all.length >= times && tasksIn(all) >= tasks && !lessons.some((lesson) => lesson.id === id))
      lessons.push(await proposal(project, all, last, id));
  }
  return { lessons, failures };
}
