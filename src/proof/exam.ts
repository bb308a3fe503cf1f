// Runs what the reviewer set: for each criterion, a test that should fail or a mistake that a test should notice.
// pawl only lays text over the change and runs the project's tests, so this works for any language, template or setting.

import { isUtf8 } from 'node:buffer';
import { isInlineTest } from '../analysis/code.ts';
import type { Examined } from '../analysis/experiments.ts';
import type { Measured } from '../analysis/facts.ts';
import { steersTheTests } from '../analysis/restoration.ts';
import { testsIn } from '../analysis/task-tests.ts';
import { unconditionalFailure } from '../analysis/unpassable.ts';
import type { ExamExperiment } from '../core/criterion-proof.ts';
import { head, inert, parseJson } from '../core/text.ts';
import { isPlanPath } from '../core/widening.ts';
import { judgeText } from '../gates/registry.ts';
import { kindsOf, readBlobBytes } from '../git/trees.ts';
import { isTestPath } from '../patterns/file-roles.ts';
import { count } from '../prose/phrases.ts';
import { MAX_SOURCE_CHARS, parse, type Source } from '../syntax/parse.ts';
import { blot, findSecrets } from '../syntax/secrets.ts';
import type { ExamAnswer } from './exam-answer.ts';
import type { Experiments } from './experiment.ts';
import { gatherFacts } from './facts.ts';
import { didNotRun, outcomeOf, type Shown } from './outcome.ts';
import { runSuite } from './run-commands.ts';
import type { RunnableChange } from './runnable-change.ts';
import { filesOf } from './selection.ts';

const MOST_MUTANT_CHARS = 2000;
const MOST_TEST_CHARS = 64_000;
/** A relative path of plain names, outside .git, .pawl and node_modules. */
const PLAIN_PATH = /^(?!.*(^|\/)(\.\.?|\.git|\.pawl|node_modules)(\/|$))[\p{L}\p{N}_.@+-]+(\/[\p{L}\p{N}_.@+-]+)*$/iu;

type Mutant = NonNullable<ExamAnswer['mutant']>;
export type Counterexample = NonNullable<ExamAnswer['counterexample']>;

async function mutatedText(
  { git, target, facts }: RunnableChange,
  { path, old, new: changed }: Mutant,
): Promise<string | Shown> {
  if (old.length + changed.length > MOST_MUTANT_CHARS)
    return didNotRun(`It is longer than ${MOST_MUTANT_CHARS} characters.`);
  if (isPlanPath(path) || isTestPath(path) || steersTheTests(path))
    return didNotRun(`${path} is not the product's own code.`);
  const file =
    (await kindsOf(git, target.tree, [path])).get(path) === 'file'
      ? await readBlobBytes(git, [`${target.tree}:${path}`])
      : undefined;
  const [bytes] = [...(file?.values() ?? [])].map((one) => one.bytes);
  if (!bytes || !isUtf8(bytes) || bytes.length > MAX_SOURCE_CHARS)
    return didNotRun(`The change has no text file ${path}.`);

  const text = bytes.toString();
  const asInFile = (part: string) => (text.includes('\r\n') ? part.replace(/\r?\n/g, '\r\n') : part);
  const pieces = old === '' ? [] : text.split(asInFile(old));
  if (pieces.length !== 2)
    return didNotRun(
      `Its old text stands ${count(Math.max(0, pieces.length - 1), 'time')} in ${path}, and must stand once.`,
    );
  const mutated = pieces.join(asInFile(changed));
  if (mutated === text) return didNotRun('It changes nothing.');

  const [was, is] = [await parse(path, text), await parse(path, mutated)];
  const errorsIn = (source?: Source) => source?.root.all(({ type }) => type === 'ERROR').length ?? 0;
  if (
    errorsIn(is) > errorsIn(was) ||
    (path.endsWith('.json') && parseJson(text) !== undefined && parseJson(mutated) === undefined)
  )
    return didNotRun(`${path} no longer parses.`);
  // Rust keeps tests beside the code, and a tester's helper may lie anywhere.
  const testsOf = (source?: Source) =>
    source?.root
      .all(isInlineTest)
      .map((node) => node.text)
      .join() ?? '';
  const isTesters = facts.assignment?.frozenTests?.files.includes(path) && !path.endsWith('.rs');
  return isTesters || testsOf(was) !== testsOf(is) ? didNotRun(`It changes a test in ${path}.`) : mutated;
}

/** The task's own tests go first, since they are quick. It has survived only once every test has passed on it. */
async function runMutant(
  change: RunnableChange,
  experimenter: Experiments,
  measured: Measured,
  mutant: Mutant,
): Promise<Shown> {
  const text = await mutatedText(change, mutant);
  if (typeof text !== 'string') return text;
  const { after, unsteady, probed } = measured;
  const own = probed?.selection;
  const related = after.selectable ? filesOf(change.facts.toProve.relatedTests) : undefined;
  const addsTests = related && !related.files.every((file) => own?.files.includes(file) && !own.titles);
  let shown = didNotRun('');
  for (const selection of [...(own ? [own] : []), ...(addsTests ? [related] : []), undefined]) {
    shown = await experimenter.withEdits(new Map([[mutant.path, text]]), selection);
    if (shown.outcome === 'failed' || (shown.outcome === 'did-not-run' && selection !== related)) break;
  }
  const steady = shown.failed.filter(({ id }) => !unsteady.some((test) => test.id === id));
  return steady.length < shown.failed.length && steady.length === 0
    ? didNotRun('Only a flaky test failed.')
    : { ...shown, failed: steady };
}

