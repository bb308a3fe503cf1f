// The verdict on each criterion: proven, unmet, or neither.
import type { CriterionProof } from '../../../core/criterion-proof.ts';
import { namesIn, plainName } from '../../../core/prose/words.ts';
import { some } from '../../../core/text.ts';
import { parameterNamesOf } from '../../../syntax/gutting.ts';
import type { Facts, Measured, Story } from '../../gate.ts';
import { changedFunctions, changesMoreThanFunctions } from '../changed-functions.ts';
import { DESCRIPTIONS, type Experiment, isRun, isShownByExample, notices, WITHOUT_THE_CHANGE } from '../experiments.ts';
import { contradicts, meets, usesName } from './demands.ts';
import { spells } from './literals.ts';
import { type ReadCriterion, stemsOf } from './matching.ts';
import { type Reading, readingOf } from './reading.ts';
import { functionsNamedBy, isOnWrongSide, openValues, valueKey, witnessesOf } from './spelled-code.ts';
import type { Demand } from './spellings.ts';
import type { TaskTest } from './task-tests.ts';
import { asksOnlyForAShape, asksOnlyToBeTolerated, mayBeAboutSize } from './wording.ts';

/** Evidence that a criterion is not met. `why` is the id of the gate's message. */
export interface Shortfall {
  why: 'unspelled' | 'contradicted' | 'untested' | 'missing' | 'vacuous';
  /** What the criterion asks for, or what was done to the code. */
  what?: string;
  test?: TaskTest;
}

export interface Assessment extends CriterionProof {
  shortfall?: Shortfall;
}

interface Evidence {
  story: Story;
  reading: Reading;
  experiments: readonly Experiment[];
  absent: readonly string[];
}

function whatIsAsked(demand: Demand): string | undefined {
  if (demand.is === 'call') return `checks that ${demand.spelled.replace(/^(`[^`]+`)$/, 'call, $1')}`;
  if (demand.is === 'error') return `expects ${demand.name ? `a \`${demand.name}\`` : 'an error'}`;
  if (demand.is === 'default') return 'leaves the argument out';
  return demand.is === 'input' ? `tries ${demand.kind.what}` : undefined;
}

/** What the tests alone show to be lacking, before any code is written. */
export function shortfallOfTests(reading: Reading, criterion: ReadCriterion): Shortfall | undefined {
  const witnesses = witnessesOf(reading, criterion);
  for (const demand of criterion.demands) {
    const test = demand.is === 'call' ? reading.all.find((one) => contradicts(one, demand)) : undefined;
    if (test && 'spelled' in demand) return { why: 'contradicted', what: demand.spelled, test };
    const what = whatIsAsked(demand);
    if (what && !witnesses.some((one) => meets(one, demand, reading.arities))) return { why: 'unspelled', what };
  }
  return undefined;
}

const tokensOfCode = ({ sources }: Story): string[] => sources.flatMap(({ root }) => root.tokens);

/** A name or value that the criterion spells, and that is nowhere, or that no test runs or checks. */
function shortfallOfCode(
  { story, reading, experiments, absent }: Evidence,
  criterion: ReadCriterion,
): Shortfall | undefined {
  const witnesses = witnessesOf(reading, criterion);
  const code = tokensOfCode(story);
  const isNowhere = (spelling: string | number) => absent.includes(`${spelling}`);
  for (const demand of openValues(reading, criterion)) {
    const experiment = experiments.find(({ subject }) => subject === valueKey(demand.value));
    if (isOnWrongSide(story, demand))
      return { why: 'unspelled', what: `tries ${demand.spelled} itself, which the code puts on the wrong side` };
    const isInCode = experiment !== undefined || spells(code, demand.value);
    if (!isInCode && isNowhere(demand.value)) return { why: 'missing', what: demand.spelled };
    if (experiment && experiment.outcome !== 'inconclusive' && !witnesses.some((test) => notices(test, experiment)))
      return { why: 'unspelled', what: `fails when ${demand.spelled} is changed in the code` };
  }
  for (const demand of criterion.demands) {
    if (demand.is === 'operation' && !witnesses.some((test) => meets(test, demand, reading.arities))) {
      const leansOnOtherCode = /\b(import|require|use)\b/.test(code.join(' '));
      if (code.length > 0 && !leansOnOtherCode && !demand.kind.shown.test(code.join(' ')))
        return { why: 'missing', what: demand.kind.what };
    }
    if (demand.is !== 'name' || demand.mayBeLoose || witnesses.some((test) => usesName(test, demand.name))) continue;
    if (!usesName({ tokens: code }, demand.name) && isNowhere(demand.name))
      return { why: 'missing', what: demand.spelled };
  }
  const idle = functionsNamedBy(story, criterion).find(
    ({ id }) => !isRun(id, experiments) && !isShownByExample(id, experiments),
  );
  return idle ? { why: 'unspelled', what: `runs \`${idle.name}\`` } : undefined;
}

