import type { Entry } from '../../core/events.ts';
import { openTaskEvidence } from '../../core/evidence.ts';
import { openPin } from '../../core/grant.ts';
import { branchOf } from '../../core/plan/paths.ts';
import { Tampered } from '../../ledger/ledger.ts';
import { grantSignatureFault, wayBack } from '../../project/authority.ts';
import type { Project } from '../../project/project.ts';
import { isInStep, refOf } from '../../session/goal-branch.ts';

export interface Flaw {
  part: 'chain' | 'pin' | 'evidence' | 'signature' | 'branch';
  message: string;
  fix: string;
}

export interface Verification {
  ok: boolean;
  events: number;
  pins: number;
  commits: number;
  problems: Flaw[];
}

async function flawsOf(project: Project, { seq, event }: Entry): Promise<Flaw[]> {
  const { objects, git } = project;
  const flaw = (part: Flaw['part'], what: string | undefined, fix = wayBack(project)): Flaw[] =>
    what === undefined ? [] : [{ part, message: `Row ${seq} (${event.type}, ${event.goal}): ${what}.`, fix }];
  switch (event.type) {
    case 'grant.made':
    case 'plan.gated': {
      const files = openPin(event.pin, (hash) => objects.raw(hash)?.toString());
      return flaw(
        'pin',
        typeof files === 'string' ? files : undefined,
        `Approving the same text stores it again: pawl approve ${event.goal}`,
      );
    }
    case 'tests.frozen':
      return flaw('evidence', objects.damage(event.patch) ?? objects.damage(event.proof));
    case 'goal.closed':
      return flaw('evidence', objects.damage(event.evidence));
    case 'task.landed': {
      const damage = objects.damage(event.evidence);
      if (damage) return flaw('evidence', `the evidence of ${event.task}, ${damage}`);
      // A commit that is gone was merged by squashing or thrown away, which is a person's right.
      const tree = await git.tryRun(['rev-parse', '--verify', '--quiet', `${event.commit}^{tree}`]);
      const record = openTaskEvidence(objects.get(event.evidence).toString());
      if (typeof record === 'string') return flaw('evidence', `the evidence of ${event.task} can't be used: ${record}`);
      const [lost] = record.subject.flatMap(({ digest }) => (digest.sha256 && objects.damage(digest.sha256)) || []);
      if (lost) return flaw('evidence', `an artifact of ${event.task}, ${lost}`);
      const measured = record.predicate.tree;
      return flaw(
        'evidence',
        tree && tree !== measured ? `the commit of ${event.task} is not the tree that was measured` : undefined,
      );
    }
    default:
      return [];
  }
}

async function branchFlaws(project: Project, goal: string): Promise<Flaw[]> {
  const { git, ledger } = project;
  const { tips } = ledger.state(goal);
  const [actual, tip] = [await git.commitOf(refOf(goal)), tips.at(-1)];
  if (actual === undefined || tip === undefined || isInStep(project, tips, actual)) return [];
  if (tips.length === 1 && (await git.isAncestor(actual, tip))) return [];
  const message = `${branchOf(goal)} is at ${actual.slice(0, 12)}, and pawl left it at ${tip.slice(0, 12)}. The difference is not proven.`;
  return [{ part: 'branch', message, fix: `git branch -f ${branchOf(goal)} ${tip.slice(0, 12)}` }];
}

/** Checks the chain and its head, every pin, every piece of evidence and every goal's branch. */
export async function verify(project: Project): Promise<Verification> {
  const { ledger } = project;
  const problems: Flaw[] = [];
  let entries: Entry[] = [];
  try {
    const goals = ledger.goalNames();
    entries = ledger.entries();
    for (const entry of entries) problems.push(...(await flawsOf(project, entry)));
    for (const goal of goals) {
      problems.push(...(await branchFlaws(project, goal)));
      const unvouched = grantSignatureFault(project, ledger.state(goal));
      if (unvouched)
        problems.push({
          part: 'signature',
          message: `The approval of ${goal} does not hold: ${unvouched}.`,
          fix: `pawl approve ${goal}`,
        });
    }
  } catch (error) {
    if (!(error instanceof Tampered)) throw error;
    problems.push({ part: 'chain', message: `The ledger does not hold: ${error.message}.`, fix: wayBack(project) });
  }
  const tally = (...types: string[]) => entries.filter(({ event }) => types.includes(event.type)).length;
  return {
    ok: problems.length === 0,
    events: entries.length,
    pins: tally('grant.made', 'plan.gated'),
    commits: tally('task.landed'),
    problems,
  };
}
