import { join } from 'node:path';
import { CONFIG_FILE, goalDir, intakeFile, isStory, storiesDir } from '../../core/plan/paths.ts';
import { invalid, parsePlan } from '../../core/plan/plan.ts';
import { pathsIn } from '../../core/prose/paths.ts';
import { Stop } from '../../core/stop.ts';
import { head, inert } from '../../core/text.ts';
import { isTestPath } from '../../gates/analysis/roles.ts';
import { flatten, itemsExcess } from '../../importers/flatten.ts';
import type { Item } from '../../importers/importer.ts';
import { IMPORTERS } from '../../importers/registry.ts';
import type { Import } from '../../outputs/plans.ts';
import { writeWhole } from '../../process/files.ts';
import { init } from '../../project/config-file.ts';
import { badGoalName, readPlanFiles } from '../../project/plan-files.ts';
import type { Project } from '../../project/project.ts';
import { grammarOf } from '../../syntax/registry.ts';

const ANY_FILE = '**';
const ANY_TEST = '**/*{test,Test,spec}*, **/{test,tests,spec,__tests__}/**';

/** Quoted, another tool's text can't be read as a heading or a field, and so admits nothing. */
const quoted = (text: string): string => text.trim().replace(/^/gm, '> ').replace(/ +$/gm, '');
const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

function taskOf({ id, title, text, after, priority }: Item): { lacks: string[]; markdown: string } {
  // A parent's paths are the whole's, and say little of this part.
  const paths = pathsIn(`${title}\n${text.replace(/^Part of: [\s\S]*/m, '')}`, () => false).map((path) =>
    path.includes('/') ? path : `**/${path}`,
  );
  const [tests, files] = [paths.filter(isTestPath), paths.filter((path) => !isTestPath(path))];
  const onlyTests = files.length === 0 && /^(\S+ ){0,3}tests?\b/i.test(title);
  const chore =
    onlyTests ||
    (files.length > 0 && tests.length === 0 && files.every((path) => /\.\w+$/.test(path) && !grammarOf(path)));
  const own = onlyTests ? tests : files;
  const fields = [
    `- files: ${own.join(', ') || (onlyTests ? ANY_TEST : ANY_FILE)}`,
    chore ? '- kind: chore' : `- tests: ${tests.join(', ') || ANY_TEST}`,
    after.length > 0 && `- after: ${after.join(', ')}`,
    priority !== undefined && `- priority: P${Math.max(0, Math.round(priority))}`,
  ];
  const prose = [oneLine(title).length > 200 && title, text].filter(Boolean).join('\n\n');
  return {
    lacks: [own.length === 0 && 'files', !chore && tests.length === 0 && 'tests'].filter((one) => one !== false),
    markdown: [`## ${id}: ${head(oneLine(title), 200)}\n${fields.filter(Boolean).join('\n')}`, prose && quoted(prose)]
      .filter(Boolean)
      .join('\n\n'),
  };
}

/** Makes a goal of another tool's task file. Whatever does not become a task is listed, and kept beside the plan. */
export async function importPlan(
  project: Project,
  goal: string,
  file: string,
  written: string,
  tag?: string,
): Promise<Import | Stop> {
  const disk = badGoalName(goal) ?? readPlanFiles(project.root, goal);
  if (disk instanceof Stop) return disk;
  if ([...disk.keys()].some(isStory)) return new Stop('input', `${goal} has a plan already.`, 'Choose another name.');
  const text = inert(written);
  const source = IMPORTERS.find(({ fits }) => fits(text))?.read(text, { tag });
  if (!source || !('items' in source)) return invalid(file, source ? [{ file, ...source }] : []);
  const excess = itemsExcess(source.items);
  if (excess) return invalid(file, [{ file, message: excess, fix: 'Split it into smaller files.' }]);
  const notes = [...source.notes];
  const { open, closed } = flatten(
    source.items.map((item) => ({ ...item, title: inert(item.title), text: inert(item.text) })),
    notes,
  );
  if (open.length === 0)
    return new Stop(
      'input',
      `Nothing in ${file} is left to do.`,
      `To see whether the code bears that out: pawl drift --from ${file}`,
    );

  const tasks = open.map(taskOf);
  const title = oneLine(inert(source.title ?? '')) || `The tasks of ${file.replace(/.*\//, '')}`;
  const files = new Map([
    [
      intakeFile(goal),
      disk.get(intakeFile(goal)) ??
        `${[`# ${title}`, source.text && quoted(inert(source.text))].filter(Boolean).join('\n\n')}\n`,
    ],
    [
      `${storiesDir(goal)}/imported.md`,
      `${[`# Imported from ${source.format}`, ...tasks.map(({ markdown }) => markdown)].join('\n\n')}\n`,
    ],
  ]);
  const plan = parsePlan(goal, new Map([...files, [CONFIG_FILE, 'test: any']]));
  if (plan instanceof Stop)
    return invalid(
      file,
      plan.problems.map(({ message, fix }) => ({ file, message, fix })),
    );
  const left = closed.map(({ id, title: name, closed: status, text: more }) =>
    `## ${id}: ${oneLine(name)} (${status})\n\n${more && quoted(more)}`.trim(),
  );
  if (left.length > 0)
    files.set(
      `${goalDir(goal)}/not-imported.md`,
      `${['# Finished or set aside in the source', ...left].join('\n\n')}\n`,
    );
  for (const [path, content] of files) if (content !== disk.get(path)) writeWhole(join(project.root, path), content);
  const configured = await init(project, undefined);

  return {
    ...{ goal, format: source.format },
    tasks: plan.tasks.map(({ id, title: name, after }) => ({ id, title: name, after })),
    closed: closed.map(({ id, title: name, closed: status = '' }) => ({ id, title: name, status })),
    missing: open.flatMap(({ id }, at) => (tasks[at]?.lacks.length ? { task: id, lacks: tasks[at].lacks } : [])),
    notes: [...new Set(notes), ...(configured instanceof Stop ? [`${configured.message} ${configured.fix}`] : [])],
  };
}
