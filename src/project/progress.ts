import type { Finding } from '../core/finding.ts';
import type { Verdict } from '../core/outcome.ts';
import type { Role } from '../core/plan/config.ts';

/** What pawl tells whoever is watching. `subject` is a task's id, or `plan`, `baseline` or `close`. */
export type Progress =
  /** With `once`, it is about the machine, and a command says it only the first time. */
  | { type: 'note'; text: string; once?: boolean }
  | { type: 'attempt'; subject: string; role: Role; number: number }
  | { type: 'doing'; subject: string; what: string }
  | { type: 'passed'; subject: string; what: string; findings: Finding[] }
  | { type: 'refused'; subject: string; findings: Finding[]; count?: { used: number; of: number } }
  | { type: 'setback'; subject: string; reason: string }
  | { type: 'idle'; subject: string };

export interface Watcher {
  signal: AbortSignal;
  emit(progress: Progress): void;
}

const SETBACKS = {
  asked: 'asks a person',
  disputed: 'disputes its tests',
  broken: 'has no verdict',
  interrupted: 'was interrupted',
};

/** Tells of an attempt that did not pass. */
export function announce(
  { emit }: Watcher,
  subject: string,
  verdict: Verdict,
  count: { used: number; of: number } | undefined,
): void {
  if ('reason' in verdict)
    emit({ type: 'setback', subject, reason: `${SETBACKS[verdict.outcome]}: ${verdict.reason}` });
  else if (verdict.outcome === 'refused') emit({ type: 'refused', subject, findings: verdict.findings, count });
  else if (verdict.outcome === 'outdated')
    emit({ type: 'setback', subject, reason: `will be retried: ${verdict.findings[0]?.message}` });
}

/** For work that nobody watches, and nothing cancels. */
export const UNWATCHED: Watcher = { signal: new AbortController().signal, emit() {} };