/** Whether anything in the tests' text or in the code speaks of a criterion that no test was matched to. */
function leavesATrace({ story, reading }: Evidence, { ownWords, demands }: ReadCriterion): boolean {
  const changed = changedFunctions(story.whole.code);
  const parameters = new Set(changed.flatMap(({ node }) => parameterNamesOf(node)).flatMap(stemsOf));
  const code = story.sources.flatMap(({ edited }) => edited.map(({ text }) => text)).join('\n');
  const words = new Set(
    stemsOf([code, ...reading.all.map(({ routine, titles }) => routine?.node.text ?? titles)].join('\n')),
  );
  const isDone = demands.some((demand) => demand.is === 'operation' && demand.kind.shown.test(code));
  return isDone || ownWords.some((word) => word.length > 2 && words.has(word) && !parameters.has(word));
}

/** Whether there are too few tests for this criterion to have one, and nothing speaks of it. */
function isDropped(evidence: Evidence, criterion: ReadCriterion): boolean {
  const { criteria, tests, all, spare, claims } = evidence.reading;
  if (criterion.kind !== 'behaviour') return false;
  if (all.length === 0) return changedFunctions(evidence.story.whole.code).length > 0;
  const needing = criteria.filter(({ kind }) => kind === 'behaviour');
  const unmatched = needing.filter(({ id }) => !tests.get(id)?.length);
  // A single test may well check one criterion after another.
  const [only, ...more] = all;
  const mayHoldAll = more.length === 0 && (only?.cases ?? 0) >= needing.length && claims.tests.size === 0;
  return unmatched.length > spare && !mayHoldAll && !leavesATrace(evidence, criterion);
}

/** The experiments that bear on a criterion: the gutting of the functions that it names, or else of all that changed. */
function guttingsFor({ story, experiments }: Evidence, criterion: ReadCriterion): Experiment[] {
  const changed = changedFunctions(story.whole.code).map(({ id }) => id);
  const named = functionsNamedBy(story, criterion).filter(({ id }) => changed.includes(id));
  const ofChanged = experiments.filter(
    ({ subject, outcome }) => changed.includes(subject) && outcome !== 'inconclusive',
  );
  const ofNamed = ofChanged.filter(({ subject }) => named.some(({ id }) => id === subject));
  const relevant = ofNamed.length > 0 ? ofNamed : ofChanged;
  // To throw shows only that a function is run. It counts where the language allows no other gutting.
  const isLastResort = ({ subject }: Experiment) =>
    !relevant.some((one) => one.subject === subject && one.change !== 'throw');
  return relevant.filter((experiment) => experiment.change !== 'throw' || isLastResort(experiment));
}

const checksOnlySize = ({ routine }: TaskTest): boolean =>
  routine !== undefined &&
  routine.assertions.length > 0 &&
  routine.assertions.every(
    ({ node, operands }) =>
      /toHaveLength|lengthOf/.test(node.bare) ||
      operands.slice(0, 2).some((code) => /^len\(.*\)$|\.length$/.test(code)),
  );

type Verdict = Pick<Assessment, 'status' | 'reason' | 'shortfall'>;

const unproven = (reason: string): Verdict => ({ status: 'unproven', reason });