/** Why a counterexample may not become one of the tests, if it may not. It passes the same gates as a tester's file. */
async function counterexampleFault(
  { git, target, facts }: RunnableChange,
  { path, text }: Counterexample,
): Promise<string | undefined> {
  if (text.length > MOST_TEST_CHARS) return `It is longer than ${MOST_TEST_CHARS} characters.`;
  if (path.length > 200 || !PLAIN_PATH.test(path) || !isTestPath(path) || steersTheTests(path))
    return `${path} is no name for a test file.`;
  const folders = path.split('/').map((_, at, parts) => parts.slice(0, at + 1).join('/'));
  const kinds = await kindsOf(git, target.tree, folders);
  if (kinds.has(path) || [...kinds.values()].some((kind) => kind !== 'folder')) return `${path} is not a new file.`;

  const { assignment } = facts;
  const asTester = assignment && {
    ...assignment,
    role: 'tester' as const,
    frozenTests: undefined,
    counterexamples: [path],
    task: { ...assignment.task, allow: [] },
  };
  const own = await gatherFacts(git, target.tree, [{ path, status: 'added', kind: 'file', after: text }], asTester);
  const cannotPass = own.code.flatMap(({ after }) =>
    testsIn(after).filter((test) => after && unconditionalFailure(after, test)),
  );
  const [finding] = judgeText(own).filter(({ severity }) => severity === 'block');
  return finding?.message ?? (cannotPass[0] && `The test "${cannotPass[0].name}" can never pass.`);
}

/** It is an agent's test of the real code, and so runs as a tester's does. It counts only if it fails twice. */
export async function runCounterexample(
  change: RunnableChange,
  { after }: Measured,
  counterexample: Counterexample,
): Promise<Shown> {
  const { workspace, config, target } = change;
  const { path, text } = counterexample;
  const fault = await counterexampleFault(change, counterexample);
  if (fault) return didNotRun(fault);
  const source = await parse(path, text);
  const run = async (alone: boolean) => {
    const selection = after.selectable && source ? filesOf([source]) : undefined;
    const timeoutMs = Math.min(3 * after.record.durationMs + 60_000, config.timeout);
    const withTest = { ...target, changes: [{ path }], edits: new Map([[path, text]]), selection, timeoutMs, alone };
    return outcomeOf(await runSuite(workspace, config, withTest, after), after, text);
  };
  const first = await run(false);
  const second = first.outcome === 'failed' ? await run(true) : first;
  return second.outcome === first.outcome ? first : didNotRun('It failed once, and not when it was run again.');
}

/** Runs each answer's experiment, in a workspace of the change that `measured` is of. */
export async function runExam(
  change: RunnableChange,
  experimenter: Experiments,
  measured: Measured,
  answers: readonly ExamAnswer[],
): Promise<Examined[]> {
  const exam: Examined[] = [];
  const used = new Map<string, string>();
  for (const [at, { id, met, why, mutant, counterexample }] of answers.entries()) {
    change.target.progress?.(`criterion ${id} (${at + 1} of ${answers.length})`);
    const offered = counterexample ?? mutant;
    if (!offered) {
      exam.push({ id, met, why, failed: [] });
      continue;
    }
    const path = offered.path.replace(/^\.\//, '');
    const key = counterexample ? path : JSON.stringify([path, mutant?.old, mutant?.new]);
    const shown = used.has(key)
      ? didNotRun(`Criterion ${used.get(key)} has it already, and one experiment speaks for one criterion.`)
      : await ('text' in offered
          ? runCounterexample(change, measured, { ...offered, path })
          : runMutant(change, experimenter, measured, { ...offered, path }));
    used.set(key, used.get(key) ?? id);
    // What is stored and shown is bounded, and only a counterexample that failed is worth keeping.
    const secrets = [
      ...change.facts.secrets,
      ...(await findSecrets([{ path, status: 'added', kind: 'file', after: `${why}\n${mutant?.new}` }])),
    ];
    const [{ outcome }, kept] = [shown, (text: string) => blot(head(text, MOST_MUTANT_CHARS), secrets)];
    const experiment: ExamExperiment =
      'text' in offered
        ? {
            kind: 'counterexample',
            path: head(inert(path), 200),
            text: outcome === 'failed' ? offered.text : '',
            outcome,
          }
        : { kind: 'mutant', path: head(inert(path), 200), old: kept(offered.old), new: kept(offered.new), outcome };
    const reason = shown.reason && kept(head(inert(shown.reason), 400));
    exam.push({ id, met, why: why && kept(why), experiment, failed: shown.failed, reason });
  }
  return exam;
}
