// The one judge of a change, for a task, a sync, a round of a loop and `pawl check`.

import type { ProductFunction } from '../analysis/changed-functions.ts';
import { type Measured, NOTHING_FOUND } from '../analysis/facts.ts';
import { namedTestsIn } from '../analysis/named-tests.ts';
import { asserts, literalSamples } from '../analysis/samples.ts';
import { shortfallsOf } from '../analysis/shortfalls.ts';
import { oldTestsAmong, type TaskTest, testsOfStory } from '../analysis/task-tests.ts';
import type { CriterionProof } from '../core/criterion-proof.ts';
import { blocks, type Finding, type GateId } from '../core/finding.ts';
import { type Broken, broken, isBroken, RUN_STOPPED } from '../core/outcome.ts';
import { CONFIG_FILE } from '../core/plan/paths.ts';
import { fails, failsBesideTests } from '../core/results.ts';
import { judgeRuns, judgeText } from '../gates/registry.ts';
import { functionOf, type Sample } from '../prose/criterion.ts';
import { some } from '../prose/phrases.ts';
import type { Selection } from '../runners/runner.ts';
import { blot } from '../syntax/secrets.ts';
import { runExam } from './exam.ts';
import { type ExamAnswer, examIn } from './exam-answer.ts';
import { Experiments } from './experiment.ts';
import { runGuttings } from './gutting.ts';
import { measureChange } from './measure.ts';
import { canExperiment } from './probes.ts';
import type { RunnableChange } from './runnable-change.ts';
import { proofOf } from './verdict.ts';

export interface Judgement {
  findings: Finding[];
  /** Absent where the change was refused before any of it ran. */
  measured?: Measured;
  criteria?: CriterionProof[];
}

/** A change that one of these refuses is not the task's change, so nothing of it is installed or run. */
const BEFORE_ANY_RUN: readonly GateId[] = ['scope', 'frozen-tests', 'dependency', 'leak', 'red', 'green', 'criteria'];

/** The tests that ran and passed, and that assert just a sample. One that passes when the function does nothing calls another. */
function testsOfSample(sample: Sample, tests: readonly TaskTest[], { probed = NOTHING_FOUND }: Measured): string[] {
  const name = functionOf(sample);
  const idle = probed.experiments.filter(({ subject, change }) => change === 'nothing' && subject.endsWith(`:${name}`));
  const isIdle =
    idle.length > 0 &&
    idle.every(({ outcome }) => outcome === 'passed') &&
    !/^(null|None|nil|undefined|false|0|"")$/i.test(sample.result);
  const passed = tests.filter(
    ({ results }) => results.length > 0 && results.every(({ status }) => status === 'passed'),
  );
  return isIdle ? [] : passed.filter((test) => asserts(test, sample)).map((test) => test.name);
}

/** The table of proof: each criterion with its tests and its verdict, as far as the measuring got. */
function criteriaOfChange({ facts }: RunnableChange, measured: Measured | undefined): CriterionProof[] | undefined {
  const { criteria, relatedTests } = facts.toProve;
  const own = measured ? testsOfStory(facts, measured) : [];
  const hasSamples = criteria?.list.some(({ text }) => literalSamples(text).length > 0);
  const all = measured && hasSamples ? [...own, ...oldTestsAmong(relatedTests, measured.after)] : own;
  const [named, shortfalls] = measured
    ? [namedTestsIn(facts.toProve, own, measured.after), shortfallsOf(facts, measured)]
    : [];
  return criteria?.list.map((criterion) => {
    const { id, text } = criterion;
    const samples = measured ? literalSamples(text) : [];
    return proofOf(criterion, {
      isMeasured: measured?.probed !== undefined,
      exampleRuns: measured?.examples?.filter((run) => run.example === id) ?? [],
      sampleTests: samples.map((sample) => (measured ? testsOfSample(sample, all, measured) : [])),
      examined: measured?.probed?.exam?.find((one) => one.id === id),
      shortfall: shortfalls?.get(id),
      named: named?.tests.get(id) ?? (criteria.list.length === 1 ? own.map(({ name }) => name) : []),
    });
  });
}

/** One warning says all that is unproven. A task that is no feature has no tests, so nobody expects otherwise of it. */
function unprovenWarning(
  { facts }: RunnableChange,
  criteria: readonly CriterionProof[] = [],
  { probed }: Measured,
): Finding[] {
  const exam = probed?.exam;
  const ids = criteria.flatMap(({ id, status }) => (status === 'unproven' ? id : []));
  const isFinal = exam !== undefined || !facts.toProve.awaitsExam;
  if (ids.length === 0 || !isFinal || (facts.assignment?.task.kind ?? 'feature') !== 'feature') return [];
  const toGetAnExam = facts.assignment ? `set agents.reviewer in ${CONFIG_FILE}` : 'add --review';
  const message = `${ids.length === 1 ? `Criterion ${ids} is` : `Criteria ${some(ids, 20)} are`} unproven.`;
  const fix = exam ? 'Check that yourself.' : `Check that yourself, or have a reviewer set an exam: ${toGetAnExam}.`;
  return [{ gate: 'criteria', severity: 'warn', message, fix }];
}