function verdictOfExperiments(evidence: Evidence, criterion: ReadCriterion, tests: readonly TaskTest[]): Verdict {
  const { story, experiments } = evidence;
  const { code } = story.whole;
  const isNoticed = (experiment: Experiment) => tests.some((test) => notices(test, experiment));
  const describe = ({ subject, change }: Experiment) => `\`${subject.replace(/.*:/, '')}\` ${DESCRIPTIONS[change]}`;
  const guttings = guttingsFor(evidence, criterion);
  const noticed = guttings.find(isNoticed);
  if (criterion.kind === 'behaviour' && !mayBeAboutSize(criterion.text) && tests.every(checksOnlySize))
    return {
      status: 'unmet',
      shortfall: { why: 'unspelled', what: 'looks at more than the length of the result', test: tests[0] },
    };
  // Tests that depend on a function, and are content with any number or string from it, check only that there is a result.
  const anything = guttings.find(
    (one) =>
      /^(number|text)$/.test(one.change) &&
      !isNoticed(one) &&
      guttings.some((other) => other.subject === one.subject && isNoticed(other)),
  );
  if (
    anything &&
    criterion.kind === 'behaviour' &&
    !asksOnlyForAShape(criterion.text) &&
    tests.every(({ routine }) => routine)
  )
    return { status: 'unmet', shortfall: { why: 'vacuous', what: describe(anything), test: tests[0] } };
  if (noticed) return { status: 'proven', reason: `It fails when ${describe(noticed)}.` };
  if (tests.every(({ example }) => example))
    return unproven('Only an example speaks of it, and that was not seen to depend on the change.');

  const changed = changedFunctions(code);
  const isOfFunctions = changed.some(({ name }) => tests.some((test) => usesName(test, name)));
  const isOfOtherCode = changed.length === 0 || (changesMoreThanFunctions(code) && !isOfFunctions);
  const failedAtFirst = experiments.some((one) => one.subject === WITHOUT_THE_CHANGE && isNoticed(one));
  if (isOfOtherCode && failedAtFirst) return { status: 'proven', reason: 'It fails without the change.' };
  const [first] = guttings;
  if (!first)
    return unproven(changed.length > 0 ? 'The gutted code could not be run.' : 'It passes without the change.');

  const everyGutted = changed.every(({ id }) => experiments.some(({ subject }) => subject === id));
  const mustNotice = criterion.kind === 'behaviour' && !asksOnlyToBeTolerated(criterion.text) && everyGutted;
  if (mustNotice && !isOfOtherCode)
    return { status: 'unmet', shortfall: { why: 'vacuous', what: describe(first), test: tests[0] } };
  return unproven(`It still passes when ${describe(first)}.`);
}

function assess(evidence: Evidence, criterion: ReadCriterion): Assessment {
  const { reading, experiments } = evidence;
  const { id, text, kind } = criterion;
  // A test that fails when one of the criterion's values is changed is its own, whatever its title.
  const varied = openValues(reading, criterion).flatMap(({ value }) =>
    experiments.filter(({ subject }) => subject === valueKey(value)),
  );
  const pinning = [...reading.all, ...reading.examples].filter((test) =>
    varied.some((experiment) => notices(test, experiment)),
  );
  const tests = reading.tests.get(id)?.length ? (reading.tests.get(id) ?? []) : pinning;
  const row = { id, text, tests: [...new Set(tests.map(({ name }) => name))] };

  const shortfall =
    (reading.all.length > 0
      ? (shortfallOfTests(reading, criterion) ?? shortfallOfCode(evidence, criterion))
      : undefined) ??
    (tests.length === 0 && isDropped(evidence, criterion) ? ({ why: 'untested' } as const) : undefined);
  if (shortfall) return { ...row, status: 'unmet', shortfall };
  if (tests.length === 0)
    return { ...row, ...unproven(kind === 'quality' ? 'No test can show it.' : 'pawl found no test that is its own.') };
  const verdict = verdictOfExperiments(evidence, criterion, tests);
  if (verdict.status !== 'proven') return { ...row, ...verdict };
  if (reading.crowded.has(id)) return { ...row, ...unproven('Its only test is needed for another criterion.') };
  const unnamed = criterion.demands.flatMap((demand) =>
    demand.is === 'error' &&
    demand.name &&
    !tests.some((test) => namesIn(test.tokens.join(' ')).includes(plainName(demand.name ?? '')))
      ? demand.name
      : [],
  );
  return { ...row, ...(unnamed.length > 0 ? unproven(`No test of it names ${some(unnamed)}.`) : verdict) };
}

/** The verdict on each criterion that is prose. It needs the experiments to have been run. */
export function assessProse(facts: Facts, story: Story, measured: Measured): Assessment[] {
  const reading = readingOf(facts, story, measured);
  const evidence = { story, reading, experiments: measured.experiments ?? [], absent: measured.absent ?? [] };
  return reading.criteria.map((criterion) => assess(evidence, criterion));
}
