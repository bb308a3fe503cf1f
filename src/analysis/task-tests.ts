// The tests that a change adds or alters, each with what it spells and how it ran.

import type { FileChange } from '../core/change.ts';
import { remembered } from '../core/remembered.ts';
import { byId, type SuiteRun, type TestResult } from '../core/results.ts';
import { isTestPath } from '../patterns/file-roles.ts';
import { escapeRegExp } from '../patterns/regexp.ts';
import { plainName } from '../prose/words.ts';
import type { Node } from '../syntax/node.ts';
import { outline, type Routine } from '../syntax/outline.ts';
import type { Source } from '../syntax/parse.ts';
import { addedLines } from '../syntax/secrets.ts';
import { calleeOf, isBlock, isCall, isImport, isLoop, nameOf } from '../syntax/shapes.ts';
import { type CodeChange, minus, type WholeChange } from './code.ts';
import type { Experiment } from './experiments.ts';
import type { Facts, Measured } from './facts.ts';
import { tokensIn } from './literals.ts';
import { livesIn } from './retired.ts';

export interface TaskTest {
  name: string;
  file?: string;
  line?: number;
  /** Absent where its file is in no language that pawl reads. */
  routine?: Routine;
  /** One for each row, if the runner reports rows. None if its file did not load, or no runner reported. */
  results: TestResult[];
  /** Its code, and the tables, helpers and fixtures that it names. Titles and failure messages are left out. */
  tokens: string[];
  /** The same as it is written, with all of those. */
  text: string;
  /** The tokens of each row of its tables. */
  rows: string[][];
}

export const usesName = ({ tokens }: Pick<TaskTest, 'tokens'>, name: string): boolean =>
  tokens.some((token) => plainName(token) === plainName(name) || (/^\W/.test(token) && token.includes(name)));

export const testsIn = (source: Source | undefined): Routine[] =>
  source ? outline(source).filter(({ kind }) => kind === 'test') : [];

