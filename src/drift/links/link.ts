import type { Snapshot } from '../../git/snapshot.ts';
import { isTestPath } from '../../patterns/file-roles.ts';
import { type Ask, askOf } from '../../prose/ask/ask.ts';
import type { Known } from '../../prose/ask/terms.ts';
import { grammarOf } from '../../syntax/registry.ts';
import type { Declaration } from '../declarations/declaration.ts';
import type { Corpus } from '../facts/corpus.ts';
import { linkAddition } from './addition.ts';
import { linkDocuments } from './documents.ts';
import type { Link } from './evidence.ts';
import { linkRemoval, linkRenaming } from './removal.ts';

export function knownOf(corpus: Corpus): Known {
  const { paths, size } = corpus.snapshot;
  const folders = new Set(paths.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))));
  return {
    exists: (path) => size(path) !== undefined || folders.has(path),
    defined: (word) =>
      /^[A-Z][a-z]+$/.test(word) && corpus.sightings(word).some(({ unit }) => !unit.test && unit.name === word),
  };
}

/** A path as the repository has it, where the writer gave just its end and only one file ends so. */
function resolved({ paths, size }: Snapshot, path: string): string {
  const [only, ...others] = size(path) === undefined ? paths.filter((one) => one.endsWith(`/${path}`)) : [];
  return only && others.length === 0 ? only : path;
}

/** What a declaration asks, with what it leaves unsaid taken from the headings above it: its verb, file and host. */
export function askIn(corpus: Corpus, known: Known, { text: written, context, goal, item }: Declaration): Ask {
  const text = item?.title ?? written;
  const verb = /^\W*(remove|delete|rename)d?\W*$/i.exec(context.at(-1) ?? '')?.[1];
  const lend = verb && !/^(remov|delet|drop|renam)/i.test(text) ? `${verb} ` : '';
  const ask = askOf(`${lend}${text}`, known);
  const above = context.map((heading) => askOf(heading, known)).reverse();
  const lent = above.find(({ paths }) => paths.length > 0)?.paths ?? [];
  const placed = ask.paths.some((path) => !isTestPath(path)) || (ask.act === 'remove' && ask.names.length === 0);
  const paths = [
    ...new Set([...ask.paths, ...(placed && !goal ? [] : lent)].map((path) => resolved(corpus.snapshot, path))),
  ];
  const titled = above.find(({ names, words }) => names.length === 1 && words.length <= 1)?.names ?? [];
  const hosts =
    ask.names.some(({ wanted, of }) => of || !wanted) || ask.act !== 'add'
      ? []
      : titled.filter((host) => !ask.names.some((name) => name.text === host.text));
  return {
    ...ask,
    act: item?.kind === 'tests' && ask.act === 'add' ? 'test' : ask.act,
    paths,
    tested: ask.tested || paths.some(isTestPath),
    names: [...ask.names, ...hosts.map((host) => ({ ...host, wanted: false, led: true }))],
  };
}

/** What the code of a snapshot says of one declaration. */
export async function link(corpus: Corpus, { exists }: Known, ask: Ask, { text, ticked }: Declaration): Promise<Link> {
  const worded = ask.names.length > 0 || ask.words.some(({ kind }) => !kind);
  const unparsed =
    ask.paths.length > 0 &&
    ask.paths.every((path) => !grammarOf(path) && (corpus.snapshot.size(path) !== undefined || /\.\w+$/.test(path)));
  if (ask.act === 'unclear') return { lacks: 'clarity', reason: ask.doubt ?? '', evidence: [], near: [] };
  if (ask.act === 'create') {
    const missing = ask.paths.filter((path) => !exists(path));
    if (missing.length > 0)
      return {
        lacks: missing.every(isTestPath) ? 'test' : 'work',
        reason: `There is no ${missing.join(', ')}.`,
        evidence: [],
        near: [],
      };
    return {
      lacks: 'nothing',
      reason: 'The file is all that it asks.',
      evidence: ask.paths.map((file) => ({ by: 'file', file, line: 1, why: 'it exists' })),
      near: [],
    };
  }
  const renamed = ask.act === 'rename' ? linkRenaming(corpus, ask, exists, /^replace/i.test(text)) : undefined;
  if (renamed) return renamed;
  if (unparsed && worded) return linkDocuments(corpus.snapshot, ask, text);
  return ask.act === 'remove' ? linkRemoval(corpus, ask, exists, ticked) : linkAddition(corpus, ask, text);
}
