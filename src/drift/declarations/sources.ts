import { posix } from 'node:path';
import { isStory } from '../../core/plan/paths.ts';
import { invalid } from '../../core/plan/plan.ts';
import { parseStory } from '../../core/plan/story.ts';
import { MOST_TASKS, markdownExcess, overLimit } from '../../core/size-limits.ts';
import { Stop } from '../../core/stop.ts';
import { inert } from '../../core/text.ts';
import type { Snapshot } from '../../git/snapshot.ts';
import { checklist } from '../../importers/checklist.ts';
import { importerFor } from '../../importers/registry.ts';
import { isOwn } from '../facts/gather.ts';
import type { Declaration } from './declaration.ts';
import { issuesIn, looksLikeIssues } from './issues.ts';
import { declarationsIn, type Genre } from './markdown.ts';
import { isTaskFile, itemsIn } from './task-files.ts';

const MAX_DECLARING_BYTES = 2 << 20;

/** A file that the user named, or their standard input. */
export interface Given {
  source: string;
  text: string;
}

const PROSE = /\.(md|markdown|txt|rst)$|(^|\/)[A-Za-z_-]+$/i;
const GENRES: [RegExp, Genre][] = [
  [/(^|\/)(change(log|s)|history|news)(\.\w+)?$/i, 'changelog'],
  [/(^|\/)((to-?dos?|roadmap|backlog)([._-][^/]*)?|tasks?\.\w+)$/i, 'list'],
  [
    /(^|\/)((specs?|specification|requirements|prd|plan)\.(md|markdown)|[^/]+[.-]spec\.md|(specs?|tasks)\/.*\.md)$/i,
    'spec',
  ],
];

const REVIEW_CHECKLIST = /(^|\/)specs\/.*\/checklists\//;

export function genreOf(path: string): Genre | undefined {
  const prose = PROSE.test(path) && (path.includes('.') || /(^|\/)[A-Z_-]+$|^todo$/.test(path));
  const current = isOwn(path) && !/(^|\/)(archived?|templates?|\.specify|\.claude|\.github)\//.test(path);
  return prose && current ? GENRES.find(([pattern]) => pattern.test(path))?.[1] : undefined;
}

function tasksIn(source: string, text: string): Declaration[] {
  const goal = source.split('/')[2];
  return parseStory(source, text).tasks.flatMap(({ id, title, line, files, tests }) =>
    files.length > 0
      ? { id, source, line, text: title, ticked: false, context: [[...files, ...tests].join(' ')], goal }
      : [],
  );
}

const tooLarge = (source: string): Stop =>
  new Stop('input', `${source} is over the limit of 2 MiB for a file of promises.`, 'Split it into smaller files.');

function read({ source, text }: Given, own: boolean): Declaration[] | Stop {
  const genre = genreOf(source) ?? 'list';
  // What is unreleased stands at the top of a changelog, which may be very long. So may a picture that is pasted in.
  const markdown = inert((genre === 'changelog' ? text.slice(0, 64_000) : text).replace(/;base64,[\w+/=]+/g, ''));
  const many = (markdown.match(/^ *[-*+] /gm)?.length ?? 0) > MOST_TASKS;
  const excess = many
    ? { message: overLimit('The file', MOST_TASKS, 'items'), fix: 'Split it into smaller files.' }
    : markdownExcess(markdown);
  if (excess) return invalid(source, [{ file: source, ...excess }]);
  const hasBoxes = /^\s*([-*+]|\d+[.)])\s*\[.?\]/m.test(markdown);
  if (isTaskFile(source) && hasBoxes) return itemsIn(source, markdown);
  return own && isStory(source) ? tasksIn(source, markdown) : declarationsIn(source, markdown, genre);
}

/** A spec's tasks stand for all of its folder. The spec, the design and their review checklists would only repeat them. */
function isBesideTasks(path: string, taskFolders: readonly string[]): boolean {
  return genreOf(path) === 'spec' && !isTaskFile(path) && taskFolders.some((folder) => path.startsWith(folder));
}

function readGiven(given: Given): Declaration[] | Stop {
  const { source, text } = given;
  if (importerFor(inert(text)) !== checklist) return itemsIn(source, text);
  return looksLikeIssues(source, text) ? issuesIn(source, text) : read(given, false);
}

/** Every promise of a snapshot and of the given files. A task that was made from one of them is not told twice. */
export async function collect(snapshot: Snapshot, given: readonly Given[]): Promise<Declaration[] | Stop> {
  const taskFolders = snapshot.paths.flatMap((path) =>
    isTaskFile(path) && path.includes('/') ? `${posix.dirname(path)}/` : [],
  );
  const paths = snapshot.paths.filter(
    (path) =>
      !isBesideTasks(path, taskFolders) &&
      !REVIEW_CHECKLIST.test(path) &&
      (genreOf(path) || (isStory(path) && path.endsWith('.md'))) &&
      !given.some(({ source }) => source === path),
  );
  const large = paths.find((path) => (snapshot.size(path) ?? 0) > MAX_DECLARING_BYTES && genreOf(path) !== 'changelog');
  if (large) return tooLarge(large);
  const found: Declaration[][] = [];
  const texts = [...(await snapshot.read(paths))].map(([source, text]) => ({ source, text }));
  for (const one of [...texts, ...given]) {
    const more = given.includes(one) ? readGiven(one) : read(one, true);
    if (more instanceof Stop) return more;
    found.push(more);
  }
  return found.flat();
}
