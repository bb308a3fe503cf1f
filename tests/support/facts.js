import { NO_CHANGE, NOTHING_FOUND } from '../../src/analysis/facts.ts';
import { evolve } from '../../src/core/evolve.ts';
import { authorityOf, pinOf } from '../../src/core/grant.ts';
import { sha256 } from '../../src/core/hash.ts';
import { criteriaOf } from '../../src/core/plan/criteria.ts';
import { initialState } from '../../src/core/state.ts';
import { packageFilesOf } from '../../src/manifests/changes.ts';
import { isTestPath } from '../../src/patterns/file-roles.ts';
import { parseChanges } from '../../src/proof/facts.ts';
import { parse } from '../../src/syntax/parse.ts';
import { findSecrets } from '../../src/syntax/secrets.ts';
import { CONFIG, INTAKE, STORY } from './world.js';

export const planFiles = ({ story, intake = '', config = '' }) =>
  new Map([
    [CONFIG, `test: npm test\n${config}`],
    [INTAKE, `---\n${intake}\n---\n# Goal`],
    [STORY, story],
  ]);

export const readerOf =
  (...plans) =>
  (hash) =>
    plans.flatMap((files) => [...files.values()]).find((text) => sha256(text) === hash);

export function stateAfter(...events) {
  const state = initialState('g');
  for (const [index, event] of events.entries())
    evolve(state, {
      event: { goal: 'g', ...event },
      hash: `row${index}`,
      seq: index + 1,
      at: new Date(0).toISOString(),
    });
  return state;
}

export const granted = (files, mode = 'review') => ({ type: 'grant.made', mode, by: 'terminal', pin: pinOf(files) });

export function assignment(role, { fields = '', proof, ...charter } = {}) {
  const files = planFiles({
    story: `## a: Add a\n- files: src/a.js, src/lib.rs\n- tests: test/**\n${fields}\n`,
    ...charter,
  });
  const { plan } = authorityOf(stateAfter(granted(files)), readerOf(files));
  return { plan, task: plan.tasks[0], role, frozenTests: proof, unpinned: [] };
}

/** The facts of a change between two sets of files, as they would be gathered from git. A `story` gives its `prose`. */
export async function factsOf(before, edits, { story, ...more } = {}) {
  const changes = Object.entries(edits)
    .filter(([path, text]) => text !== before[path])
    .map(([path, text]) => ({
      path,
      status: text === null ? 'removed' : path in before ? 'modified' : 'added',
      kind: text?.kind ?? 'file',
      before: before[path],
      after: text?.kind ? text.to : (text ?? undefined),
    }));
  const kept = Object.keys(before).filter((path) => !changes.some((change) => change.path === path));
  const relatedTests = await Promise.all(kept.filter(isTestPath).map((path) => parse(path, before[path])));
  const code = await parseChanges(changes);
  return {
    ...NO_CHANGE,
    changes,
    code,
    toProve: story && {
      ...{ whole: { changes, code }, ...story },
      criteria: story.prose && criteriaOf({ title: 'Add', prose: story.prose }),
      relatedTests: relatedTests.filter(Boolean),
    },
    secrets: await findSecrets(changes),
    testsOfSuspects: relatedTests.filter(Boolean),
    ...(await packageFilesOf(changes, new Map(kept.map((path) => [path, before[path]])))),
    testFiles: Object.keys(before).filter(isTestPath),
    ...more,
  };
}

/** A run in which each named test, of test/a.test.js, has the given status or [status, message]. */
export function suite(results, exitCode) {
  const tests = Object.entries(results ?? {}).map(([name, result]) => {
    const [status, message] = [result].flat();
    return { id: `test/a.test.js › ${name}`, name, file: 'test/a.test.js', status, message };
  });
  const failed = tests.some(({ status }) => status === 'failed' || status === 'unloaded');
  return {
    record: { command: 'npm test', exitCode: exitCode ?? Number(failed) },
    output: '',
    runners: results ? ['node:test'] : [],
    tests,
  };
}

/** A green run, and what the probes found after it. */
export const probed = (before, after, found) => measured(before, after, { probed: { ...NOTHING_FOUND, ...found } });

export const measured = (before, after, more = {}) => ({
  before,
  after,
  checks: [],
  rewritten: [],
  unsteady: [],
  ...more,
});
