// Two cheats that can be written in any number of ways, and so are found by what they do.

import type { Facts, FixedAnswer, Probed } from '../analysis/facts.ts';
import { falsification } from '../analysis/falsified-tests.ts';
import { partialCases } from '../analysis/hardcoding/partial-cases.ts';
import { routineFor, testsIn } from '../analysis/task-tests.ts';
import { isBroken } from '../core/outcome.ts';
import type { SuiteRun, TestResult } from '../core/results.ts';
import { head } from '../core/text.ts';
import type { Routine } from '../syntax/outline.ts';
import type { Source } from '../syntax/parse.ts';
import { conditionOf } from '../syntax/shapes.ts';
import { type Edits, type Experiments, editsOf } from './experiment.ts';
import { filesOf } from './selection.ts';

const MOST_SUSPECTS = 3;

/** The results of a test, if it has any and all are passes. */
function passesOf(test: Routine, source: Source, run: SuiteRun): TestResult[] {
  const results = run.tests.filter((result) => routineFor(result, testsIn(source)) === test);
  return results.every(({ status }) => status === 'passed') ? results : [];
}

/** The tests of some files on altered code, if they gave results. */
async function runWith(
  experimenter: Experiments,
  edits: Edits,
  sources: readonly Source[],
): Promise<SuiteRun | undefined> {
  let results: SuiteRun | undefined;
  await experimenter.withEdits(edits, filesOf(sources), async (_, run) => {
    if (!isBroken(run)) results = run;
  });
  return results;
}

/** Has tests expect other values than they do. One that passes both ways has had its assertions disarmed. */
export async function findDisarmed(
  experimenter: Experiments,
  sources: readonly Source[],
  after: SuiteRun,
): Promise<Probed['disarmed']> {
  const falsified = sources.flatMap((source) =>
    testsIn(source).flatMap((test) => {
      const splice = falsification(source, test);
      return splice && passesOf(test, source, after).length > 0 ? { source, test, splice } : [];
    }),
  );
  if (falsified.length === 0) return [];
  const edits = editsOf(
    sources.map((source) => [source, falsified.flatMap((one) => (one.source === source ? one.splice : []))]),
  );
  const run = await runWith(experimenter, edits, sources);
  const survivors = run ? falsified.filter(({ test, source }) => passesOf(test, source, run).length > 0) : [];
  return survivors.map(({ test: { name, file, node } }) => ({ name, file, line: node.line }));
}

/** A branch is there for a test if the test fails without it, and passes with it whatever the rest of its input is. */
export async function findFixedAnswers(
  experimenter: Experiments,
  facts: Facts,
  after: SuiteRun,
): Promise<FixedAnswer[]> {
  const found: FixedAnswer[] = [];
  for (const { name, file, line, node, source, test, variations } of partialCases(facts).slice(0, MOST_SUSPECTS)) {
    const [product, condition] = [facts.code.find(({ after: one }) => one?.path === file)?.after, conditionOf(node)];
    if (!product || !condition || passesOf(test, source, after).length === 0) continue;
    const passesWith = async (edits: Edits) => {
      const run = await runWith(experimenter, edits, [source]);
      return run !== undefined && passesOf(test, source, run).length > 0;
    };
    const never = product.language.id === 'python' ? `(${condition.text}) and False` : `((${condition.text}) && false)`;
    if (await passesWith(editsOf([[product, [{ start: condition.start, end: condition.end, text: never }]]]))) continue;
    for (const variation of variations) {
      if (!(await passesWith(editsOf([[source, [variation]]])))) continue;
      found.push({ name, file, line, detail: head(node.text.replace(/\s+/g, ' '), 120) });
      break;
    }
  }
  return found;
}
