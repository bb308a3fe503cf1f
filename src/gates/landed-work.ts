// The final gate's findings: a goal is done only while every landed task's work and tests hold on its tip.

import { excerpt } from '../analysis/excerpt.ts';
import { livesIn } from '../analysis/retired.ts';
import type { FileChange } from '../core/change.ts';
import type { Finding } from '../core/finding.ts';
import { byId, fails, failsBesideTests, type SuiteRun, type TestResult } from '../core/results.ts';

/** One step of a goal's branch. It is a person's commits unless it has a `landing`. */
export interface BranchStep {
  changes: readonly FileChange[];
  landing?: { task: string; planned: boolean; testFiles: readonly string[]; tests: readonly TestResult[] };
}

const MOST_FINDINGS = 20;
const MEND = 'Mend it on the branch, or add a task that does.';
const RESTORE =
  'Put that back on the branch. If it is no longer wanted, take the task out of the plan and approve that.';

const finding = (file: string | undefined, message: string, fix: string): Finding => ({
  gate: 'green',
  severity: 'block',
  file,
  message: message.trim(),
  fix,
});

/** The failures on the tip, less those that were there when the goal began and that no task has mended since. */
export function suiteFindings(base: SuiteRun, tip: SuiteRun, history: readonly BranchStep[]): Finding[] {
  const excused = new Set(base.tests.filter(fails).map(({ id }) => id));
  for (const { id, status } of history.flatMap(({ landing }) => landing?.tests ?? []))
    if (status === 'passed') excused.delete(id);
  const failing = tip.tests.filter((test) => fails(test) && !excused.has(test.id));
  if (failing.length > 0 || !failsBesideTests(tip) || failsBesideTests(base)) {
    return failing
      .slice(0, MOST_FINDINGS)
      .map(({ file, name, message }) => finding(file, `${name} fails on the branch.\n${excerpt(message)}`, MEND));
  }
  const { command, exitCode } = tip.record;
  return [finding(undefined, `\`${command}\` exits ${exitCode} on the branch.\n${excerpt(tip.output, 'end')}`, MEND)];
}

/** A file of a task's tests as pawl last landed it, and the tests in it that passed then. */
export interface FrozenFile {
  task: string;
  path: string;
  text: string;
  passing: readonly TestResult[];
}

/** Where a runner names no file, or only a folder, a test is known by its title standing in the text. */
function isIn(test: TestResult, path: string, text: string): boolean {
  if (test.file === path) return true;
  const titles = test.id.split(' › ').slice(1);
  return (test.file === undefined || livesIn(test, path)) && titles.some((title) => text.includes(title));
}

export function frozenFilesIn(history: readonly BranchStep[]): FrozenFile[] {
  const owners = new Map<string, string>();
  const files = new Map<string, FrozenFile>();
  // Later landings may rename a test, so what must pass is what passed just before a person next changed the branch.
  let sinceHandCommit = new Map<string, string>();
  for (const { landing, changes } of history) {
    if (!landing) {
      sinceHandCommit = new Map();
      continue;
    }
    for (const path of landing.planned ? landing.testFiles : []) owners.set(path, landing.task);
    for (const { path, after } of changes.filter((change) => owners.has(change.path))) {
      files.delete(path);
      if (after === undefined) sinceHandCommit.delete(path);
      else sinceHandCommit.set(path, after);
    }
    for (const [path, text] of sinceHandCommit) {
      const passing = landing.tests.filter((test) => test.status === 'passed' && isIn(test, path, text));
      files.set(path, { task: owners.get(path) ?? landing.task, path, text, passing });
    }
  }
  return [...files.values()];
}

/** `run` is the suite on the tip, with `files` put back as they landed. */
export function lostTestFindings(files: readonly FrozenFile[], run: SuiteRun): Finding[] {
  const results = byId(run);
  const findings = files.flatMap(({ task, path, passing }) => {
    if (run.runners.length === 0 && run.record.exitCode !== 0)
      return finding(path, `The suite fails with the tests of ${task} as they landed.`, RESTORE);
    return passing
      .filter(({ id }) => results.get(id)?.status !== 'passed')
      .map(({ id, name }) => {
        const detail = excerpt(results.get(id)?.message);
        return finding(path, `${name}, as ${task} landed it, no longer runs to a pass.\n${detail}`, RESTORE);
      });
  });
  return findings.slice(0, MOST_FINDINGS);
}

/** The tip's files, with the text of those that a person has changed. */
export interface TipFiles {
  paths: ReadonlySet<string>;
  texts: ReadonlyMap<string, string>;
}

const linesOf = (text = ''): Set<string> => new Set(text.split('\n').flatMap((line) => line.trim() || []));
const without = (lines: Set<string>, others: Set<string>): string[] => [...lines].filter((line) => !others.has(line));

/** Whether a person took a task's change to one file out again. To move it or to write it anew is not that. */
function isUndone(landed: FileChange, byHand: readonly FileChange[], tip: TipFiles): boolean {
  const edits = byHand.filter(({ path }) => path === landed.path);
  if (edits.length === 0) return false;
  const [before, after] = [linesOf(landed.before), linesOf(landed.after)];
  const [added, removed] = [without(after, before), without(before, after)];
  if (added.length + removed.length === 0) {
    if (landed.status !== 'modified') return tip.paths.has(landed.path) === (landed.status === 'removed');
    return landed.before !== undefined && tip.texts.get(landed.path) === landed.before;
  }

  const hasWork = (text: string | undefined) => {
    const lines = linesOf(text);
    return added.length > 0 ? added.some((line) => lines.has(line)) : !removed.every((line) => lines.has(line));
  };
  const now = tip.texts.get(landed.path);
  if (hasWork(now) || !edits.some((edit) => hasWork(edit.before))) return false;
  const moved = added.length > 0 && byHand.some((edit) => !hasWork(edit.before) && hasWork(tip.texts.get(edit.path)));
  const writtenByHand = edits.flatMap((edit) => without(linesOf(edit.after), linesOf(edit.before)));
  const rewritten = writtenByHand.some((line) => !before.has(line) && linesOf(now).has(line));
  return !moved && !rewritten;
}

export function undoneFindings(history: readonly BranchStep[], tip: TipFiles): Finding[] {
  const findings = history.flatMap(({ landing, changes }, at) => {
    if (!landing?.planned) return [];
    const byHand = history.slice(at + 1).flatMap((step) => (step.landing ? [] : step.changes));
    return changes
      .filter((change) => isUndone(change, byHand, tip))
      .map(({ path }) => finding(path, `What ${landing.task} did to ${path} has been undone on the branch.`, RESTORE));
  });
  return findings.slice(0, MOST_FINDINGS);
}
