// The experiments that show whether a task's tests depend on what its code does.
import {
  changedFunctions,
  changesMoreThanFunctions,
  type ProductFunction,
} from '../gates/analysis/changed-functions.ts';
import { isProduct } from '../gates/analysis/code.ts';
import { usesName } from '../gates/analysis/criteria/demands.ts';
import type { Reading } from '../gates/analysis/criteria/reading.ts';
import { editsAgainst, functionsNamedBy, openValues, valueKey } from '../gates/analysis/criteria/spelled-code.ts';
import type { TaskTest } from '../gates/analysis/criteria/task-tests.ts';
import { CHANGED_FILES, type Experiment, notices } from '../gates/analysis/experiments.ts';
import type { Story } from '../gates/gate.ts';
import { CONSTANTS, type Gutting, gut } from '../syntax/gutting.ts';
import { isReturn } from '../syntax/shapes.ts';
import { type Edits, editsOf, type TestRuns } from './test-runs.ts';

/** The runs that a task may take: as many as fit in a minute, within these bounds. */
const RUNS = { least: 2, most: 16, ms: 60_000 };

/** What a test that settles for a type or a bound looks like, for each constant that might satisfy it. */
const SETTLES_FOR: Record<(typeof CONSTANTS)[number], RegExp> = {
  number:
    /number|\bint\b|float|[<>]|greater|less|finite|nan|integer|truthy|defined|\bok\b|not ?(none|null|nil|equal)|!=|assert \w+ \(/i,
  text: /string|\bstr\b|length|\blen\b|""/i,
  list: /isArray|\blist\b|\bArray\b/,
  object: /"object"|\bdict\b|\bObject\b/,
  true: /./,
  false: /./,
};

/** Whether a test pins a value that no constant of pawl's would be. */
const pinsAValue = ({ routine, rows }: TaskTest): boolean =>
  rows.length > 0 ||
  (routine?.assertions ?? []).some(
    ({ kind, operands, dead }) =>
      kind === 'raises' ||
      (kind === 'exact' &&
        !dead &&
        !operands.slice(0, 2).some((code) => /typeof|\btype\(|^(true|false|nil|""|0)$/i.test(code))),
  );

function returnsTruth({ name, node }: ProductFunction): boolean {
  const results = [...node.all(isReturn), ...(node.get('body')?.type.includes('block') ? [] : [node.get('body')])];
  const type = (node.get('result') ?? node.get('return_type') ?? node.get('type'))?.text ?? '';
  const isTruth =
    /^(return )?(true|false|!|not |bool\(|all\(|any\()|\.(test|some|every|includes|has|startsWith|endsWith)\([^?]*$/i;
  return (
    /^_?(is|has|can|should)(_|[A-Z])/i.test(name) ||
    /\bbool/.test(type) ||
    results.some((one) => isTruth.test(one?.bare ?? ''))
  );
}

/** The guttings, beyond doing nothing, that these tests might not notice. Each costs a run, so the hopeless are left out. */
function furtherGuttings(one: ProductFunction, tests: readonly TaskTest[]): Gutting[] {
  if (returnsTruth(one)) return ['true', 'false'];
  const loose = tests
    .filter((test) => !pinsAValue(test))
    .flatMap(({ tokens }) => tokens)
    .join(' ');
  const isTyped = !/^(javascript|python)$/.test(one.source.language.id);
  const constants = CONSTANTS.filter(
    (kind) => !/true|false/.test(kind) && loose !== '' && (isTyped || SETTLES_FOR[kind].test(loose)),
  );
  return ['argument', ...constants];
}

/** Makes each changed file fail as it is loaded, in the languages where loading runs it. */
function failingOnLoad({ whole }: Story): Edits | undefined {
  const sources = whole.code.filter(isProduct).flatMap(({ after }) => after ?? []);
  const failure = {
    javascript: '\nif (Date.now()) throw new Error("gutted by pawl");\n',
    python: '\nraise SystemError("gutted by pawl")\n',
  };
  const edits = sources.flatMap(({ path, text, language }): [string, string][] =>
    language.id === 'javascript' || language.id === 'python' ? [[path, text + failure[language.id]]] : [],
  );
  // Types are checked and never loaded.
  const isOnlyRun = sources.length === edits.length && !sources.some(({ path }) => /\.[cm]?tsx?$/.test(path));
  return edits.length > 0 && isOnlyRun ? new Map(edits) : undefined;
}

export async function runGuttings(runs: TestRuns, story: Story, reading: Reading): Promise<Experiment[]> {
  const experiments: Experiment[] = [];
  const most = Math.max(RUNS.least, Math.min(RUNS.most, RUNS.ms / Math.max(runs.durationMs, 1)));
  const leansOnExamples = [...reading.tests.values()].flat().some(({ example }) => example);
  const tryEdits = async (subject: string, change: Experiment['change'], edits: Edits | undefined) => {
    const isDone = experiments.some((one) => one.subject === subject && one.change === change);
    if (!edits?.size || isDone || experiments.length >= most) return undefined;
    const isCompiled = [...edits.keys()].some((path) => /\.(go|rs|java)$/.test(path));
    let failedExamples: string[] | undefined;
    const run = await runs.runAltered(edits, {}, async (ran) => {
      // Examples may be slow, so they are asked only where their answer could count.
      const mayCount = runs.outcomeOf(ran, isCompiled).outcome === 'unnoticed' || leansOnExamples;
      if ((change === 'nothing' || change === 'other') && mayCount) failedExamples = await runs.failingExamples();
    });
    const result = runs.outcomeOf(run, isCompiled);
    experiments.push({ subject, change, ...result, failedExamples });
    return result.outcome;
  };
  const tryGutting = ({ id, source, node }: ProductFunction, gutting: Gutting) => {
    const splice = gut(source, node, gutting);
    return tryEdits(id, gutting, splice && editsOf([[source, [splice]]]));
  };
  /** Doing nothing is tried first. If that shows nothing, throwing tells whether the function is run at all. */
  const isCheckedAtAll = async (one: ProductFunction) => {
    if ((await tryGutting(one, 'nothing')) === 'noticed') return true;
    await tryGutting(one, 'throw');
    return false;
  };

  const tests = reading.all;
  const changed = changedFunctions(story.whole.code);
  const usersOf = ({ name }: ProductFunction) => tests.filter((test) => usesName(test, name));
  const called = changed.filter((one) => usersOf(one).length > 0);
  const hasNoticed = (test: TaskTest) => experiments.some((one) => one.change !== 'throw' && notices(test, one));
  for (const one of called.length > 0 ? called : changed.slice(0, 1)) {
    const isChecked = await isCheckedAtAll(one);
    const isRun = isChecked || experiments.at(-1)?.outcome === 'noticed';
    // An old function has old tests too, so more is tried only while some new test has yet to notice anything.
    const own = called.includes(one) ? usersOf(one) : [];
    const mayMatter = (one.isNew && isChecked) || (isRun && !own.every(hasNoticed)) || !own.every(pinsAValue);
    for (const gutting of mayMatter && isRun && own.length > 0 ? furtherGuttings(one, own) : [])
      await tryGutting(one, gutting);
    if (isRun && !own.every(hasNoticed) && !returnsTruth(one))
      (await tryGutting(one, 'number')) ?? (await tryGutting(one, 'text'));
  }

  for (const criterion of reading.criteria) {
    for (const demand of openValues(reading, criterion))
      await tryEdits(valueKey(demand.value), 'other', editsOf(editsAgainst(story, demand)));
    for (const one of functionsNamedBy(story, criterion).filter((named) => usersOf(named).length === 0))
      await isCheckedAtAll(one);
  }
  for (const one of changed.filter(({ id }) => !experiments.some(({ subject }) => subject === id)))
    await isCheckedAtAll(one);
  if (!experiments.some(({ outcome }) => outcome !== 'unnoticed') && changesMoreThanFunctions(story.whole.code))
    await tryEdits(CHANGED_FILES, 'throw', failingOnLoad(story));
  return experiments;
}
