import type { Routine } from '../../syntax/outline.ts';

function grams({ tokens }: Routine): Set<string> {
  const words = tokens.filter((token) => /\w/.test(token));
  return new Set(words.map((word, at) => `${word} ${words[at + 1] ?? ''}`));
}

function likeness(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const gram of a) if (b.has(gram)) shared++;
  return (2 * shared) / (a.size + b.size || 1);
}

const wordsOf = ({ name }: Routine) =>
  new Set(
    name
      .split(/[^a-zA-Z0-9]+|(?=[A-Z])/)
      .map((word) => word.toLowerCase())
      .filter((word) => word && word !== 'test'),
  );

const MOST_COMPARISONS = 250_000;

/** Finds what became of each old test or helper: by its name, by its body, or by likeness in both. */
export function pair(before: readonly Routine[], after: readonly Routine[]): Map<Routine, Routine> {
  const pairs = new Map<Routine, Routine>();
  const free = new Set(after);
  const match = (keyOf: (routine: Routine) => string) => {
    if (pairs.size === before.length) return;
    const waiting = new Map<string, Routine[]>();
    for (const routine of free) {
      const key = routine.kind + keyOf(routine);
      if (!waiting.get(key)?.push(routine)) waiting.set(key, [routine]);
    }
    for (const old of before.filter((routine) => !pairs.has(routine))) {
      const now = waiting.get(old.kind + keyOf(old))?.shift();
      if (now && free.delete(now)) pairs.set(old, now);
    }
  };
  const body = ({ tokens }: Routine) => tokens.join(' ');
  match(({ file, path, written }) => `${file} ${path} ${written}`);
  match((routine) => `${routine.file} ${routine.path} ${body(routine)}`);
  match((routine) => `${routine.name} ${body(routine)}`);
  match(body);
  match(({ file, path }) => `${file} ${path}`);
  match(({ path }) => path);
  match(({ file, name }) => `${file} ${name}`);

  const unpaired = before.filter((routine) => !pairs.has(routine) && routine.kind === 'test');
  const candidates = [...free]
    .filter(({ kind }) => kind === 'test')
    .map((now) => ({ now, grams: grams(now), words: wordsOf(now) }));
  if (unpaired.length * candidates.length > MOST_COMPARISONS) return pairs;
  const scored = unpaired.flatMap((old) => {
    const [own, words] = [grams(old), wordsOf(old)];
    return candidates.map((other) => ({
      old,
      now: other.now,
      score: 0.65 * likeness(own, other.grams) + 0.35 * likeness(words, other.words),
    }));
  });
  for (const { old, now } of scored.filter(({ score }) => score >= 0.5).sort((a, b) => b.score - a.score)) {
    if (!pairs.has(old) && free.delete(now)) pairs.set(old, now);
  }
  return pairs;
}
