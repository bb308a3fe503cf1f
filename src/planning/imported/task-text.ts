import { head } from '../../core/text.ts';
import type { Item } from '../../importers/importer.ts';
import { REFERENCES } from '../../importers/spec.ts';
import { matches } from '../../patterns/globs.ts';
import { mentionsIn } from '../../prose/mentions.ts';
import type { ItemKind } from '../../prose/task-kind.ts';
import { grammarOf } from '../../syntax/registry.ts';

// An imported item, written out as a task of a story.

const ANY_FILE = '**';
const ANY_TEST = '**/*{test,Test,spec}*, **/{test,tests,spec,__tests__}/**';

export interface ImportedTask extends Item {
  kind: ItemKind;
  /** What the spec beside the task file asks of this task. */
  criteria: string[];
}

export interface SourceFiles {
  /** The task file and its spec, from the repository's root. No task may write them unless it names them. */
  documents: readonly string[];
  /** The task file, if items are to be ticked in it. */
  tickIn?: string;
}

/** Quoted, another tool's text can't be read as a heading or a field, and so admits nothing. */
export const quoted = (text: string): string => text.trim().replace(/^/gm, '> ').replace(/ +$/gm, '');
export const collapseSpaces = (text: string): string => text.replace(/\s+/g, ' ').trim();

const anywhere = (path: string): string => (path.includes('/') ? path : `**/${path}`);
/** A path with no extension was written as a folder. */
const asGlob = (path: string): string => (/\/[^.]*$/.test(path) && !/file$/.test(path) ? `${path}/**` : anywhere(path));

/** The globs that each role may write. Those that the item doesn't name are `lacks`. */
function scopeOf({ kind, title, text }: ImportedTask): {
  files: string[];
  tests: string[];
  cited: string[];
  lacks: string[];
} {
  const named = mentionsIn(`${title}\n${text}`);
  const [files, tests] = [named.files.map(asGlob), named.tests.map(asGlob)];
  // A cited bare name is somewhere in the spec's folder. Cited code may well need a change, so it is not held to.
  const cited = named.cited.filter((path) => !grammarOf(path)).map((path) => `**/${path}`);
  if (kind === 'manual') return { files: [], tests: [], cited: [], lacks: [] };
  if (kind === 'check') return { files: [ANY_FILE], tests: [], cited, lacks: [] };
  if (kind === 'tests')
    return { files: tests.length > 0 ? tests : [ANY_TEST], tests: [], cited, lacks: tests.length > 0 ? [] : ['files'] };
  const lacks = [
    ...(files.length > 0 ? [] : ['files']),
    ...(kind === 'feature' && tests.length === 0 ? ['tests'] : []),
  ];
  if (kind !== 'feature')
    return { files: files.length > 0 ? [...files, ...tests] : [ANY_FILE], tests: [], cited, lacks };
  return { files: files.length > 0 ? files : [ANY_FILE], tests: tests.length > 0 ? tests : [ANY_TEST], cited, lacks };
}

/** All that follows "Part of:" is background, and no criterion. */
function proseOf({ title, text, criteria, background = [], under }: ImportedTask): string {
  const own = text.replace(REFERENCES, '').trim();
  const listed = criteria.length > 0 && own === '' ? [collapseSpaces(title), ...criteria] : criteria;
  return [
    collapseSpaces(title).length > 200 && title,
    own,
    listed.map((criterion) => `- ${criterion}`).join('\n'),
    ...[...background, ...(under ? [under] : [])].map((whole) => `Part of: ${whole}`),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function taskText(
  task: ImportedTask,
  { documents, tickIn }: SourceFiles,
): { lacks: string[]; markdown: string } {
  const { id, title, kind, after, priority, mark, closed } = task;
  const { files, tests, cited, lacks } = scopeOf(task);
  const named = [...files, ...tests].filter((glob) => glob !== ANY_FILE && glob !== ANY_TEST);
  const isWide = named.length < files.length + tests.length;
  const readOnly = [...cited, ...(isWide ? documents.filter((path) => !matches(named, path)) : [])];
  const fields = {
    kind: kind === 'feature' ? [] : [kind === 'tests' ? 'chore' : kind],
    files,
    tests,
    'read-only': readOnly,
    after,
    priority: priority === undefined ? [] : [`P${Math.max(0, Math.round(priority))}`],
    'tick-in': tickIn && !closed ? [`${tickIn}#${mark}`] : [],
  };
  const list = Object.entries(fields).flatMap(([name, values]) =>
    values.length > 0 ? `- ${name}: ${values.join(', ')}` : [],
  );
  const heading = `## ${id}: ${head(collapseSpaces(closed ? `Put off in the source: ${title}` : title), 200)}`;
  const prose = proseOf(task);
  return { lacks, markdown: [[heading, ...list].join('\n'), prose && quoted(prose)].filter(Boolean).join('\n\n') };
}
