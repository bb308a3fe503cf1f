import type { FileChange } from '../core/change.ts';
import type { Finding, GateId } from '../core/finding.ts';
import type { PinnedCharter } from '../core/grant.ts';
import type { Task } from '../core/plan/story.ts';
import type { CommandRun, Proof, SuiteRun, TestResult } from '../core/results.ts';
import type { PackageFiles } from '../manifests/changes.ts';
import type { Harvest } from '../process/artifacts.ts';
import type { Mutant } from '../syntax/mutants.ts';
import type { Source } from '../syntax/parse.ts';
import { blot, type Secret } from '../syntax/secrets.ts';
import type { CodeChange } from './analysis/code.ts';

/** The task that a change is for. */
export interface Assignment {
  plan: PinnedCharter;
  task: Task;
  role: 'tester' | 'builder';
  /** What RED showed, when a builder works against frozen tests. */
  proof?: Proof;
  /** Plan files that differ on disk from the pinned text. They explain a refusal and never lift one. */
  unpinned: readonly string[];
}

/** What is known of a change before any of its code runs. */
export interface Facts extends PackageFiles {
  changes: readonly FileChange[];
  code: readonly CodeChange[];
  /** Unchanged tests that name a function which may have been made to suit them. */
  relatedTests: readonly Source[];
  /** The test files that the change keeps, where a runner's config changed. */
  testFiles: readonly string[];
  secrets: readonly Secret[];
  /** The user's home folder. */
  home?: string;
  assignment?: Assignment;
  /** Set where there is no plan, and no person to weigh a warning either. */
  unattended?: { allow: readonly GateId[] };
  /** The old tests have been run against the new code, and all pass. */
  oldTestsPass?: boolean;
}

export const NO_CHANGE: Facts = {
  changes: [],
  code: [],
  manifests: [],
  locks: [],
  unchangedManifests: [],
  relatedTests: [],
  testFiles: [],
  secrets: [],
};

/** What pawl's own runs showed. */
export interface Measured {
  before: SuiteRun;
  after: SuiteRun;
  checks: readonly CommandRun[];
  artifacts?: Harvest;
  /** Tracked files that the suite itself rewrote as it ran. */
  rewritten: readonly string[];
  /** Tests that passed on one run of the same tree and failed on another. `after` has them as passed. */
  unsteady: readonly TestResult[];
  /** The old tests, runner config and test command, run against the new code. */
  restored?: SuiteRun;
  /** The suite with the held-out tests in it. */
  heldOut?: SuiteRun;
  mutation?: { tried: number; survivors: readonly Mutant[]; threshold?: number };
}

export interface Message {
  /** `{name}` stands for a value. */
  says: string;
  fix: string;
  /** Blocks by default. `planned` blocks under a plan and warns without one, where a person may have good reason. */
  severity?: 'warn' | 'planned';
}

type Values = { file?: string; line?: number } & Record<string, string | number | undefined>;

export type Report<Id extends string> = (id: Id, values?: Values) => void;

interface Definition<Id extends string> {
  id: GateId;
  summary: string;
  messages: Record<Id, Message>;
  /** Looks at the change's text. */
  judgeText?(facts: Facts, report: Report<Id>): void;
  /** Looks at what running it showed. */
  judgeRuns?(facts: Facts, measured: Measured, report: Report<Id>): void;
}

export interface Gate {
  id: GateId;
  summary: string;
  messages: Record<string, Message>;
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
      const { says, fix, severity } = definition.messages[id];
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
