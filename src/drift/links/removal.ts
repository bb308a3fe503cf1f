import type { Evidence } from '../../outputs/drift.ts';
import { matches } from '../../patterns/globs.ts';
import type { Ask } from '../../prose/ask/ask.ts';
import type { Name } from '../../prose/ask/names.ts';
import type { Corpus, Sighting } from '../facts/corpus.ts';
import { cite, describe, type Link } from './evidence.ts';
import { hostsOf, inSource, isPartOf, usesOf } from './names.ts';
import { overlapsOf, termsOf } from './overlap.ts';

/** Where the source still has a name, even as a stub. A call to some other thing's member of that name is not it. */
function remains(corpus: Corpus, ask: Ask, { text, of }: Name, paths: readonly string[]): Sighting[] {
  const hosts =
    ask.act === 'remove'
      ? hostsOf(corpus, { ...ask, names: ask.names.map((name) => ({ ...name, led: true })), words: [] })
      : [];
  return inSource(corpus.sightings(text)).filter(
    ({ unit, fact: [said, kind] }) =>
      said.split(/[^\w$-]+/).includes(text) &&
      (kind !== 'string' || said === text) &&
      (paths.length === 0 || matches(paths, unit.file)) &&
      (of === undefined || isPartOf(unit, of) || unit.facts.some(([other]) => other === of)) &&
      (hosts.length === 0 || hosts.some((reach) => reach(unit))),
  );
}

const open = (reason: string, near: Sighting[] = []): Link => ({ lacks: 'work', reason, evidence: [], near });
const kept = (...evidence: Evidence[]): Link => ({
  lacks: 'nothing',
  reason: 'It is as the declaration asks.',
  evidence,
  near: [],
});
const still = (left: Sighting[]): Link | undefined =>
  left[0] && open(`${left[0].unit.file}:${left[0].fact[2]} still has ${describe(left[0])}.`, left);
const gone = (what: string, file?: string): Evidence => ({ by: 'absence', file, why: `${what} is gone` });

/** Judges a promise that something will go. */
export function linkRemoval(corpus: Corpus, ask: Ask, exists: (path: string) => boolean, ticked: boolean): Link {
  const names = ask.names.filter(({ wanted }) => wanted);
  if (names.length > 0) {
    const left = names.flatMap((name) => remains(corpus, ask, name, ask.paths));
    return still(left) ?? kept(...names.map(({ text }) => gone(`\`${text}\``, ask.paths[0])));
  }
  if (!ask.words.some(({ wanted, kind }) => wanted && !kind)) {
    const left = ask.paths.filter(exists);
    return left.length > 0
      ? open(`${left.join(', ')} is still there.`)
      : kept(...ask.paths.map((path) => gone(path, path)));
  }
  const left = overlapsOf(corpus, termsOf(corpus, ask), '', []).filter(
    ({ unit, wanted }) => !unit.test && wanted > 0.6 && (ask.paths.length === 0 || matches(ask.paths, unit.file)),
  );
  const reason = 'No code has these words, which does not show that the thing is gone. Name what is to go.';
  return (
    still(left.slice(0, 8)) ??
    (ticked ? kept(gone('All that its words describe')) : { ...open(reason), lacks: 'clarity' })
  );
}

/** Judges a promise that one name or path will give way to another. */
export function linkRenaming(
  corpus: Corpus,
  ask: Ask,
  exists: (path: string) => boolean,
  replaces: boolean,
): Link | undefined {
  const [from, to] = [ask.names.find(({ wanted }) => wanted), ask.names.find(({ wanted }) => !wanted)];
  const [oldPath, newPath] = [ask.paths[0], ask.paths.at(-1)];
  if (!from) {
    if (!oldPath || !newPath || oldPath === newPath) return undefined;
    if (exists(oldPath)) return open(`${oldPath} is still there.`);
    return exists(newPath)
      ? kept(gone(oldPath, oldPath), { by: 'file', file: newPath, line: 1, why: 'it exists' })
      : open(`There is no ${newPath}.`);
  }
  if (!to && !newPath) return undefined;
  const moved = ({ unit }: Sighting) => !to && matches([newPath ?? ''], unit.file);
  const left = remains(corpus, ask, from, to ? ask.paths : []).filter(
    (one) => to || (one.fact[1] === 'symbol' && !moved(one)),
  );
  const arrived = inSource(usesOf(corpus, (to ?? from).text)).find(
    (one) => (to || moved(one)) && (replaces || !/^(call|name|import)$/.test(one.fact[1])),
  );
  return (
    still(left) ??
    (arrived
      ? kept(gone(`The old \`${from.text}\``), cite('symbol', arrived, ', which it names'))
      : open(`No working code defines \`${(to ?? from).text}\` in its new place.`))
  );
}
