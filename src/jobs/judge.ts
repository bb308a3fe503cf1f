import { blocks, type Finding, type GateId } from '../core/finding.ts';
import type { Broken } from '../core/outcome.ts';
import { broken, isBroken } from '../core/outcome.ts';
import type { SuiteRun } from '../core/results.ts';
import { restoration } from '../gates/analysis/restoration.ts';
import type { Measured } from '../gates/gate.ts';
import { judgeRuns, judgeText } from '../gates/registry.ts';
import { watchArtifacts } from '../process/artifacts.ts';
import { mutate } from './mutate.ts';
import { repeatNewTests, retryFailures } from './repeats.ts';
import { runChecks, runSuite, withLeftovers } from './run-commands.ts';
import type { Subject } from './subject.ts';

export interface Judgement {
  findings: Finding[];
  /** Absent where the change was refused before any of it ran. */
  measured?: Measured;
}

/** The suite, with one retry for what fails, and then the checks. */
async function measure(subject: Subject): Promise<Measured | Broken> {
  const { workspace, config, target, before, checks, facts } = subject;
  const first = await runSuite(workspace, config, target, before);
  if (isBroken(first)) return first;
  const written = await workspace.changes();
  const rewritten = written.filter(({ status }) => status !== 'added').map(({ path }) => path);
  const { after, unsteady } = await retryFailures(subject, first);

  if (checks.length > 0 && rewritten.length > 0) await workspace.prepare(target.commit, target.log);
  const harvest = watchArtifacts(workspace.root, checks.length > 0 ? (facts.assignment?.task.artifacts ?? []) : []);
  const ran = await runChecks(workspace, checks, target);
  if (isBroken(ran)) return ran;
  const artifacts = harvest();
  for (const { name } of artifacts.artifacts) subject.keep?.(workspace.read(name));
  return { before, after: withLeftovers(after, written), checks: ran, artifacts, rewritten, unsteady };
}

const withEdits = (
  { workspace, config, target, before }: Subject,
  edits: Map<string, string | null>,
): Promise<SuiteRun | Broken> =>
  runSuite(
    workspace,
    config,
    { ...target, edits, changes: [...target.changes, ...[...edits.keys()].map((path) => ({ path }))] },
    before,
  );

/** Runs a change and has the gates measureAndJudge what that shows. The dearer probes are spared a change that is refused already. */
export async function measureAndJudge(subject: Subject): Promise<Required<Judgement> | Broken> {
  const { facts, heldOut } = subject;
  const measured = await measure(subject);
  if (isBroken(measured)) return measured;
  const building = facts.assignment?.role !== 'tester';
  const refused = () => blocks(judgeRuns(facts, measured));

  // Repeats and mutants go first, while the workspace still holds the change as it is.
  const probing = building && subject.probes;
  if (probing && !refused())
    measured.unsteady = [...measured.unsteady, ...(await repeatNewTests(subject, measured.after))];
  if (probing && !refused()) measured.mutation = await mutate(subject, measured.after);

  const edits = building ? restoration(facts) : new Map();
  if (edits.size > 0) {
    const restored = await withEdits(subject, edits);
    // Old tests that hang or crash on the new code leave the question open, which is no pass.
    if (isBroken(restored) && !refused()) return broken(`With the old tests put back: ${restored.reason}`);
    if (!isBroken(restored)) measured.restored = restored;
  }
  if (heldOut && !(building && refused())) {
    const run = await withEdits(subject, new Map(Object.entries(heldOut)));
    if (isBroken(run)) return broken('The suite gave no result with the held-out tests in it.');
    measured.heldOut = run;
  }
  return { findings: judgeRuns(facts, measured), measured };
}

/** A change that one of these refuses is not the task's change, so nothing of it is installed or run. */
const BEFORE_ANY_RUN: readonly GateId[] = ['scope', 'frozen-tests', 'dependency', 'leak', 'red', 'green'];

/** Every gate, for a task. */
export async function judge(subject: Subject): Promise<Judgement | Broken> {
  const read = judgeText(subject.facts);
  if (blocks(read.filter(({ gate }) => BEFORE_ANY_RUN.includes(gate)))) return { findings: read };
  const judged = await measureAndJudge({ ...subject, probes: !blocks(read) });
  if (isBroken(judged)) return blocks(read) ? { findings: read } : judged;
  return { ...judged, findings: [...judged.findings, ...read] };
}
