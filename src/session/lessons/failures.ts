import type { Entry, Event } from '../../core/events.ts';
import { classify, type Failure, failureOf, gistOf } from '../../core/families.ts';
import type { Finding } from '../../core/finding.ts';
import { GATES } from '../../gates/registry.ts';
import { isOneOf } from '../../patterns/choices.ts';
import { escapeRegExp } from '../../patterns/regexp.ts';

export interface Occurrence extends Failure {
  seq: number;
  at: string;
  goal: string;
  task: string | null;
  attempt?: string;
  /** What the gate said to do. */
  fix?: string;
}

export const idOf = ({ family, fingerprint }: Failure): string => `${family}-${fingerprint}`;

/** A finding that carries a command's output takes that output's family. Any other is its gate's, by which message it is. */
export function failureIn({ gate, message }: Finding): Failure {
  const [first = '', ...rest] = message.replace(/\n\(lane \S+\)$/, '').split('\n');
  const output = isOneOf(gate, ['checks', 'green', 'red']) && rest.length > 0 ? classify(rest.join('\n')) : undefined;
  if (output && (output.family !== 'unknown' || /^`.*` exited \d+\.$/.test(first))) return output;
  if (gate === 'checks' && first.startsWith('`')) return failureOf('unknown', gistOf(first), first);
  const fits = ({ says }: { says: string }) =>
    new RegExp(
      `^${(says.split('\n')[0] ?? '')
        .split(/\{\w+\}/)
        .map(escapeRegExp)
        .join('.*')}$`,
    ).test(first.slice(0, 1000));
  const kind = Object.entries(GATES.find(({ id }) => id === gate)?.messages ?? {}).find(([, template]) =>
    fits(template),
  )?.[0];
  return failureOf(gate, kind ?? gistOf(first), first);
}

function failuresIn(event: Event): (Failure & { fix?: string })[] {
  const blocking = (findings: readonly Finding[]) =>
    findings.filter(({ severity }) => severity === 'block').map((one) => ({ ...failureIn(one), fix: one.fix }));
  if (event.type === 'close.refused') return blocking(event.findings);
  if (event.type === 'monitor.ran') return event.reason ? [classify(event.reason)] : blocking(event.findings);
  if (event.type !== 'attempt.ended') return [];
  if (event.outcome === 'broken' && event.retryAt === undefined) return [classify(event.reason)];
  return event.outcome === 'refused' ? blocking(event.findings) : [];
}

/** Every failure in the ledger, once for each attempt that met it. */
export function occurrencesIn(entries: readonly Entry[]): Occurrence[] {
  const starts = new Map<string, Extract<Event, { type: 'attempt.started' }>>();
  const lastOf = new Map<string, string>();
  return entries.flatMap(({ seq, at, event }) => {
    const { goal } = event;
    if (event.type === 'attempt.started') starts.set(`${goal} ${event.attempt}`, event);
    const start = event.type === 'attempt.ended' ? starts.get(`${goal} ${event.attempt}`) : undefined;
    // A round of lanes repeats what its lanes met, and a builder what its reviewer said.
    if (start?.host === 'lanes' || (start?.role === 'reviewer' && start.task !== null)) return [];
    const failures = new Map(failuresIn(event).map((failure) => [idOf(failure), failure]));
    if (event.type === 'monitor.ran') {
      const [key, now] = [`${goal} ${event.task}`, [...failures.keys()].join()];
      // A monitor that goes on failing is one incident.
      if (lastOf.get(key) === now) return [];
      lastOf.set(key, now);
    }
    const task = start?.task ?? (event.type === 'monitor.ran' ? event.task : null);
    return [...failures.values()].map((failure) => ({ ...failure, seq, at, goal, task, attempt: start?.attempt }));
  });
}
