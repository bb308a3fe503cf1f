// The experiments that show whether a task's tests depend on what its code does. They can refuse tests, and prove no criterion.

import { changedFunctions, changesMoreThanFunctions, type ProductFunction } from '../analysis/changed-functions.ts';
import { isProduct } from '../analysis/code.ts';
import { CHANGED_FILES, type Experiment } from '../analysis/experiments.ts';
import type { ToProve } from '../analysis/facts.ts';
import { notices, type TaskTest, usesName } from '../analysis/task-tests.ts';
import { isOneOf } from '../patterns/choices.ts';
import { CONSTANTS, type Gutting, gut } from '../syntax/gutting.ts';
import { isReturn } from '../syntax/shapes.ts';
import { type Edits, type Experiments, editsOf } from './experiment.ts';
import type { Repeated } from './repeats.ts';
import type { RunnableChange } from './runnable-change.ts';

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
    (kind) => !isOneOf(kind, ['true', 'false']) && loose !== '' && (isTyped || SETTLES_FOR[kind].test(loose)),
  );
  return ['argument', ...constants];
}

/** Makes each changed file fail as it is loaded, in the languages where loading runs it. */
function failingOnLoad({ whole }: ToProve): Edits | undefined {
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

/** A test of types alone runs no code, and rightly passes whatever a function does. */
const isOfTypes = ({ file = '', text }: TaskTest): boolean =>
  /\.(test|spec)-d\./.test(file) || /\b(expectTypeOf|assertType|expectType)\b/.test(text);

/** Guts the changed functions that are not `settled`, those that the tests name first. */
export async function runGuttings(
  { examples = [], target }: RunnableChange,
  experimenter: Experiments,
  toProve: ToProve,
  all: readonly TaskTest[],
  { selection, durationMs }: Pick<Repeated, 'selection' | 'durationMs'>,
  isSettled: (one: ProductFunction) => boolean = () => false,
): Promise<Experiment[]> {
  const tests = all.filter((test) => !isOfTypes(test));
  const experiments: Experiment[] = [];
  const most = tests.length === 0 ? 0 : Math.max(RUNS.least, Math.min(RUNS.most, RUNS.ms / Math.max(durationMs, 1)));
  const tryEdits = async (subject: string, change: Experiment['change'], edits: Edits | undefined) => {
    const isDone = experiments.some((one) => one.subject === subject && one.change === change);
    if (!edits?.size || isDone || experiments.length >= most) return undefined;
    target.progress?.(`gutting ${subject}, experiment ${experiments.length + 1} of at most ${Math.ceil(most)}`);
    let breaksAnExample: boolean | undefined;
    const { outcome, failed } = await experimenter.withEdits(edits, selection, async (shown) => {
      // Examples may be slow, so they are asked only where their answer could count.
      if (change === 'nothing' && shown.outcome === 'passed' && examples.length > 0)
        breaksAnExample = await experimenter.breaksAnExample();
    });
    experiments.push({
      subject,
      change,
      outcome,
      failed: failed.length > 0 ? failed.map(({ id }) => id) : undefined,
      breaksAnExample,
    });
    return outcome;
  };
  const tryGutting = ({ id, source, node }: ProductFunction, gutting: Gutting) => {
    const splice = gut(source, node, gutting);
    return tryEdits(id, gutting, splice && editsOf([[source, [splice]]]));
  };

  const changed = changedFunctions(toProve.whole.code);
  const usersOf = ({ name }: ProductFunction) => tests.filter((test) => usesName(test, name));
  const hasNoticed = (test: TaskTest) => experiments.some((one) => one.change !== 'throw' && notices(test, one));
  const open = changed.filter((one) => !isSettled(one));
  for (const one of open.toSorted((a, b) => Math.sign(usersOf(b).length) - Math.sign(usersOf(a).length))) {
    // Doing nothing is tried first. If that shows nothing, throwing tells whether the function is run at all.
    const isChecked = (await tryGutting(one, 'nothing')) === 'failed';
    const isRun = isChecked || (await tryGutting(one, 'throw')) === 'failed';
    const own = usersOf(one);
    if (!isRun || own.length === 0) continue;
    // An old function has old tests too, so more is tried only while some new test has yet to notice anything.
    const mayMatter = (one.isNew && isChecked) || !own.every(hasNoticed) || !own.every(pinsAValue);
    for (const gutting of mayMatter ? furtherGuttings(one, own) : []) await tryGutting(one, gutting);
  }
  const isNothingSeen = open.length === changed.length && experiments.every(({ outcome }) => outcome === 'passed');
  if (isNothingSeen && changesMoreThanFunctions(toProve.whole.code))
    await tryEdits(CHANGED_FILES, 'throw', failingOnLoad(toProve));
  return experiments;
}
