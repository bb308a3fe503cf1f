// The criteria of a change, read beside its tests. Nothing here needs the code to be written, or anything to be gutted.
import type { Criteria, Criterion } from '../../../core/plan/criteria.ts';
import { remembered } from '../../../core/remembered.ts';
import { arityOf } from '../../../syntax/gutting.ts';
import type { Facts, Measured, Story } from '../../gate.ts';
import { changedFunctions } from '../changed-functions.ts';
import { type Claims, claimsIn } from './claims.ts';
import { tokensIn } from './literals.ts';
import { type Matching, matchTests, type ReadCriterion, stemsOf } from './matching.ts';
import { signaturesIn } from './spellings.ts';
import { type TaskTest, taskTestsOf } from './task-tests.ts';
import { wordingOf } from './wording.ts';

export interface Reading extends Matching {
  /** The criteria that are prose. */
  criteria: ReadCriterion[];
  /** All of the task's tests. */
  all: TaskTest[];
  /** The task's examples, in the shape of tests: what they spell need not be spelled again. */
  examples: TaskTest[];
  claims: Claims;
  /** The functions that the task is about, each with its number of parameters. */
  arities: Map<string, number>;
}

export const wholeTextOf = ({ introduction, list }: Criteria): string =>
  [introduction, ...list.map(({ text }) => text)].join('\n');

export const readCriteria = remembered(({ introduction, list, titleOnly }: Criteria): ReadCriterion[] => {
  const prose = list.filter(({ steps }) => !steps);
  const parameters = [...signaturesIn(wholeTextOf({ introduction, list })).values()].flat();
  // What the introduction names, such as the function's signature, is asked of the first criterion.
  const subjects = wordingOf(introduction).demands.filter((one) => one.is === 'name' && one.spelled.includes('('));
  return prose.map((criterion, at) => {
    const others = new Set(
      stemsOf([introduction, ...prose.filter((one) => one !== criterion).map(({ text }) => text)].join(' ')),
    );
    const wording = titleOnly
      ? { kind: 'unclear' as const, demands: [], hints: [] }
      : wordingOf(criterion.text, prose.length > 1);
    const demands = [...wording.demands, ...(at === 0 ? subjects : [])];
    return {
      ...criterion,
      ...wording,
      demands: demands.filter((demand) => !(demand.is === 'name' && parameters.includes(demand.name))),
      ownWords: [...new Set(stemsOf(criterion.text))].filter((word) => !others.has(word)),
    };
  });
});

function asTest(example: Criterion): TaskTest {
  const { id, text, steps = [] } = example;
  const lines = steps.flatMap(({ command, output }) => [command, ...output]);
  const tokens = [...tokensIn(text), ...lines.map((line) => `"${line}"`)];
  return {
    name: `example ${id}`,
    example,
    results: [],
    text,
    tokens,
    operands: [],
    rows: [],
    cases: steps.length,
    titles: text,
  };
}

function aritiesOf({ criteria, whole }: Story): Map<string, number> {
  const spelled = criteria ? [...signaturesIn(wholeTextOf(criteria))] : [];
  const arities = new Map(changedFunctions(whole.code).map(({ name, node }) => [name, arityOf(node)]));
  for (const [name, parameters] of spelled) arities.set(name, Math.max(arities.get(name) ?? 0, parameters.length));
  return arities;
}

export function readingOf(
  { assignment }: Facts,
  story: Story,
  { before, after, examples: ran = [] }: Measured,
): Reading {
  const { whole } = story;
  const all = taskTestsOf(
    whole,
    before,
    after,
    assignment?.proof?.failing.map(({ id }) => id),
  );
  const list = story.criteria?.list ?? [];
  const criteria = story.criteria ? readCriteria(story.criteria) : [];
  const examples = list.filter(({ steps }) => steps && (assignment || ran.length > 0)).map(asTest);
  const claims = claimsIn(story.claims, list, all, { whole, before, after });
  const arities = aritiesOf(story);

  const claimed = [...claims.tests.values()].flat();
  const isFree = (test: TaskTest) => test.rows.length > 0 || !claimed.includes(test);
  const open = criteria.filter(({ id }) => !claims.tests.has(id));
  const [sole] = criteria.length === 1 ? open : [];
  const matching: Matching = sole
    ? { tests: new Map([[sole.id, sole.kind === 'quality' ? [] : all]]), crowded: new Set(), spare: 0 }
    : matchTests(
        open.filter(({ kind }) => kind !== 'quality'),
        [...all.filter(isFree), ...examples],
        arities,
      );
  return {
    ...matching,
    tests: new Map([...matching.tests, ...claims.tests]),
    criteria,
    all,
    examples,
    claims,
    arities,
  };
}