/** A title that is filled in for each row, as a pattern. */
const templateOf = (name: string): RegExp | undefined =>
  /%[sdifjop#]|\$\{|\$\w/.test(name)
    ? new RegExp(
        `^${name
          .split(/%[sdifjop#]|\$\{[^}]*\}|\$[\w.]+/)
          .map(escapeRegExp)
          .join('.*')}$`,
        's',
      )
    : undefined;

/** The test in the source that a result comes from. */
export function routineFor(result: TestResult, routines: readonly Routine[]): Routine | undefined {
  const housed = routines.filter(({ file }) => result.file === undefined || livesIn(result, file));
  const titles = result.id.replace(/ #\d+$/, '').split(' › ');
  const bare = titles.map((title) => title.replace(/(\[.*\]|\(.*\))+$/s, ''));
  const spans = ({ node }: Pick<Routine, 'node'>) =>
    result.line !== undefined && result.line >= node.line && result.line < node.line + node.text.split('\n').length;
  const named = housed.filter(({ name }) => titles.includes(name) || bare.includes(name));
  const templated = housed.filter(({ name }) => templateOf(name)?.test(result.name));
  const computed = housed.filter(({ name, node }) => !node.tokens.includes(`"${name}"`) && spans({ node }));
  const candidates = [named, templated, computed].find((some) => some.length > 0) ?? [];
  const exact = candidates.filter(({ path }) => result.id.endsWith(path));
  return exact.find(spans) ?? exact[0] ?? candidates.find(spans) ?? candidates.at(-1);
}

/** The statements around a test that it leans on: those that declare a name that it uses, hooks, and a loop over it. */
function supportOf({ node }: Routine, others: readonly Routine[]): Node[] {
  const isSupport = (part: Node) => !isImport(part) && !others.some((test) => part.holds(test.node));
  const statements = node
    .above()
    .filter(isBlock)
    .flatMap(({ parts }) => parts.filter(isSupport));
  const declared = (part: Node) =>
    part.all((one) => /declarator$|^assignment$|_(declaration|definition|item|spec)$/.test(one.type)).slice(0, 2);
  const drivers = node.above().flatMap((one) => {
    if (isLoop(one)) return one.parts.filter(({ field }) => field !== 'body');
    if (one.type === 'decorated_definition') return one.parts.filter(({ type }) => type === 'decorator');
    return isCall(one) && /\.(forEach|map)$|\.each\b/.test(calleeOf(one)) ? (one.get('function') ?? []) : [];
  });
  const support = [...drivers, ...statements.filter(({ text }) => /^(before|setup|def setUp|@Before)/i.test(text))];
  for (let depth = 0; depth < 2; depth++) {
    const used = new Set([node, ...support].flatMap(({ tokens }) => tokens));
    const isUsed = (part: Node) => declared(part).some((one) => used.has(nameOf(one)));
    support.push(...statements.filter((part) => !support.includes(part) && isUsed(part)));
  }
  return support;
}

const ROW = /^(tuple|array|list|literal_value|object|dictionary|tuple_expression|call)$/;

/** The rows of the tables that drive a test. A list of lists that is only an argument of the code is no table. */
function rowsOf(nodes: readonly Node[]): string[][] {
  const isDriven = nodes.some(
    (node) => node.above().some(isLoop) || /\b(for|forEach|each|parametrize)\b/.test(node.bare),
  );
  const isRow = (node: Node) => ROW.test(node.type) || node.type === 'literal_element' || node.type === 'keyed_element';
  const isTable = (node: Node) =>
    /^(array|list|tuple|literal_value|array_expression)$/.test(node.type) &&
    node.parts.length > 1 &&
    node.parts.every((part) => isRow(part) && part.tokens.length > 2);
  const tables = isDriven ? nodes.flatMap((node) => node.all(isTable)) : [];
  const outermost = tables.filter((table) => !tables.some((other) => other !== table && other.holds(table)));
  return outermost.flatMap(({ parts }) => parts.map(({ tokens }) => tokens));
}

/** What a test prints when it fails says what was meant, and is no input or expectation. */
function messagesIn(node: Node): string[] {
  const reports = node.all((one) => isCall(one) && /^(t|tt|tb)\.(Error|Fatal|Log|Run)f?$/.test(calleeOf(one)));
  const pythonMessages = node.all(({ type }) => type === 'assert_statement').flatMap(({ parts }) => parts.slice(1));
  const goMessages = reports.flatMap((call) => call.get('arguments')?.parts[0] ?? []);
  return [...goMessages, ...pythonMessages].flatMap(({ tokens }) => tokens);
}

function describe(routine: Routine, all: readonly Routine[], results: TestResult[], data: readonly string[]): TaskTest {
  const support = supportOf(routine, all);
  const nodes = [routine.node, ...support];
  const written = [...routine.tokens, ...support.flatMap(({ tokens }) => tokens)];
  const tokens = minus(written, nodes.flatMap(messagesIn), String);
  const rows = rowsOf(nodes);
  const readsFiles = /snapshot|read_?(file|text)|open|load|fixture|golden|testdata/i.test(tokens.join(' '));
  return {
    name: routine.name,
    file: routine.file,
    line: routine.node.line,
    routine,
    results,
    tokens: readsFiles ? [...tokens, ...data] : tokens,
    text: nodes.map(({ text }) => text).join('\n'),
    rows,
  };
}

function unread(name: string, results: TestResult[], changes: readonly FileChange[]): TaskTest {
  const text = changes.map(addedLines).join('\n');
  const file = changes[0]?.path;
  return { name, file, results, text, tokens: tokensIn(text), rows: [] };
}

/** The tests whose text is new or changed. One that is only renamed or moved is an old test. */
export const writtenTests = remembered((code: readonly CodeChange[]): Routine[] =>
  minus(
    code.flatMap(({ after }) => testsIn(after)),
    code.flatMap(({ before }) => testsIn(before)),
    ({ signature }) => signature,
  ),
);

const isSkipped = ({ marks }: Routine): boolean => marks.includes('skipped') || marks.includes('expected to fail');

/** `failedAtFirst` are the tests that failed before the code was written, which makes them the task's whatever their text. */
export function taskTestsOf(
  { changes, code }: WholeChange,
  before: SuiteRun,
  after: SuiteRun,
  failedAtFirst: readonly string[] = [],
): TaskTest[] {
  const old = byId(before);
  const routines = code.flatMap((one) => testsIn(one.after));
  const written = writtenTests(code);
  const testFiles = changes.filter(({ path, status }) => isTestPath(path) && status !== 'removed');
  const data = testFiles.flatMap((change) =>
    routines.some(({ file }) => file === change.path) ? [] : tokensIn(addedLines(change)),
  );

  const isFresh = ({ id }: TestResult) => !old.has(id) || failedAtFirst.includes(id);
  const isNearby = (test: TestResult) => isFresh(test) || changes.some(({ path }) => livesIn(test, path)) || !test.file;
  const ran = after.tests.filter((test) => test.status !== 'unloaded' && isNearby(test));
  const origins = new Map(ran.map((result) => [result, routineFor(result, routines)]));
  const hasLoaded = ({ file }: Routine) =>
    after.runners.length > 0 && ran.some((test) => livesIn(test, file) || test.file === undefined);
  const oldPaths = new Set(code.flatMap((one) => testsIn(one.before)).map(({ path }) => path));

  const tests = routines.flatMap((routine) => {
    const results = ran.filter((result) => origins.get(result) === routine);
    const gainedRows = oldPaths.has(routine.path) && results.some(isFresh);
    const live = results.filter(({ status }) => status !== 'skipped');
    if (!(written.includes(routine) || gainedRows) || isSkipped(routine)) return [];
    if (
      live.length === 0 &&
      (results.length > 0 || (hasLoaded(routine) && routine.node.tokens.includes(`"${routine.name}"`)))
    )
      return [];
    return describe(routine, routines, live, data);
  });
  const strays = ran.filter((result) => isFresh(result) && result.status !== 'skipped' && !origins.get(result));
  for (const result of strays) {
    const own = testFiles.filter(({ path }) => livesIn(result, path));
    tests.push(unread(result.name, [result], own.length > 0 ? own : testFiles));
  }
  const isUnreadable = routines.length === 0 && strays.length === 0 && testFiles.length > 0;
  return isUnreadable ? [unread(testFiles[0]?.path ?? '', [], testFiles)] : tests;
}

/** The tests that a change has written. A task that is no feature has none. */
export const testsOfStory = (
  { assignment, toProve }: Facts,
  { before, after }: Pick<Measured, 'before' | 'after'>,
): TaskTest[] =>
  toProve && (assignment?.task.kind ?? 'feature') === 'feature'
    ? taskTestsOf(
        toProve.whole,
        before,
        after,
        assignment?.frozenTests?.failing.map(({ id }) => id),
      )
    : [];

/** The old tests that name the changed code, as they ran. */
export function oldTestsAmong(sources: readonly Source[], after: SuiteRun): TaskTest[] {
  return sources.flatMap((source) => {
    const routines = testsIn(source);
    const ran = after.tests.filter((result) => result.status !== 'unloaded' && livesIn(result, source.path));
    const origins = new Map(ran.map((result) => [result, routineFor(result, routines)]));
    return routines
      .filter((one) => !isSkipped(one))
      .map((one) =>
        describe(
          one,
          routines,
          ran.filter((result) => origins.get(result) === one),
          [],
        ),
      );
  });
}

export const notices = ({ results }: TaskTest, { outcome, failed }: Experiment): boolean =>
  outcome === 'failed' && (!failed || results.length === 0 || results.some(({ id }) => failed.includes(id)));
