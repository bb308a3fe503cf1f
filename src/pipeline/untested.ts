// A task of `kind: auto` must have a test that fails first, unless its work is such that none could.

import { type CodeChange, onlyLoses } from '../analysis/code.ts';
import { tokensIn } from '../analysis/literals.ts';
import type { FileChange } from '../core/change.ts';
import { passed, type Verdict } from '../core/outcome.ts';
import { briefOf } from '../core/plan/task.ts';
import { head, inert, parseJson } from '../core/text.ts';
import { changesBetween, patchBetween } from '../git/trees.ts';
import { table } from '../manifests/loose.ts';
import { isTestPath } from '../patterns/file-roles.ts';
import { parseChanges } from '../proof/facts.ts';
import type { OpenAttempt } from '../session/attempt.ts';
import type { Source } from '../syntax/parse.ts';
import type { AttemptWork, Step } from './step.ts';

const isProse = (path: string): boolean =>
  /\.(mdx?|markdown|rst|adoc|pyi|d\.[cm]?ts)$|^docs?\/|^[A-Z_-]+(\.txt)?$/.test(path);

const declaredNames = ({ root }: Source): string[] =>
  root
    .all(({ field, parent }) => field === 'name' && /declar|definition|_item$/.test(parent?.type ?? ''))
    .map(({ text }) => text);

/** Whether code differs only in its layout, its comments, and the names that it gives to its own things. */
function onlyRenames(code: readonly CodeChange[]): boolean {
  const side = (which: 'before' | 'after') => code.flatMap((one) => one[which]?.root.tokens ?? []);
  const [before, after] = [side('before'), side('after')];
  const [had, has] = [new Set(before), new Set(after)];
  const declared = new Set(code.flatMap((one) => (one.before ? declaredNames(one.before) : [])));
  const renamed = new Map<string, string>();
  const isSame = (old: string, now = '') => {
    if (old === now) return true;
    if (!renamed.has(old)) renamed.set(old, now);
    return declared.has(old) && !has.has(old) && !had.has(now) && renamed.get(old) === now;
  };
  // In Python, indentation decides what a block holds, and is no token.
  const blockSizes = (which: 'before' | 'after') =>
    code
      .flatMap((one) => one[which]?.root.all(({ type }) => type === 'block') ?? [])
      .map(({ tokens }) => tokens.length)
      .join();
  return (
    blockSizes('before') === blockSizes('after') &&
    before.length === after.length &&
    before.every((token, at) => isSame(token, after[at]))
  );
}

const onlyShrinks = ({ before = '', after = '' }: FileChange): boolean => onlyLoses(tokensIn(before), tokensIn(after));

/** Documents, a rename, or a feature that goes with its tests. GREEN still judges all of it. */
async function plainlyNeedsNoTest(changes: readonly FileChange[]): Promise<boolean> {
  const work = changes.filter(({ path }) => !isProse(path) || isTestPath(path));
  const tests = work.filter(({ path }) => isTestPath(path));
  if (tests.length > 0 && tests.length < work.length && work.every(onlyShrinks)) return true;
  const code = await parseChanges(work);
  const isParsed = code.length === work.length && code.every(({ before, after }) => before && after);
  return changes.length > tests.length && isParsed && onlyRenames(code);
}

/** Makes the task a chore, if its work needs no new test. That work is then measured as GREEN, with no further agent. */
export async function settleAsChore(step: Step, attempt: OpenAttempt, work: AttemptWork): Promise<Verdict | undefined> {
  const { session, task, role, tip, frozen } = step;
  if (!task.autoKind || role !== 'tester' || frozen) return undefined;
  const { git } = session.project;
  const { untested } = table(parseJson(work.proofFile ?? ''));
  const why = (typeof untested === 'string' && head(inert(untested).trim(), 300)) || undefined;
  const whole = work.withCode ?? tip.tree;
  const isPlain = await plainlyNeedsNoTest(await changesBetween(git, tip.tree, whole));
  if (!why && !isPlain) return undefined;
  const patch = whole === tip.tree ? undefined : await attempt.keepPatch(await patchBetween(git, tip.tree, whole));
  attempt.recordWithEnd({
    type: 'task.untested',
    goal: session.goal,
    task: task.id,
    brief: briefOf(task),
    patch,
    why: isPlain ? undefined : why,
  });
  session.emit({
    type: 'passed',
    subject: task.id,
    what: 'it needs no new test, so it is judged as a chore',
    findings: [],
  });
  return passed();
}
