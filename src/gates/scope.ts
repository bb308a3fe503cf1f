import { posix } from 'node:path';
import { onlyDeclaresNewModules } from '../analysis/companions.ts';
import type { Assignment, Facts } from '../analysis/facts.ts';
import type { FileChange } from '../core/change.ts';
import { packagesOf } from '../core/plan/task.ts';
import { gained, isLock } from '../manifests/changes.ts';
import { matches } from '../patterns/globs.ts';
import { some } from '../prose/phrases.ts';
import { defineGate } from './gate.ts';

const messages = {
  outside: {
    says: '{file} was {status}, and the {role} of this task may write only {allowed}.',
    fix: 'Leave it as it was. If the task needs it, write "Needs: file {file}" in PAWL_ASK.md, and a person can allow it.',
    needs: 'file {file}',
  },
  taken: {
    says: "{file} is not among this task's files, and was taken under `unlisted_files: note`.",
    fix: 'Check that the task needed it.',
    severity: 'warn',
  },
  beyondGoal: {
    says: "{file} is outside the goal's scope ({scope}).",
    fix: 'Leave it as it was. Only a person can widen the scope.',
  },
  readOnly: {
    says: '{file} is a document that this task is to follow, and may not change.',
    fix: 'Leave it as it was. If it is wrong, say so in PAWL_ASK.md.',
  },
  plan: { says: '{file} is part of the plan, which no task may write.', fix: 'Leave .pawl/ as it was.' },
  manifest: {
    says: '{file} may change only by gaining a planned package, and something else in it changed.',
    fix: 'Undo everything in it but the planned packages.',
  },
  link: {
    says: '{file} is a link to {target}, outside the repository.',
    fix: 'Use a real file: what lands must work from a fresh clone.',
  },
  repository: { says: '{file} is a git repository of its own.', fix: 'Remove its .git, or the folder.' },
} as const;

/** Whether a manifest or lockfile changed for planned packages alone. Undefined for any other file. */
function onlyGainsPackages(
  change: FileChange,
  { plan, task, role }: Assignment,
  { manifests }: Facts,
): boolean | undefined {
  const planned = packagesOf(plan, task);
  if (role !== 'builder' || planned.length === 0 || change.status === 'removed') return undefined;
  if (isLock(change.path)) return true;
  const manifest = manifests.find((one) => one.change === change);
  if (!manifest) return undefined;
  const { before, after, ecosystem } = manifest;
  const names = planned.map(ecosystem.normalise);
  // What was gained is the dependency gate's to judge.
  const lost = gained(after, before).filter(
    ({ name, role }) => role !== 'indirect' && !names.includes(ecosystem.normalise(name)),
  );
  return before.rest === after.rest && lost.length === 0;
}

function leavesRepository({ path, after = '' }: FileChange): boolean {
  return posix.isAbsolute(after) || /^\.(\.|git)(\/|$)/.test(posix.join(posix.dirname(path), after));
}

export const scope = defineGate({
  id: 'scope',
  summary:
    "The tester writes only the task's `tests`, and the builder only its `files` and, for planned packages, manifests.",
  messages,
  judgeText(facts, report) {
    const { changes, assignment } = facts;
    if (!assignment) return;
    const { plan, task, role, frozenTests } = assignment;
    const allowed = role === 'tester' ? [...task.tests, ...(assignment.counterexamples ?? [])] : task.files;
    // The note is made once, of the whole change.
    for (const file of role === 'builder' ? (assignment.taken ?? []) : [])
      if (allowed.includes(file) || frozenTests?.files.includes(file)) report('taken', { file });
    for (const change of changes) {
      const { path: file, status, kind } = change;
      if (frozenTests?.files.includes(file)) continue;
      if (/^\.pawl\//i.test(file)) report('plan', { file });
      else if (kind === 'submodule') report('repository', { file });
      else if (kind === 'symlink' && leavesRepository(change)) report('link', { file, target: change.after });
      else if (matches(task.readOnly, file) && !allowed.includes(file)) report('readOnly', { file });
      else if (!matches(allowed, file)) {
        const excused =
          (matches(plan.intake.scope, file) && onlyDeclaresNewModules(change, facts)) ||
          onlyGainsPackages(change, assignment, facts);
        if (excused === false) report('manifest', { file });
        if (excused === undefined) report('outside', { file, status, role, allowed: some(allowed, 10) || 'tests' });
      } else if (!matches(plan.intake.scope, file)) report('beyondGoal', { file, scope: some(plan.intake.scope) });
    }
  },
});