function judgementOf(change: RunnableChange, measured: Measured): Judgement {
  const { facts } = change;
  const { restored } = measured;
  // With no plan, a test may be deleted or loosened if the old ones all pass on the new code.
  const oldTestsPass =
    !facts.assignment &&
    !facts.unattended &&
    restored &&
    restored.tests.length > 0 &&
    !restored.tests.some(fails) &&
    !failsBesideTests(restored);
  const findings = [...judgeRuns(facts, measured), ...judgeText({ ...facts, oldTestsPass })];
  const criteria = criteriaOfChange(change, measured);
  return {
    measured,
    criteria,
    findings: blocks(findings) ? findings : [...findings, ...unprovenWarning(change, criteria, measured)],
  };
}

/** Every gate. Without `probes`, the change has cleared them once, and is only measured again on another commit. */
export async function judge(change: RunnableChange, { probes = true } = {}): Promise<Judgement | Broken> {
  const { facts } = change;
  const read = judgeText(facts);
  const unrun = () => ({ findings: read, criteria: criteriaOfChange(change, undefined) });
  // With a person to read its report, all of a change is run. Unattended, nothing that a gate refuses is.
  const isGoverned = facts.assignment !== undefined || facts.unattended !== undefined;
  if (isGoverned && blocks(read.filter(({ gate }) => facts.unattended || BEFORE_ANY_RUN.includes(gate))))
    return unrun();
  const measured = await measureChange(change, probes && !(isGoverned && blocks(read)));
  if (!isBroken(measured)) return judgementOf(change, measured);
  return isGoverned && blocks(read) ? unrun() : broken(blot(measured.reason, facts.secrets));
}

/** For a change that has moved to another commit. A mutant that proved a criterion there must make a test fail here too. */
export async function judgeAgain(
  change: RunnableChange,
  earlier: readonly CriterionProof[],
  selection?: Selection,
): Promise<Judgement | Broken> {
  const judgement = await judge(change, { probes: false });
  if (isBroken(judgement) || !judgement.measured || blocks(judgement.findings)) return judgement;
  const probed = { ...NOTHING_FOUND, selection };
  const measured = { ...judgement.measured, probed };
  const byMutant = earlier.filter(({ basis }) => basis === 'mutant');
  const exam = await runExam(change, new Experiments(change, measured.after), measured, examIn(byMutant));
  if (change.workspace.signal.aborted) return broken(RUN_STOPPED);
  const now = criteriaOfChange(change, { ...measured, probed: { ...probed, exam } }) ?? [];
  const criteria = earlier.map((one) => (byMutant.includes(one) && now.find(({ id }) => id === one.id)) || one);
  return { ...judgement, criteria };
}

/** Judges a change that has cleared the gates again, with the reviewer's exam. What that leaves open is gutted. */
export async function judgeWithExam(
  change: RunnableChange,
  measured: Measured,
  answers: readonly ExamAnswer[],
): Promise<Judgement | Broken> {
  const { facts, workspace } = change;
  const { after, probed } = measured;
  // Only a change that was refused has had no probes, and no exam can lift that.
  if (!probed) return judgementOf(change, measured);
  const { selection, selectionMs: durationMs = after.record.durationMs } = probed;
  const experimenter = new Experiments(change, after);
  const prose = facts.toProve.criteria?.list.filter(({ steps }) => !steps) ?? [];
  const exam = await runExam(
    change,
    experimenter,
    measured,
    answers.filter(({ id }) => prose.some((one) => one.id === id)),
  );

  const verdicts = criteriaOfChange(change, { ...measured, probed: { ...probed, exam } }) ?? [];
  const wasTried = ({ id, status }: CriterionProof) =>
    status === 'proven' || exam.some((one) => one.id === id && one.experiment?.outcome === 'passed');
  const isOpen =
    !verdicts.some(({ status }) => status === 'unmet') && (verdicts.length === 0 || !verdicts.every(wasTried));
  const isSettled = ({ source, node }: ProductFunction) =>
    exam.some(
      ({ experiment: one }) =>
        one?.kind === 'mutant' &&
        one.outcome !== 'did-not-run' &&
        one.path === source.path &&
        node.text.includes(one.old.trim()),
    );
  const tests = testsOfStory(facts, measured);
  const guttings =
    isOpen && canExperiment(tests, after)
      ? await runGuttings(change, experimenter, facts.toProve, tests, { selection, durationMs }, isSettled)
      : [];
  // An experiment that was cut short has found nothing, and that is no pass.
  if (workspace.signal.aborted) return broken(RUN_STOPPED);
  const experiments = [...probed.experiments, ...guttings];
  const whyNoExperiments = probed.whyNoExperiments ?? experimenter.whySkipped;
  return judgementOf(change, { ...measured, probed: { ...probed, exam, experiments, whyNoExperiments } });
}
