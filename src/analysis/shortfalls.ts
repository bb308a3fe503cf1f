// What the tests' text alone shows to be lacking, where no reviewer sets an exam. A rule belongs here only if it refuses no honest work.

import type { Criterion } from '../core/plan/criteria.ts';
import { isTestPath } from '../patterns/file-roles.ts';
import { demandedErrors } from '../prose/criterion.ts';
import type { Facts, Measured } from './facts.ts';
import { tokensIn } from './literals.ts';
import { contradicting, literalSamples, mentions } from './samples.ts';
import { oldTestsAmong, type TaskTest, testsOfStory } from './task-tests.ts';

/** `why` is the id of the gate's message, and `what` what the criterion asks for. */
export interface Shortfall {
  why: 'unspelled' | 'contradicted';
  what: string;
  test?: TaskTest;
}

const EXPECTS_AN_ERROR = /throw|raises|reject|panic|recover|catch|except|err|stderr|status|exit_?code|returncode/i;

const hasExam = ({ toProve }: Facts, { probed }: Measured): boolean =>
  probed?.exam ? probed.exam.some(({ experiment }) => experiment) : toProve?.awaitsExam === true;

/** By the criterion's id. */
export function shortfallsOf(facts: Facts, measured: Measured): Map<string, Shortfall> {
  const { criteria, relatedTests = [] } = facts.toProve ?? {};
  const own = hasExam(facts, measured) ? [] : testsOfStory(facts, measured);
  if (!criteria || criteria.titleOnly || own.length === 0) return new Map();
  const all = [...own, ...oldTestsAmong(relatedTests, measured.after)];
  const examples = tokensIn(criteria.list.flatMap(({ steps, text }) => (steps ? text : [])).join('\n'));
  // A script of plain assertions, or a file of data, has no test that pawl can pick out.
  const otherFiles = (facts.toProve?.whole.changes ?? []).filter(
    ({ path }) => isTestPath(path) && !all.some(({ file }) => file === path),
  );
  const witnesses = [
    ...all,
    { tokens: examples },
    ...otherFiles.map(({ after = '' }) => ({ tokens: tokensIn(after) })),
  ];

  function shortfallOf({ text }: Criterion): Shortfall | undefined {
    for (const sample of literalSamples(text)) {
      const test = contradicting(all, sample);
      if (test && own.includes(test)) return { why: 'contradicted', what: sample.spelled, test };
    }
    const expectsAnError = witnesses.some(({ tokens }) => EXPECTS_AN_ERROR.test(tokens.join(' ')));
    const [error] = expectsAnError || examples.length > 0 ? [] : demandedErrors(text);
    const sample = literalSamples(text).find((one) => !witnesses.some((test) => mentions(test, one)));
    const what = error ? `expects a \`${error}\`` : sample && `checks that ${sample.spelled}`;
    return what ? { why: 'unspelled', what } : undefined;
  }
  return new Map(
    criteria.list.flatMap((criterion) => {
      const shortfall = criterion.steps ? undefined : shortfallOf(criterion);
      return shortfall ? [[criterion.id, shortfall]] : [];
    }),
  );
}
