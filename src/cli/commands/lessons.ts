import { classify as classified } from '../../core/families.ts';
import { parseLessons } from '../../core/plan/lessons.ts';
import { LESSONS_FILE } from '../../core/plan/paths.ts';
import { Stop } from '../../core/stop.ts';
import { head } from '../../core/text.ts';
import type { KnownLesson, Memory } from '../../outputs/lessons.ts';
import { withProject } from '../../project/open.ts';
import { personAtTerminal } from '../../project/person.ts';
import { readLessons } from '../../project/plan-files.ts';
import type { Project } from '../../project/project.ts';
import { pathsIn } from '../../prose/paths.ts';
import { count, some } from '../../prose/phrases.ts';
import { fitting } from '../../session/lessons/fit.ts';
import { relabel as ask, decideLesson } from '../../usecases/lessons/decide.ts';
import { memoryOf } from '../../usecases/lessons/memory.ts';
import { type CliContext, EXIT, type Reply } from '../context.ts';
import { readText } from '../input.ts';
import { bold, columns, dim, green, indent, lines, paragraphs } from '../render/style.ts';
import { watching } from '../watch.ts';

function renderLesson(lesson: KnownLesson): string {
  const {
    id,
    status,
    advice,
    files,
    words,
    occurrences,
    before,
    after,
    attemptsBefore = 0,
    attemptsAfter = 0,
  } = lesson;
  const history =
    status === 'proposed'
      ? `Met by: ${some(occurrences.map(({ goal, attempt, task }) => `${goal}/${attempt ?? task}`))}`
      : `Before it: ${before} in ${count(attemptsBefore, 'attempt')}. Since: ${after} in ${count(attemptsAfter, 'attempt')}.`;
  const next = status === 'proposed' && `To put it in force:  pawl lessons promote ${id}`;
  return lines(
    `${bold(id)} (${status})`,
    indent(
      lines(
        advice.replace(/\n+/g, '\n'),
        dim(`Fits: ${[...files, ...words].join(', ') || 'every task'}`),
        dim(history),
        next,
      ),
    ),
  );
}

function render({ lessons, failures }: Memory): string {
  const rows = failures.slice(0, 20).map(({ family, count: times, tasks, sample, advisory }) => {
    const advice = advisory && dim(`(a decider with accuracy ${advisory.accuracy.toFixed(2)} says ${advisory.label})`);
    return [family, `×${times}`, count(tasks, 'task'), [head(sample, 70), advice].filter(Boolean).join(' ')];
  });
  return (
    paragraphs(...lessons.map(renderLesson), rows.length > 0 && lines(bold('Failures'), indent(columns(rows)))) ||
    'Nothing has failed yet, and there is no lesson.'
  );
}

export const list = (context: CliContext): Reply<'lessons'> =>
  withProject(context, async (project) => {
    const json = await memoryOf(project);
    return json instanceof Stop ? json : { json, text: render(json) };
  });

const personFor = (project: Project, command: string) =>
  personAtTerminal(project, process.stdin.isTTY === true, `pawl lessons ${command}`, 'changed');

export const decide = (
  context: CliContext,
  id: string,
  promote: boolean,
  { advice }: { advice?: string },
): Reply<'lessons-promote'> =>
  withProject(context, async (project) => {
    const person = personFor(project, `${promote ? 'promote' : 'retire'} ${id}`);
    const json = person instanceof Stop ? person : await decideLesson(project, person, id, promote, advice);
    if (json instanceof Stop) return json;
    return {
      json,
      text: `${green('✓')} ${json.id} is ${json.status}. Commit ${LESSONS_FILE} to share that. A goal takes it up at its next approval.`,
    };
  });

export const relabel = (
  context: CliContext,
  { decider: command, timeout }: { decider: string; timeout: number },
): Reply<'lessons-relabel'> =>
  withProject(context, async (project) => {
    const person = personFor(project, 'relabel --decider <command>');
    const json =
      person instanceof Stop
        ? person
        : await watching(context, ({ signal }) =>
            ask(project, person, { command, cwd: context.dir, env: context.env, timeoutMs: timeout, signal }),
          );
    if (json instanceof Stop) return json;
    const { labels, accuracy, instrumentFailures } = json;
    const summary = `That is advice, from a decider whose accuracy was ${accuracy.toFixed(2)}. No family or count has changed.`;
    const text = lines(
      columns(labels.map(({ failure, label }) => [failure, label ?? '(abstained)'])),
      instrumentFailures > 0 && `It failed on ${instrumentFailures}.`,
      labels.length + instrumentFailures > 0 ? summary : 'No failure is unknown.',
    );
    return { exit: labels.length === 0 && instrumentFailures > 0 ? EXIT.broken : 0, json, text };
  });

export async function classify(context: CliContext): Reply<'lessons-classify'> {
  const text = await readText(context, '-', 16);
  const json = text instanceof Stop ? text : classified(text);
  return json instanceof Stop ? json : { json, text: json.family };
}

export const find = (context: CliContext): Reply<'lessons-find'> =>
  withProject(context, async ({ root }) => {
    const [prose, kept] = [await readText(context, '-', 1), readLessons(root)];
    if (prose instanceof Stop) return prose;
    if (kept instanceof Stop) return kept;
    const ids = fitting(parseLessons(kept), { title: '', prose, files: pathsIn(prose, () => false) }).map(
      ({ id }) => id,
    );
    return { json: { results: ids }, text: lines(...ids) };
  });
