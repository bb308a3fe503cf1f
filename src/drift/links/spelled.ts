// What the names that a declaration spells out say of it, wherever in its text they stand.

import { isOneOf } from '../../patterns/choices.ts';
import { isTestPath } from '../../patterns/file-roles.ts';
import { matches } from '../../patterns/globs.ts';
import type { Ask } from '../../prose/ask/ask.ts';
import { withoutNoise } from '../../prose/ask/clause.ts';
import { BRANDS, CODE_LIKE, namesInCode } from '../../prose/ask/names.ts';
import type { Known } from '../../prose/ask/terms.ts';
import { pathIn } from '../../prose/paths.ts';
import type { Declaration } from '../declarations/declaration.ts';
import type { Corpus, Sighting } from '../facts/corpus.ts';
import { cite, type Link } from './evidence.ts';
import { usesOf } from './names.ts';

/** Each name that a text spells as code would, in backticks or not. A call's arguments and a path are no such names. */
export function spelledNames(text: string, exists: (path: string) => boolean): string[] {
  const withoutArguments = withoutNoise(text).replace(/(?<=\w)\([^()`]*\)/g, '()');
  const pieces = [...withoutArguments.matchAll(/`+([^`]+)`+|[\x21-\x5f\x61-\x7e]+/g)].flatMap(([token, quoted]) => {
    const bare = token.replace(/^[("'[*]+|["'.,;:?*\]]+$|'s$|(?<!\()\)[.,;:]*$/g, '');
    if (pathIn(quoted ?? bare, exists)) return [];
    if (quoted !== undefined)
      return /^\S+( \/\S*)?$|^\S+\(/.test(quoted) && !/^[^/]+\//.test(quoted.replace(/^[A-Z]+ /, '')) ? quoted : [];
    const parts = bare.startsWith('/') ? [bare] : bare.split('/');
    return parts.filter((part) => CODE_LIKE.test(part) && !BRANDS.test(part));
  });
  const place = { wanted: true, led: false, phrase: 0 };
  return [...new Set(pieces.flatMap((piece) => namesInCode(piece, place)).map((name) => name.text))];
}

/** A class may rightly have no body but its parent, as an error's does. A function may not. */
const isStub = ({ unit }: Sighting): boolean => unit.hollow === true && !/^[A-Z]/.test(unit.name);

/** Where one of these files defines or holds a name, and not as a stub. */
function definitionOf(corpus: Corpus, name: string, files: readonly string[]): Sighting | undefined {
  const all = /^[A-Z]/.test(name)
    ? corpus.sightings(name).filter(({ fact }) => fact[0] === name)
    : usesOf(corpus, name);
  const own = all.filter((one) => matches(files, one.unit.file) && !isStub(one));
  const isDeclared = ({ fact: [, kind] }: Sighting) =>
    isOneOf(kind, ['symbol', 'parameter', 'flag', 'route', 'key', 'variable']);
  return own.find(isDeclared) ?? own.find(({ fact }) => fact[1] !== 'import');
}

const MAKES = /^\W*(create|add|implement|define|write|build|introduce|declare|expose|export)\b/i;

/**
 * A promise to make some things in a file is kept if it spells their names, and that file has them all. Names that only
 * say where the work goes were there before it, so one at least must be a thing that is asked for.
 */
export function linkBySpelledNames(
  corpus: Corpus,
  { exists }: Known,
  ask: Ask,
  { text, item }: Declaration,
): Link | undefined {
  const said = withoutNoise(item?.title ?? text);
  const files = ask.paths.filter((path) => !isTestPath(path));
  if (ask.act !== 'add' || ask.tested || files.length === 0 || !MAKES.test(said)) return undefined;
  const names = spelledNames(said, exists);
  const hosts = ask.names.filter(({ wanted, led }) => !wanted && led).map((name) => name.text);
  const found = names.map((name) => definitionOf(corpus, name, files));
  const made = found.filter(
    (one, at) =>
      one !== undefined && !hosts.includes(names[at] ?? '') && one.fact[1] !== 'call' && one.fact[1] !== 'name',
  );
  const isEnough = made.length > 1 || (made.length === 1 && ask.direct);
  if (!isEnough || found.includes(undefined)) return undefined;
  const near = found.filter((one) => one !== undefined);
  const evidence = near.map((one) => cite('symbol', one, ', which it names'));
  return { lacks: 'nothing', reason: 'The file has every name that it spells.', evidence, near };
}
