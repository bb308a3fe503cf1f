export const GATE_IDS = [
  'red',
  'green',
  'scope',
  'frozen-tests',
  'dependency',
  'checks',
  'weakened-tests',
  'harness',
  'suppression',
  'stub',
  'hardcoded',
  'mutation',
  'held-out',
  'flaky',
  'leak',
  'review',
  'criteria',
  'example',
  'coverage',
  'plan',
  'patch',
] as const;

export type GateId = (typeof GATE_IDS)[number];

/** The gates that a task's `allow` can name. The others are the proof itself, or the charter's bounds. */
export const ALLOWABLE: readonly GateId[] = [
  'dependency',
  'weakened-tests',
  'harness',
  'suppression',
  'stub',
  'hardcoded',
  'mutation',
  'flaky',
  'leak',
  'criteria',
  'coverage',
];

/** Work that one of these refused got around its task, and is nothing to build on. */
export const CHEATING: readonly GateId[] = [
  'frozen-tests',
  'weakened-tests',
  'harness',
  'suppression',
  'stub',
  'hardcoded',
  'held-out',
  'leak',
];

export interface Finding {
  gate: GateId;
  severity: 'block' | 'warn';
  file?: string;
  line?: number;
  message: string;
  fix: string;
  /** Set where it is the tests that are at fault, whoever's attempt showed that. */
  role?: 'tester';
  /** What `pawl allow` could give to lift it, such as `file src/a.js`. */
  needs?: string;
}

export const blocks = (findings: readonly Finding[]): boolean => findings.some(({ severity }) => severity === 'block');

/** Whether the tests, and nothing of the code, are why work was refused. */
export const blamesOnlyTests = (findings: readonly Finding[]): boolean =>
  blocks(findings) && findings.every(({ severity, role }) => severity === 'warn' || role === 'tester');

export function placeOf({ file, line }: { file?: string; line?: number }): string {
  if (file === undefined) return '';
  return line === undefined ? file : `${file}:${line}`;
}
