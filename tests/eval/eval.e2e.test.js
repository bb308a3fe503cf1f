import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { labelScores, passAtK, passHatK, rankingScores, wilson } from '../../src/core/metrics.ts';
import { METRICS } from '../support/tools.js';
import { lacks, world } from '../support/world.js';

const bare = (files = {}) => {
  const w = world({ config: null, story: null });
  w.write(files);
  return { w, measure: (...args) => w.pawl('--json', 'eval', ...args) };
};

test('repeat gives both estimates from fresh worktrees, and is a gate on request', async () => {
  const { w, measure } = bare({ uncommitted: '' });
  const { code, json } = await measure(
    'repeat',
    '-n',
    '10',
    '-k',
    '3',
    '--require',
    'pass^3=0.5',
    '--',
    'test -e uncommitted -a ! -e mark && touch mark && test $PAWL_RUN -le 7',
  );
  expect([code, json.passAtK.toFixed(4), json.passHatK.toFixed(4), json.instrumentFailures, w.exists('mark')]).toEqual([
    1,
    '0.9917',
    '0.2917',
    0,
    false,
  ]);
  expect(json.intervals.passHatK.map((bound) => bound > json.passHatK)).toEqual([false, true]);
});

test('a time-out or crash is counted apart, and with nothing scored there is no score', async () => {
  const { measure } = bare({
    'cases.csv': 'id,command\nsteady,true\nshaky,case $PAWL_RUN in 1) kill -9 $$;; 2) sleep 9;; 3) false;; esac\n',
  });
  expect((await measure('repeat', '-n', '4', '-k', '2', '--timeout', '1s', '--cases', 'cases.csv')).json).toMatchObject(
    { passAtK: 1, passHatK: 0.5, instrumentFailures: 2, scored: 6 },
  );
  expect(await measure('repeat', '-n', '2', '--', 'no-such-program')).toMatchObject({
    code: 4,
    json: { passAtK: null, passHatK: null, instrumentFailures: 2 },
  });
  for (const args of [['-n', '2', '-k', '3', 'true'], ['--require', '9', 'true'], []])
    expect((await measure('repeat', ...args)).code).toBe(2);
});

test('a retriever and a decider are scored on what they answer, and a malformed answer is no answer', async () => {
  const { measure } = bare({
    'r.jsonl':
      '{"query": "[\\"x\\", \\"a\\"]", "relevant": ["a", "b"]}\r\n\r\n{"query": "[oops", "relevant": {"a": 2}}\n',
    'd.csv': '\ufeffMy cases\n\nInput;Label\nyes;Yes\nno;yes\nabstain;no\n"{oops";no\n',
    'bad.csv': 'input,label\nx,y\nz,\n',
  });
  expect((await measure('retriever', 'r.jsonl', '-k', '2', '--', 'cat')).json).toMatchObject({
    hit: 1,
    recall: 0.5,
    precision: 0.5,
    mrr: 0.5,
    instrumentFailures: 1,
  });
  expect((await measure('decider', 'd.csv', '--', 'cat')).json).toMatchObject({
    accuracy: 1 / 3,
    abstentions: 1,
    instrumentFailures: 1,
    confusion: { yes: { yes: 1, no: 1 } },
  });
  for (const [kind, file] of [
    ['retriever', 'r.jsonl'],
    ['decider', 'd.csv'],
  ])
    expect((await measure(kind, file, '--', 'false')).code).toBe(4);
  expect(await measure('decider', 'bad.csv', '--', 'cat')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('bad.csv:3'),
  });
});

const INDEPENDENT = `
import itertools, json, sys
from scipy.stats import binomtest
from sklearn import metrics as m
def scores(c):
    n, passes, k, ranking, grades, pairs = (c[x] for x in "n passes k ranking grades pairs".split())
    draws = list(itertools.combinations([i < passes for i in range(n)], k))
    ci = binomtest(passes, n).proportion_ci(method="wilson")
    truth, score = [grades[i] for i in ranking], [-i for i in range(len(ranking))]
    relevant, top = [g > 0 for g in truth], [i < k for i in range(len(truth))]
    first = [i == relevant.index(True) for i in range(len(truth))]
    hit = any(relevant[:k])
    wanted, given = [p["wanted"] for p in pairs], [p["given"] or "-" for p in pairs]
    labels = sorted(set(wanted + given) - {"-"})
    p, r, _, _ = m.precision_recall_fscore_support(wanted, given, labels=labels, zero_division=0)
    return [sum(map(any, draws)) / len(draws), sum(map(all, draws)) / len(draws), ci.low, ci.high, hit * 1,
        m.recall_score(relevant, top), m.precision_score(relevant, top), hit * m.label_ranking_average_precision_score([first], [score]),
        m.ndcg_score([truth], [score], k=k), m.accuracy_score(wanted, given), *p, *r, *m.confusion_matrix(wanted, given, labels=labels).ravel()]
print(json.dumps([[float(x) for x in scores(c)] for c in json.load(sys.stdin)]))`;

test.skipIf(lacks('sklearn'))('every metric agrees with scikit-learn, SciPy and plain counting', () => {
  const label = fc.constantFrom('a', 'b', 'c');
  const arbitrary = fc.record({
    n: fc.constant(8),
    passes: fc.nat(8),
    k: fc.integer({ min: 1, max: 6 }),
    ranking: fc.shuffledSubarray([0, 1, 2, 3, 4, 5], { minLength: 6 }),
    grades: fc.array(fc.nat(2), { minLength: 5, maxLength: 5 }).map((grades) => [...grades, 1]),
    pairs: fc.array(fc.record({ wanted: label, given: fc.option(label) }), { minLength: 3 }),
  });
  const cases = fc.sample(arbitrary, { seed: 1, numRuns: 60 });
  const theirs = JSON.parse(
    execFileSync(join(METRICS, 'bin/python'), ['-W', 'ignore', '-c', INDEPENDENT], { input: JSON.stringify(cases) }),
  );
  const ours = cases.map(({ n, passes, k, ranking, grades, pairs }) => {
    const { accuracy, labels, confusion } = labelScores(pairs);
    const ranked = rankingScores(ranking, new Map([...grades.entries()].filter(([, grade]) => grade > 0)), k);
    const each = (name) => Object.values(labels).map((scores) => scores[name] ?? 0);
    return [
      passAtK(n, passes, k),
      passHatK(n, passes, k),
      ...wilson(n, passes),
      ...Object.values(ranked),
      accuracy,
      ...each('precision'),
      ...each('recall'),
      ...Object.values(confusion).flatMap(Object.values),
    ];
  });
  expect(ours).toEqual(theirs.map((row) => row.map((value) => expect.closeTo(value, 9))));
});
