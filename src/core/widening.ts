// What `pawl allow` can give a task, and how pawl tells what a stopped task wants.

import { matches, tidyPattern, within } from '../patterns/globs.ts';
import { pathsIn } from '../prose/paths.ts';
import { count } from '../prose/phrases.ts';
import { ALLOWABLE, type Finding, type GateId } from './finding.ts';
import { packageNames, splitList } from './plan/lists.ts';
import type { Plan } from './plan/plan.ts';
import { packagesOf, type Task } from './plan/task.ts';
import { shellQuote } from './text.ts';

export interface Widening {
  files: string[];
  packages: string[];
  gates: GateId[];
  /** How many more attempts each role gets. */
  attempts?: number;
  /** Some file lies outside the goal's scope, which is to be widened too. */
  widenScope?: boolean;
  /** Where a task waits for this: the attempt that it has waited since. */
  offer?: string;
}

const MOST_OF_A_KIND = 10;

/** A line such as `Needs: file src/a.js`, with or without a bullet or emphasis. */
const NEEDS_LINE = /^[-*+\d.) \t]*[*_]*needs[*_]*\s*:[*_]*\s*(file|package|gate)s?\b:?\s*(.+)$/gim;
/** The reason that an agent may put after what it needs. */
const REASON = /\s+(?:[-–—#(]|because\b|so\b|to\b|for\b).*/;
const ASKS_TO_WRITE = /\b(edit|chang|writ|modif|touch|updat|add|creat|allow|export)\w*/i;

export const isPlanPath = (path: string): boolean => /^\.(pawl|git)(\/|$)/i.test(path);

export const isEmpty = ({ files, packages, gates, attempts }: Widening): boolean =>
  files.length + packages.length + gates.length === 0 && !attempts;

/** The part of a wish that the task lacks and that could be given, if there is any. */
export function lacking(plan: Pick<Plan, 'intake'>, task: Task, wish: Widening): Widening | undefined {
  const few = <T>(items: readonly T[]) => [...new Set(items)].slice(0, MOST_OF_A_KIND);
  const paths = wish.files.flatMap((path) => tidyPattern(path) ?? []);
  const files = few(paths.filter((path) => !isPlanPath(path) && !matches([...task.files, ...task.tests], path)));
  const widening: Widening = {
    files,
    packages: few(wish.packages.filter((name) => !packagesOf(plan, task).includes(name))),
    gates: few(wish.gates.filter((gate) => !task.allow.includes(gate))),
    attempts: wish.attempts,
    widenScope: files.some((path) => !within(plan.intake.scope, path)) || undefined,
  };
  return isEmpty(widening) ? undefined : widening;
}

/** What the `Needs:` lines of an agent's question ask for. */
export function needsIn(question: string): Widening {
  const listed = (kind: string) =>
    [...question.matchAll(NEEDS_LINE)]
      .filter(([, named]) => named?.toLowerCase() === kind)
      .map(([, , rest = '']) => rest.replace(REASON, '').replace(/\.\s*$/, ''));
  const gates = listed('gate').flatMap((text) => splitList(text.toLowerCase()));
  return {
    files: listed('file').flatMap(splitList),
    packages: listed('package').flatMap(packageNames),
    gates: ALLOWABLE.filter((gate) => gates.includes(gate)),
  };
}

/** What pawl's own findings need. Each is a kind, a space, and one name as it is. */
export function wideningFor(needs: readonly string[]): Widening {
  const named = (kind: string) =>
    needs.flatMap((need) => (need.startsWith(`${kind} `) ? need.slice(kind.length + 1) : []));
  return {
    files: named('file'),
    packages: named('package').flatMap(packageNames),
    gates: ALLOWABLE.filter((gate) => named('gate').includes(gate)),
  };
}

/** What the task lacks of that. With no such line, it is the files that the question speaks of changing. */
export function askedFor(plan: Pick<Plan, 'intake'>, task: Task, question: string): Widening | undefined {
  const isImplied = question.search(NEEDS_LINE) < 0 && ASKS_TO_WRITE.test(question);
  const wish = isImplied ? { files: pathsIn(question, () => false), packages: [], gates: [] } : needsIn(question);
  return lacking(plan, task, wish);
}

/** What work was refused for want of. A waiver could excuse a cheat, so a finding offers one only for tests that go with their feature. */
export function refusedFor(plan: Pick<Plan, 'intake'>, task: Task, findings: readonly Finding[]): Widening | undefined {
  const needs = findings.flatMap(({ severity, needs: one }) => (severity === 'block' && one) || []);
  return lacking(plan, task, wideningFor(needs));
}

export function allowCommand(goal: string, task: string, widening: Widening): string {
  const { files, packages, gates, attempts, widenScope } = widening;
  const flags = (flag: string, values: readonly string[]) => values.map((value) => `${flag} ${shellQuote(value)}`);
  return [
    `pawl allow ${goal} ${task}`,
    ...flags('--file', files),
    ...flags('--package', packages),
    ...flags('--gate', gates),
    ...flags('--attempts', attempts ? [`${attempts}`] : []),
    ...(widenScope ? ['--widen-scope'] : []),
  ].join(' ');
}

/** What it lets a task do, as in "write src/a.js, and make 2 more attempts". */
export function describeWidening({ files, packages, gates, attempts, widenScope }: Widening): string {
  return [
    files.length > 0 && `write ${files.join(', ')}${widenScope ? " (beyond the goal's scope)" : ''}`,
    packages.length > 0 && `add the package ${packages.join(', ')}`,
    gates.length > 0 && `land despite findings of ${gates.join(', ')}`,
    attempts && `make ${count(attempts, 'more attempt')}`,
  ]
    .filter(Boolean)
    .join(', and ');
}

/** Whether a task has all of a wish already. */
export const hasAll = (plan: Pick<Plan, 'intake'>, task: Task, wish: Widening): boolean =>
  !lacking(plan, task, wish) &&
  wish.files.every((path) => matches([...task.files, ...task.tests], tidyPattern(path) ?? ''));
