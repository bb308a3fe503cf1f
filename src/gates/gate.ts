import type { Facts, Measured } from '../analysis/facts.ts';
import type { Finding, GateId } from '../core/finding.ts';
import { blot } from '../syntax/secrets.ts';

export interface GateMessage {
  /** `{name}` stands for a value. */
  says: string;
  fix: string;
  /** Blocks by default. `planned` blocks under a plan and warns without one, where a person may have good reason. */
  severity?: 'warn' | 'planned';
  /** Set where it is for the tester to mend, even if it shows only once the code is written. */
  role?: 'tester';
  /** What `pawl allow` could give to lift it. */
  needs?: string;
}

type Values = { file?: string; line?: number } & Record<string, string | number | undefined>;

export type Report<Id extends string> = (id: Id, values?: Values) => void;

interface Definition<Id extends string> {
  id: GateId;
  summary: string;
  messages: Record<Id, GateMessage>;
  /** Looks at the change's text. */
  judgeText?(facts: Facts, report: Report<Id>): void;
  /** Looks at what running it showed. */
  judgeRuns?(facts: Facts, measured: Measured, report: Report<Id>): void;
}

export interface Gate {
  id: GateId;
  summary: string;
  messages: Record<string, GateMessage>;
  judgeText(facts: Facts): Finding[];
  judgeRuns(facts: Facts, measured: Measured): Finding[];
}

const MOST_OF_ONE_KIND = 20;

export function defineGate<Id extends string>(definition: Definition<Id>): Gate {
  const collect = ({ assignment, unattended, secrets }: Facts, inspect: (report: Report<Id>) => void): Finding[] => {
    const findings: Finding[] = [];
    const counts = new Map<Id, number>();
    const allowed = (assignment?.task ?? unattended)?.allow.includes(definition.id);
    inspect((id, values = {}) => {
      counts.set(id, (counts.get(id) ?? 0) + 1);
      if ((counts.get(id) ?? 0) > MOST_OF_ONE_KIND) return;
      const { says, fix, severity, role, needs } = definition.messages[id];
      const all: Values = { goal: assignment?.plan.goal, story: assignment?.task.story, ...values };
      const fill = (text: string) =>
        blot(text.replace(/\{(\w+)\}/g, (_, name: string) => `${all[name] ?? ''}`).trim(), secrets);
      const warns = allowed || severity === 'warn' || (severity === 'planned' && !assignment && !unattended);
      const { file, line } = values;
      findings.push({
        gate: definition.id,
        severity: warns ? 'warn' : 'block',
        file,
        line,
        message: fill(says),
        fix: fill(fix),
        ...(role && assignment && !warns ? { role } : {}),
        ...(needs && assignment && !warns ? { needs: fill(needs) } : {}),
      });
    });
    return findings;
  };
  return {
    ...definition,
    judgeText: (facts) => collect(facts, (report) => definition.judgeText?.(facts, report)),
    judgeRuns: (facts, measured) => collect(facts, (report) => definition.judgeRuns?.(facts, measured, report)),
  };
}
