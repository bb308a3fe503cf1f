// Choosing tests to run, and making a whole result of a run that had only those.
import { posix } from 'node:path';
import type { CodeChange } from '../analysis/code.ts';
import { testsIn, writtenTests } from '../analysis/task-tests.ts';
import { onlyAddsToSharedPart } from '../analysis/touched-tests.ts';
import type { FileChange } from '../core/change.ts';
import { byId, type SuiteRun, type TestResult } from '../core/results.ts';
import type { Selection } from '../runners/runner.ts';
import type { Routine } from '../syntax/outline.ts';
import type { Source } from '../syntax/parse.ts';

/** Past this, a list of names is too long for a command line, and choosing saves little. */
const MOST_CHOSEN = 300;

export const MOST_TITLES = 100;

const unique = (items: readonly string[]): string[] => [...new Set(items)];

function bounded(files: string[], functions: string[]): Selection | undefined {
  const selection = { files: unique(files), functions: unique(functions) };
  const size = selection.files.length + selection.functions.length;
  return size > 0 && size <= MOST_CHOSEN ? selection : undefined;
}

/** Every test of these files. */
export function filesOf(sources: readonly Source[]): Selection | undefined {
  const tests = sources.flatMap(testsIn);
  const compiled = tests.filter(({ file }) => /\.(go|rs)$/.test(file));
  return bounded(
    tests.map(({ file }) => file),
    compiled.map(({ name }) => name),
  );
}

/** A title that is written out, and not worked out for each row of a table. */
const hasFixedTitle = ({ file, name, node }: Routine): boolean =>
  /\.(py|go|rs)$/.test(file) || (node.tokens.includes(`"${name}"`) && !/[%$\\]/.test(name));

/** These tests alone, as far as a runner can be told them by name. */
export function selectionOf(tests: readonly Routine[]): Selection {
  const [files, names] = [unique(tests.map(({ file }) => file)), unique(tests.map(({ name }) => name))];
  return tests.every(hasFixedTitle) ? { files, functions: names, titles: names } : { files, functions: [] };
}

/**
 * The tests that a change writes or removes. It is all the tests of their files where it alters what those share, and
 * undefined where it alters something that any test may lean on.
 */
export function changedTests(code: readonly CodeChange[], changes: readonly FileChange[]): Selection | undefined {
  const all = filesOf(code.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()));
  const touched = [
    ...writtenTests(code),
    ...writtenTests(code.map(({ change, before, after }) => ({ change, before: after, after: before }))),
  ];
  const files = unique(
    code
      .filter(({ before, after }) => testsIn(before).length + testsIn(after).length > 0)
      .map(({ change }) => change.path),
  );
  if (changes.some(({ path, status }) => status !== 'added' && !files.includes(path))) return undefined;
  const keepsPaths = code.every(({ before, after }) =>
    testsIn(before).every((test) => touched.includes(test) || testsIn(after).some(({ path }) => path === test.path)),
  );
  const titles = unique(touched.map(({ name }) => name));
  const canNarrow = keepsPaths && code.every(onlyAddsToSharedPart) && touched.every(hasFixedTitle);
  return canNarrow && titles.length > 0 && titles.length <= MOST_TITLES ? { files, functions: titles, titles } : all;
}

/** Where a runner names a test's file, that file. Where it names a folder, a module or a class, what stands for that. */
export function homesOf(results: readonly TestResult[]): Selection | undefined {
  const hasFile = ({ file }: TestResult) => /\.\w+$/.test(file ?? '') && !file?.endsWith('.rs');
  const [housed, others] = [results.filter(hasFile), results.filter((one) => !hasFile(one))];
  if (others.some(({ status }) => status === 'unloaded')) return undefined;
  const isGo = ({ file }: TestResult) => file !== undefined && !file.endsWith('.rs');
  const classes = others.flatMap(
    ({ id, file }) => (file === undefined && /(?:^|\.)([A-Z]\w*)\S* › /.exec(id)?.[1]) || [],
  );
  return bounded(
    [...housed.map(({ file = '' }) => file), ...classes.map((name) => `${name}.java`)],
    others.map((result) => (isGo(result) ? (result.id.split(' › ')[1] ?? '') : result.name)),
  );
}

function isChosen({ files, functions, titles: chosen }: Selection, { id, name, file }: TestResult): boolean {
  if (file !== undefined && files.includes(file))
    return !chosen || chosen.includes(name) || chosen.includes(name.replace(/\[.*/s, ''));
  const [first = '', ...titles] = id.split(' › ');
  const folders = files.map(posix.dirname);
  const isFunction =
    titles.some((title) => functions.includes(title)) && (file === undefined || folders.includes(file));
  return (
    isFunction ||
    (file === undefined && files.some((path) => first.split(/[.$]/).includes(posix.basename(path, '.java'))))
  );
}

/** A run of some tests, with the others as they were `before`. */
export function completed(partial: SuiteRun, selection: Selection, before: SuiteRun): SuiteRun {
  if (partial.tests.length === 0) return partial;
  const reported = new Set(partial.tests.map(({ id }) => id));
  const unloaded = new Set(partial.tests.filter(({ status }) => status === 'unloaded').map(({ file }) => file));
  const others = before.tests.filter(
    (test) => !reported.has(test.id) && !unloaded.has(test.file) && !isChosen(selection, test),
  );
  return { ...partial, tests: [...partial.tests, ...others] };
}

export const RUNS_EVERYTHING =
  "The chosen tests don't all run and pass when pawl asks for them alone, so it runs the whole suite each time. That is slower.";

/** Whether a run of some tests passed all of them that pass in the `whole` suite. */
export function ranWhatWasChosen(partial: SuiteRun, selection: Selection, whole: SuiteRun): boolean {
  const results = byId(partial);
  const wanted = whole.tests.filter((test) => test.status === 'passed' && isChosen(selection, test));
  return wanted.every(({ id }) => results.get(id)?.status === 'passed');
}
