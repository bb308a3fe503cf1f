import { join } from 'node:path';
import { asAdvice, lessonText, parseLessons } from '../../core/plan/lessons.ts';
import { LESSONS_FILE } from '../../core/plan/paths.ts';
import { Stop } from '../../core/stop.ts';
import { inert, suggest } from '../../core/text.ts';
import { isoOf } from '../../core/time.ts';
import { labelOf } from '../../eval/decider.ts';
import { consult, type Instrument, identityOf } from '../../eval/instrument.ts';
import type { KnownLesson, Relabelled } from '../../outputs/lessons.ts';
import { writeWhole } from '../../process/files.ts';
import type { Person } from '../../project/person.ts';
import { readLessons } from '../../project/plan-files.ts';
import type { Project } from '../../project/project.ts';
import { memoryOf, NO_GOAL } from './memory.ts';

/** Puts a lesson in force, or ends it. Only its own part of the file changes. `advice` replaces what it says, if it still says `replacing`. */
export async function decideLesson(
  project: Project,
  _: Person,
  named: string,
  promote: boolean,
  advice?: string,
  replacing?: string,
): Promise<KnownLesson | Stop> {
  const [memory, text] = [await memoryOf(project), readLessons(project.root)];
  if (memory instanceof Stop) return memory;
  if (text instanceof Stop) return text;
  const choices = memory.lessons.filter(({ status }) => promote || status !== 'proposed');
  const [lesson, another] = choices.filter(
    ({ id }) =>
      id === named || (!choices.some((one) => one.id === named) && (id.startsWith(named) || id.endsWith(`-${named}`))),
  );
  if (!lesson || another)
    return new Stop(
      'input',
      `"${named}" names no one lesson that can be ${promote ? 'promoted' : 'retired'}.`,
      choices.length > 0
        ? suggest(
            named,
            choices.map(({ id }) => id),
          )
        : 'See: pawl lessons',
    );

  if (advice !== undefined && replacing !== undefined && replacing !== lesson.advice)
    return new Stop(
      'refused',
      `${lesson.id} has changed in ${LESSONS_FILE} since you began to edit it.`,
      'Discard your edit, and make it again.',
    );
  if (promote && inert(advice ?? lesson.advice).trim() === '')
    return new Stop(
      'input',
      `${lesson.id} has no advice, so there is nothing to promote.`,
      'Write what an agent should do differently.',
    );

  const now = isoOf(project.clock.now());
  const anew = promote && lesson.status !== 'promoted';
  const decided = {
    ...lesson,
    advice: advice === undefined ? lesson.advice : asAdvice(inert(advice)),
    promoted: anew ? now : lesson.promoted,
    retired: promote ? undefined : (lesson.retired ?? now),
  };
  const lines = (text.trimEnd() || '# Lessons').split('\n');
  const [first = lines.length + 2, last = 0] = parseLessons(text).find(({ id }) => id === lesson.id)?.span ?? [];
  const parts = [lines.slice(0, first - 1), [lessonText(decided)], last > 0 ? lines.slice(last) : []].map((part) =>
    part.join('\n').trim(),
  );
  writeWhole(join(project.root, LESSONS_FILE), `${parts.filter(Boolean).join('\n\n')}\n`);
  if (anew || !promote)
    await project.ledger.append(NO_GOAL, {
      type: promote ? 'lesson.promoted' : 'lesson.retired',
      goal: NO_GOAL,
      lesson: lesson.id,
    });
  return { ...decided, status: promote ? 'promoted' : 'retired' };
}

/** Asks a measured decider about each unknown failure. Its answers are advice, and change no family or count. */
export async function relabel(project: Project, _: Person, decider: Instrument): Promise<Relabelled | Stop> {
  const memory = await memoryOf(project);
  if (memory instanceof Stop) return memory;
  const identity = identityOf(decider);
  const measured = (await project.ledger.entries())
    .map(({ event }) => event)
    .findLast((event) => event.type === 'decider.measured' && event.identity === identity);
  if (measured?.type !== 'decider.measured') {
    return new Stop(
      'refused',
      'That decider, as it is now, has never been measured, so nothing was relabelled.',
      `Measure it first: pawl eval decider <cases> -- ${decider.command}`,
    );
  }
  const { accuracy } = measured;
  const result: Relabelled = { accuracy, labels: [], instrumentFailures: 0 };
  for (const { id: failure, sample } of memory.failures.filter(({ family }) => family === 'unknown')) {
    const answer = await consult(decider, sample, labelOf);
    if ('failure' in answer) result.instrumentFailures++;
    else result.labels.push({ failure, label: answer.value });
    if ('value' in answer && answer.value !== null)
      await project.ledger.append(NO_GOAL, {
        type: 'failure.relabelled',
        goal: NO_GOAL,
        failure,
        label: answer.value,
        decider: decider.command,
        accuracy,
      });
  }
  return result;
}
