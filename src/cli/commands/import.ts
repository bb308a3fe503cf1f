import { resolve } from 'node:path';
import { Stop } from '../../core/stop.ts';
import { head } from '../../core/text.ts';
import { taskFileAt } from '../../importers/task-file.ts';
import type { Import } from '../../outputs/plans.ts';
import { withProject } from '../../project/open.ts';
import { count } from '../../prose/phrases.ts';
import { type ImportOptions, importPlan } from '../../usecases/setup/import.ts';
import type { CliContext, Reply } from '../context.ts';
import { readText } from '../input.ts';
import { bold, columns, green, indent, lines, paragraphs } from '../render/style.ts';

function render({ goal, format, tasks, closed, missing, notes }: Import): string {
  const group = (title: string, body: string) => body && lines(bold(title), indent(body));
  return paragraphs(
    `${green('✓')} ${goal} has ${count(tasks.length, 'task')} from ${format}.`,
    group('Tasks', columns(tasks.map(({ id, kind, title }) => [id, kind, head(title, 80)]))),
    group(
      'Not imported, and kept in not-imported.md',
      columns(closed.map(({ id, status, title }) => [id, status, head(title, 80)])),
    ),
    group(
      'These name no files or no tests, so for now they may write any',
      columns(missing.map(({ task, lacks }) => [task, lacks.join(', ')])),
    ),
    group('Notes', lines(...notes)),
    lines(
      missing.length > 0 &&
        `To have the planner narrow them before you approve:  pawl plan revise ${goal} "name each task's files and tests"`,
      `To see and approve it:  pawl approve ${goal}`,
    ),
  );
}

export async function importFile(
  context: CliContext,
  goal: string,
  path: string,
  flags: Pick<ImportOptions, 'tag' | 'tick'>,
): Reply<'plan-import'> {
  const file = taskFileAt(context.dir, path);
  const text = await readText(context, file, 16);
  if (text instanceof Stop) return text;
  return withProject(context, async (project) => {
    const whole = file === '-' ? undefined : resolve(context.dir, file);
    const json = await importPlan(project, goal, { ...flags, file, path: whole, text });
    return json instanceof Stop ? json : { json, text: render(json) };
  });
}
