import type { GrantMode } from '../../core/events.ts';
import { approvalCode, codeFault, grantText, pinOf } from '../../core/grant.ts';
import { criteriaOf, exampleCommandsOf } from '../../core/plan/criteria.ts';
import { charterOf, differing, isStory, storiesDir } from '../../core/plan/paths.ts';
import { type Plan, parsePlan } from '../../core/plan/plan.ts';
import { Stop } from '../../core/stop.ts';
import type { Outputs } from '../../outputs/registry.ts';
import { pinnedText, type Situation, situationOf, storePin } from '../../project/authority.ts';
import type { Person } from '../../project/person.ts';
import { readPlanFiles } from '../../project/plan-files.ts';
import type { Project } from '../../project/project.ts';

/** The plan on disk, as a person is to judge it. */
export interface Proposal extends Situation {
  plan: Plan;
  code: string;
  /** The paths that differ from the pinned text. Empty where nothing is pinned. */
  changed: string[];
}

export async function propose(project: Project, goal: string): Promise<Proposal | Stop> {
  const files = readPlanFiles(project.root, goal);
  if (files instanceof Stop) return files;
  const plan = parsePlan(goal, files);
  if (plan instanceof Stop) return plan;
  const { state, authority } = await situationOf(project, goal);
  const pinned = pinnedText(authority);
  return { plan, state, authority, code: approvalCode(state, files), changed: pinned ? differing(pinned, files) : [] };
}

/** Whether approving in `mode` would pin just what is pinned now. */
export function alreadyApproved({ authority, changed }: Proposal, mode: GrantMode): boolean {
  const current = authority.holds ? authority.plan.mode : authority.why === 'not yet gated' ? 'autonomy' : undefined;
  return current === mode && changed.every((path) => mode === 'autonomy' && isStory(path));
}

/** Pins the plan that `code` was shown for. The files are read again, so one that changed since is not approved. */
export async function approve(
  project: Project,
  goal: string,
  { by, sign: signed }: Person,
  code: string,
  mode: GrantMode,
): Promise<Proposal | Stop> {
  const proposal = await propose(project, goal);
  if (proposal instanceof Stop) return proposal;
  const { files, tasks } = proposal.plan;
  if (mode === 'review' && tasks.length === 0) {
    return new Stop(
      'input',
      `${goal} has no task to approve.`,
      `Write a story in ${storiesDir(goal)}, or run: pawl plan revise ${goal}`,
    );
  }
  const pinned = mode === 'review' ? files : charterOf(files);
  // The code is derived from the same previous decision, so if that changes meanwhile the code fails too.
  const signature = signed?.(grantText(goal, mode, pinOf(pinned), proposal.state.decisions.at(-1)?.id));
  if (signature instanceof Stop) return signature;
  const fault = await project.ledger.transact(goal, async (state, append) => {
    const misfit = codeFault(state, files, code);
    if (!misfit) append({ type: 'grant.made', goal, mode, by, signature, pin: await storePin(project, pinned) });
    return misfit;
  });
  if (fault)
    return new Stop('refused', `Nothing was approved. ${fault}`, `See the plan and its code: pawl plan show ${goal}`);
  return propose(project, goal);
}

/** Takes the grant away. That only ever narrows what may happen, so it needs no terminal. Returns whether there was one. */
export async function revoke(project: Project, goal: string): Promise<boolean | Stop> {
  if (project.env.PAWL_ROLE) {
    return new Stop(
      'person',
      "An attempt can't revoke a grant (PAWL_ROLE is set).",
      `A person runs: pawl revoke ${goal}`,
    );
  }
  return project.ledger.transact(goal, (state, append) => {
    const granted = state.decisions.at(-1)?.event.type === 'grant.made';
    if (granted) append({ type: 'grant.revoked', goal, by: 'command' });
    return granted;
  });
}

export function planJson({ plan, code, changed, authority }: Proposal): Outputs['plan-show'] {
  return {
    goal: plan.goal,
    title: plan.intake.title,
    code,
    grant: authority.holds ? authority.plan.mode : authority.why,
    scope: plan.intake.scope,
    budget: plan.intake.budget,
    waves: plan.waves,
    tasks: plan.tasks.map(({ lines: _lines, context: _context, ...task }) => ({
      ...task,
      criteria: criteriaOf(task).list.map(({ id, text }) => ({ id, text })),
      examples: exampleCommandsOf(task),
    })),
    warnings: plan.warnings,
    changed,
  };
}
