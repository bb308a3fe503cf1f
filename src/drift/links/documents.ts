import type { Snapshot } from '../../git/snapshot.ts';
import type { Ask } from '../../prose/ask/ask.ts';
import { plainName, stemsIn } from '../../prose/words.ts';
import type { Link } from './evidence.ts';

const COMMENT = /^\s*(#|\/\/|;|--|<!--)/;
const PROSE = /\.(md|rst|txt)$/;

/** Judges a promise about files that have no syntax tree, such as settings or docs, by the lines that they hold. */
export async function linkDocuments(snapshot: Snapshot, ask: Ask, declared: string): Promise<Link> {
  const names = ask.names.filter(({ wanted }) => wanted).map(({ text }) => text);
  const stems = ask.words
    .filter(({ wanted, kind, text }) => wanted && !kind && !/^(document|describe|mention|explain|section)/.test(text))
    .map(({ stem }) => stem);
  const texts = await snapshot.read(ask.paths.filter((path) => (snapshot.size(path) ?? Infinity) < 1 << 20));
  const says = (line: string) =>
    names.length > 0
      ? names.every((name) => line.split(/[^\w$/-]+/).includes(name))
      : stems.length > 0 && stems.every((stem) => stemsIn(line).includes(stem));
  const evidence = [...texts].flatMap(([file, text]) => {
    const at = text
      .split('\n')
      .findIndex(
        (line) =>
          (PROSE.test(file) || !COMMENT.test(line)) && !plainName(line).includes(plainName(declared)) && says(line),
      );
    return at < 0 ? [] : [{ by: 'file', file, line: at + 1, why: 'this line has it' } as const];
  });
  const where = ask.paths.join(', ');
  if (ask.act === 'remove') {
    if (evidence[0])
      return { lacks: 'work', reason: `${evidence[0].file}:${evidence[0].line} still has it.`, evidence: [], near: [] };
    return {
      lacks: 'nothing',
      reason: 'It is gone.',
      evidence: [{ by: 'absence', file: ask.paths[0], why: `no line of ${where} has it` }],
      near: [],
    };
  }
  return evidence.length > 0
    ? { lacks: 'nothing', reason: 'The file has it.', evidence, near: [] }
    : { lacks: 'work', reason: `No line of ${where} has it.`, evidence, near: [] };
}
