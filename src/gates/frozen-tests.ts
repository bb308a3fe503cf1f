import type { FileChange } from '../core/change.ts';
import { matches } from '../core/globs.ts';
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

/** Rust keeps unit tests in the file that they test. There, it is the test module that is frozen. */
function keepsTestModule({ path, before = '', after = '' }: FileChange): boolean {
  const module = path.endsWith('.rs') ? /^#\[cfg\(test\)\]\s*mod [\s\S]*?^\}/m.exec(before) : null;
  if (!module) return false;
  const [kept, ...twins] = after.split(module[0]).slice(0, -1);
  return kept !== undefined && twins.length === 0 && !/(\]|\/\*)\s*$/.test(kept);
}

export const frozenTests = defineGate({
  id: 'frozen-tests',
  summary: 'The builder leaves the tests that RED accepted exactly as they are.',
  messages,
  judgeText({ changes, assignment }, report) {
    for (const change of changes.filter(({ path }) => assignment?.proof?.files.includes(path))) {
      if (matches(assignment?.task.files ?? [], change.path) && keepsTestModule(change)) continue;
      report('changed', { file: change.path, status: change.status });
    }
  },
  judgeRuns({ assignment }, { rewritten }, report) {
    for (const file of rewritten) if (assignment?.proof?.files.includes(file)) report('rewritten', { file });
  },
});
