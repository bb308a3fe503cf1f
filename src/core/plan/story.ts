import { tidyPattern } from '../../patterns/globs.ts';
import { type Section, sectionsOf } from '../../prose/sections.ts';
import { ALLOWABLE } from '../finding.ts';
import { markdownExcess, patternExcess } from '../size-limits.ts';
import type { Problem } from '../stop.ts';
import { suggest } from '../text.ts';
import { DURATION_FORM, millisecondsIn } from './duration.ts';
import { FIELD_NAMES, type Field, splitFields } from './fields.ts';
import { bareCommand, packageNames, splitList } from './lists.ts';
import { isName } from './paths.ts';
import { PRIORITIES, TASK_KINDS, type Task } from './task.ts';

export interface Story {
  tasks: Task[];
  problems: Problem[];
  warnings: Problem[];
}

type Report = (line: number, message: string, fix: string) => void;

function readFields(fields: readonly Field[], report: Report) {
  const byName = new Map<string, { value: string; line: number }[]>();
  for (const { name, values, line } of fields)
    byName.set(name, [...(byName.get(name) ?? []), ...values.map((value) => ({ value, line }))]);
  const written = (name: string) => byName.get(name) ?? [];
  const items = (name: string) =>
    byName.get(name)?.flatMap(({ value, line }) => splitList(value).map((item) => ({ item, line }))) ?? [];
  const paths = (name: string) =>
    items(name).flatMap(({ item, line }) => {
      const [tidy, excess] = [tidyPattern(item), patternExcess(item)];
      if (excess) report(line, excess, 'Write a plainer pattern.');
      if (tidy === null)
        report(line, `"${item}" is outside the repository.`, "Write paths from the repository's root.");
      return (excess ? undefined : tidy) ?? [];
    });
  const among = <Value extends string>(name: string, known: readonly Value[]) =>
    items(name).flatMap(({ item, line }) => {
      const value = known.find((candidate) => candidate.toLowerCase() === item.toLowerCase());
      if (value === undefined) report(line, `${name} can't be "${item}".`, suggest(item, known));
      return value === undefined ? [] : [value];
    });

  for (const { name, line } of fields.filter(({ name }) => !FIELD_NAMES.includes(name))) {
    report(line, `"${name}" is not a field of a task.`, suggest(name, FIELD_NAMES));
  }
  const [kind = 'feature'] = among('kind', [...TASK_KINDS, 'auto'] as const);
  return {
    lines: Object.fromEntries(fields.map(({ name, line }) => [name, line])),
    ...(kind === 'auto' ? ({ kind: 'feature', autoKind: true } as const) : { kind }),
    priority: among('priority', PRIORITIES)[0] ?? 'P2',
    files: paths('files'),
    tests: paths('tests'),
    after: items('after').flatMap(({ item }) => item.split(/\s+(?:and\s+)?/)),
    packages: written('packages').flatMap(({ value }) => packageNames(value)),
    checks: written('check').map(({ value }) => bareCommand(value)),
    artifacts: paths('artifacts'),
    allow: among('allow', ALLOWABLE),
    lanes: [...new Set(items('lanes').flatMap(({ item }) => item.toLowerCase().split(/\s+(?:and\s+)?/)))],
    repeat: items('repeat').map(({ item, line }) =>
      /^([1-9]\d?|100)$/.test(item)
        ? Number(item)
        : void report(line, `repeat can't be "${item}".`, 'Write a number of runs, from 1 to 100.'),
    )[0],
    attemptBudget: items('attempt-budget').map(({ item, line }) =>
      /^[1-9]\d{0,3}$/.test(item)
        ? Number(item)
        : void report(line, `attempt-budget can't be "${item}".`, 'Write a number of attempts, from 1 to 9999.'),
    )[0],
    every: items('every').map(
      ({ item, line }) => millisecondsIn(item) ?? void report(line, `"${item}" is not a duration.`, DURATION_FORM),
    )[0],
    repo: items('repo')
      .map(({ item }) => item.replace(/(?<=.)\/+$/, ''))
      .find((path) => path !== '.'),
    readOnly: paths('read-only'),
    tickIn: written('tick-in').map(({ value, line }) => {
      const [, path = '', item = ''] = /^(.+)#([0-9a-f]{8})$/.exec(value.trim()) ?? [];
      const file = tidyPattern(path);
      if (file && !/^\.(pawl|git)\//i.test(file)) return { file, item };
      return void report(
        line,
        `"${value}" is not an item of a task file.`,
        'Leave it as `plan import --tick` wrote it.',
      );
    })[0],
    redTests: items('red-tests').map(({ item, line }) =>
      /^[0-9a-f]{64}$/.test(item)
        ? item
        : void report(line, `"${item}" is not the hash of stored tests.`, 'Leave it as `drift --prove` wrote it.'),
    )[0],
    hashes: Object.fromEntries(
      items('hashes').map(({ item, line }) => {
        const [, path = '', hash = ''] = /^(.+)=([0-9a-f]{7,64}|none)$/.exec(item) ?? [];
        if (!path) report(line, `"${item}" is not a file's hash.`, 'Write <path>=<git blob hash>, or <path>=none.');
        return [path, hash];
      }),
    ),
  };
}

const asText = ({ depth, heading, body }: Section): string =>
  [depth > 0 ? `${'#'.repeat(depth)} ${heading}` : '', ...body.map(({ text }) => text.trimEnd())].join('\n').trim();

export function parseStory(file: string, text: string): Story {
  const story: Story = { tasks: [], problems: [], warnings: [] };
  const report: Report = (line, message, fix) => story.problems.push({ file, line, message, fix });
  const excess = markdownExcess(text);
  if (excess) return { ...story, problems: [{ file, ...excess }] };
  const context: string[] = [];
  const packages: string[] = [];
  let open: { task: Task; depth: number } | undefined;

  const sections = sectionsOf(text);
  const hasTaskHeadings = sections.some(({ depth }) => depth === 2);

  for (const section of sections) {
    const { fields, prose, strays } = splitFields(section.body);
    const [, id, title = ''] = /^[`*]*([^\s:：`*]+)[`*]*\s*(?:[:：]\**\s*(.*))?$/.exec(section.heading) ?? [];
    const writes = fields.some(({ name }) => name === 'files' || name === 'tests' || name === 'every');
    // Notes under the story's title may have an item such as "Tests: follow those of…".
    const isNotes =
      section.depth < 2 &&
      (id === undefined || fields.every(({ name }) => name === 'tests')) &&
      fields[0]?.line !== section.body.find(({ text }) => text.trim())?.number;
    const isTask = section.depth === 2 ? fields.length > 0 || title !== '' : writes && !(isNotes && hasTaskHeadings);
    if (!isTask) {
      if (open && section.depth > open.depth) open.task.prose = `${open.task.prose}\n\n${asText(section)}`.trim();
      else context.push(asText(section));
      if (section.depth < 2) packages.push(...readFields(fields, () => {}).packages);
    } else if (id === undefined || !isName(id)) {
      const line = section.line || (fields[0]?.line ?? 1);
      report(
        line,
        'This task has no usable id.',
        'Head it "## short-id: What it does". An id is letters, digits, - and _.',
      );
    } else {
      const task = {
        id,
        title: title || id,
        prose,
        context: '',
        story: file,
        line: section.line,
        ...readFields(fields, report),
      };
      open = { task, depth: section.depth };
      story.tasks.push(task);
      packages.push(...task.packages);
      for (const { name, line } of strays) {
        const message = `"${name}" stands in the prose here, so it has no effect.`;
        story.warnings.push({ file, line, message, fix: "Move it up among the task's other fields." });
      }
    }
  }
  const shared = { context: context.join('\n\n').trim(), packages: [...new Set(packages)] };
  return { ...story, tasks: story.tasks.map((task) => ({ ...task, ...shared })) };
}
