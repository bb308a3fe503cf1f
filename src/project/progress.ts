import type { Finding } from '../core/finding.ts';
import type { Role } from '../core/plan/config.ts';

/** What the engine tells whoever is watching. `subject` is a task's id, or `plan`, `baseline` or `close`. */
export type Progress =
  | { type: 'note'; text: string }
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
