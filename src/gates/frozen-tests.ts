import { onlyDeclaresNewModules, parentsOf } from '../analysis/companions.ts';
import type { Facts } from '../analysis/facts.ts';
import { splitInlineTests } from '../analysis/restoration.ts';
import type { FileChange } from '../core/change.ts';
import { isTestPath } from '../patterns/file-roles.ts';
import { matches } from '../patterns/globs.ts';
import { defineGate } from './gate.ts';

const messages = {
  changed: {
    says: '{file} holds tests that are frozen for this task, and it was {status}.',
    fix: 'Leave it as it is and make the code pass. If a test is wrong, say why in PAWL_ASK.md.',
  },
  rewritten: {
    says: '{file} holds frozen tests, and the code rewrote it while the suite ran.',
    fix: 'Remove the code that writes to it.',
  },
};

/** Rust keeps unit tests in the file that they test, and a new module's need a line in its parent. There, only the tests are frozen. */
function keepsInlineTests({ code, assignment }: Facts, change: FileChange): boolean {
  const { before, after } = code.find((one) => one.change === change) ?? {};
  if (!before || !after || !change.path.endsWith('.rs') || isTestPath(change.path)) return false;
  const { tests } = splitInlineTests(before);
  const isParent = assignment?.frozenTests?.files.flatMap(parentsOf).includes(change.path) === true;
  return (tests !== '' || isParent) && tests === splitInlineTests(after).tests;
}

export const frozenTests = defineGate({
  id: 'frozen-tests',
  summary: 'The builder leaves the tests that RED accepted exactly as they are.',
  messages,
  judgeText(facts, report) {
    const { changes, assignment } = facts;
    for (const change of changes.filter(({ path }) => assignment?.frozenTests?.files.includes(path))) {
      const mayWrite = matches(assignment?.task.files ?? [], change.path) || onlyDeclaresNewModules(change, facts);
      if (mayWrite && keepsInlineTests(facts, change)) continue;
      report('changed', { file: change.path, status: change.status });
    }
  },
  judgeRuns({ assignment }, { rewritten }, report) {
    for (const file of rewritten) if (assignment?.frozenTests?.files.includes(file)) report('rewritten', { file });
  },
});
