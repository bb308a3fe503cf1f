import { branchTrouble } from '../../core/branch.ts';
import type { Entry } from '../../core/events.ts';
import { openTaskEvidence } from '../../core/evidence.ts';
import { openPin } from '../../core/grant.ts';
import { branchOf } from '../../core/plan/paths.ts';
import type { GoalState } from '../../core/state.ts';
import { Tampered } from '../../ledger/ledger.ts';
import type { Flaw, Verification } from '../../outputs/proof.ts';
import { grantSignatureFault, readPinned, wayBack } from '../../project/authority.ts';
import { branchPosition } from '../../project/branch-position.ts';
import type { Project } from '../../project/project.ts';

async function flawsOf(project: Project, { seq, event }: Entry): Promise<Flaw[]> {
  const { objects, git } = project;
  const flaw = (part: Flaw['part'], what: string | undefined, fix = wayBack(project)): Flaw[] =>
    what === undefined ? [] : [{ part, message: `Row ${seq} (${event.type}, ${event.goal}): ${what}.`, fix }];
  switch (event.type) {
    case 'grant.made':
    case 'plan.gated': {
      const files = openPin(event.pin, await readPinned(project, [event.pin]));
      return flaw(
        'pin',
        typeof files === 'string' ? files : undefined,
        `Approving the same text stores it again: pawl approve ${event.goal}`,
      );
    }
    case 'tests.frozen':
      return flaw('evidence', (await objects.damage(event.patch)) ?? (await objects.damage(event.proof)));
    case 'goal.closed':
      return flaw('evidence', await objects.damage(event.evidence));
    case 'task.landed': {
      const damage = await objects.damage(event.evidence);
      if (damage) return flaw('evidence', `the evidence of ${event.task}, ${damage}`);
      // A commit that is gone was merged by squashing or thrown away, which is a person's right.
      const tree = await git.idOf(`${event.commit}^{tree}`);
      const record = openTaskEvidence((await objects.get(event.evidence)).toString());
      if (typeof record === 'string') return flaw('evidence', `the evidence of ${event.task} can't be used: ${record}`);
      for (const { digest } of record.subject) {
        const lost = digest.sha256 && (await objects.damage(digest.sha256));
        if (lost) return flaw('evidence', `an artifact of ${event.task}, ${lost}`);
      }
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

/** A branch that is gone with its commits intact is no flaw: a person may throw work away, or merge and tidy up. */
async function branchFlaws(project: Project, state: GoalState): Promise<Flaw[]> {
  const { goal, tips } = state;
  const [position, tip] = [await branchPosition(project, state), tips.at(-1)];
  const { is, actual } = position;
  if (is === 'lost' && tips.length > 1) {
    const { message, fix } = branchTrouble(goal, position) ?? { message: '', fix: '' };
    return [{ part: 'branch', message, fix }];
  }
  const differs = is === 'moved' || (position.is === 'edited' && actual !== position.kept);
  if (!differs || actual === undefined || tip === undefined) return [];
  const message = `${branchOf(goal)} is at ${actual.slice(0, 12)}, and pawl left it at ${tip.slice(0, 12)}. The difference is not proven.`;
  const fix = is === 'moved' ? (branchTrouble(goal, position)?.fix ?? '') : `To go on from there: pawl run ${goal}`;
  return [{ part: 'branch', message, fix }];
}

/** The landed commits that this repository still has. One that is gone proves nothing any more. */
async function countLandedCommits({ git }: Project, states: readonly GoalState[]): Promise<number> {
  const landings = states.flatMap(({ tasks }) => [...tasks.values()].flatMap(({ landed }) => landed ?? []));
  const found = await git.objects(landings.map(({ commit }) => commit));
  return landings.filter(({ repo, commit }) => repo !== undefined || found.has(commit)).length;
}

/** Checks the chain and its head, every pin, every piece of evidence and every goal's branch. */
export async function verify(project: Project): Promise<Verification> {
  const { ledger } = project;
  const problems: Flaw[] = [];
  let entries: Entry[] = [];
  let commits = 0;
  try {
    const states = await ledger.states();
    entries = await ledger.entries();
    for (const entry of entries) problems.push(...(await flawsOf(project, entry)));
    commits = await countLandedCommits(project, states);
    for (const state of states) {
      const { goal } = state;
      problems.push(...(await branchFlaws(project, state)));
      const unvouched = grantSignatureFault(project, state);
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
    commits,
    problems,
  };
}
