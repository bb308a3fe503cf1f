import { isTestPath } from '../../patterns/file-roles.ts';
import { hollowMark, nameMark, plainNamesIn, stemsIn } from '../../prose/words.ts';
import { parseWith } from '../../syntax/parse.ts';
import { grammarOf } from '../../syntax/registry.ts';
import { type Unit, unitsOf } from '../../syntax/units.ts';

/** A file's facts as they are cached: the stems and names in them, which every scan reads, and the units, which few need. */
export interface Extract {
  stems: string;
  units: string;
}

const GENERATED =
  /@generated|code generated|auto-?generated|generated (by|from|with) .*(do not|don't) (edit|modify)|do not edit/is;

const isMinified = (text: string): boolean => text.length > 2000 && text.length / text.split('\n').length > 300;

export async function readUnits(path: string, text: string): Promise<Unit[]> {
  const grammar = grammarOf(path);
  const banner =
    /^(?:\s*(?:(?:\/\/|#).*|\/\*[\s\S]*?\*\/|"""[\s\S]*?"""|<\?php))*/.exec(text.slice(0, 1500))?.[0] ?? '';
  const root = grammar && !GENERATED.test(banner) && !isMinified(text) && (await parseWith(grammar, text));
  return root ? unitsOf(root, isTestPath(path)) : [];
}

export async function extract(path: string, text: string): Promise<Extract> {
  const units = await readUnits(path, text);
  const texts = new Set(units.flatMap(({ facts }) => facts.map(([said]) => said)));
  const marks = [
    ...[...texts]
      .flatMap(plainNamesIn)
      .filter((name) => name.length > 1)
      .map(nameMark),
    ...units.flatMap(({ name, hollow, test }) => (hollow && !test ? hollowMark(name) : [])),
  ];
  return {
    stems: ['', ...new Set([...[...texts].flatMap(stemsIn), ...marks]), ''].join(' '),
    units: JSON.stringify(units),
  };
}
