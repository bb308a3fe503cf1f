import { posix } from 'node:path';
import type { Lesson } from '../../core/plan/lessons.ts';
import type { Task } from '../../core/plan/task.ts';
import { overlap } from '../../patterns/globs.ts';
import { tellingWordsIn } from '../../prose/vocabulary.ts';
import { stemOf, wordsIn } from '../../prose/words.ts';

/** The most that lessons may add to a prompt, in characters. */
const MAX_CHARS = 2000;
const MOST_WORDS = 8;
const LEAST_SHARE = 0.3;

export type Described = Pick<Task, 'title' | 'prose' | 'files'>;

const EVERYWHERE = /^(\.|src|lib|app|source|pkg|internal|tests?|main|java|\*+)$/;
const isParticular = (word: string): boolean => word.length > 2 && !/^(\d+|src|lib|tests?|index)$/.test(word);

const wordsOf = ({ title, prose, files }: Described): string[] =>
  tellingWordsIn([title, prose, ...files.map((path) => path.replace(/\.\w+$/, ''))].join(' ')).filter(isParticular);

/** The values that two or more of the lists have, the commonest first. */
function shared(lists: readonly string[][], key = (value: string) => value): string[] {
  const counts = new Map<string, { value: string; count: number }>();
  for (const list of lists) {
    for (const [id, value] of new Map(list.map((one) => [key(one), one])))
      counts.set(id, { value, count: (counts.get(id)?.count ?? 0) + 1 });
  }
  return [...counts.values()]
    .filter(({ count }) => count > 1)
    .sort((a, b) => b.count - a.count)
    .map(({ value }) => value);
}

/** What the tasks that met a failure have in common, by which others like them are known. */
export function commonTo(tasks: readonly Described[]): Pick<Lesson, 'files' | 'words'> {
  const folders = tasks.map(({ files }) => files.map((path) => posix.dirname(path)));
  const own = shared(folders).filter((dir) => !dir.split('/').every((part) => EVERYWHERE.test(part)));
  const files = [
    ...own.map((dir) => `${dir}/**`),
    ...shared(tasks.map((task) => task.files.filter((path) => path !== '**'))),
  ];
  const words = shared(tasks.map(wordsOf), stemOf).slice(0, MOST_WORDS);
  // Tasks with nothing else in common are alike in the kind of file that they write.
  const kinds = shared(tasks.map((task) => task.files.map((path) => path.replace(/[^/]*?(\.\w+)?$/, '*$1'))));
  return { files: files.length + words.length > 0 ? files : kinds, words };
}

/** The lessons in force that fit a task, the best first, as far as there is room. A word that all of `others` have says little. */
export function fitting(
  lessons: readonly Lesson[],
  task: Described,
  others: readonly Described[] = [],
  met: readonly string[] = [],
): Lesson[] {
  const inForce = lessons.filter(({ retired }) => !retired);
  const stemsOf = (work: Described) => new Set(wordsOf(work).map(stemOf));
  const [own, all] = [stemsOf(task), inForce.length > 0 ? others.slice(0, 500).map(stemsOf) : []];
  const weightOf = (stem: string) => Math.log((all.length + 2) / (all.filter((stems) => stems.has(stem)).length + 1));
  const scoreOf = ({ id, files, words }: Lesson): number => {
    const stems = words.flatMap(wordsIn).map(stemOf);
    const sum = (some: string[]) => some.reduce((total, stem) => total + weightOf(stem), 0);
    const share = stems.length > 0 ? sum(stems.filter((stem) => own.has(stem))) / sum(stems) : 0;
    const general = files.length + words.length === 0;
    return share + (overlap(files, task.files) ? 1 : 0) + (met.includes(id) ? 2 : 0) + (general ? LEAST_SHARE : 0);
  };
  let room = MAX_CHARS;
  return inForce
    .map((lesson) => ({ lesson, score: scoreOf(lesson) }))
    .filter(({ score }) => score >= LEAST_SHARE)
    .sort((a, b) => b.score - a.score)
    .flatMap(({ lesson }) => {
      const advice = lesson.advice.slice(0, MAX_CHARS / 2);
      const size = lesson.title.length + advice.length;
      if (size > room) return [];
      room -= size;
      return { ...lesson, advice };
    });
}
