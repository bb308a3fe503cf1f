import { resolve } from 'node:path';
import type { GrantMode } from '../../core/events.ts';
import { Stop } from '../../core/stop.ts';
import { knownGoals, resolveGoal } from '../../project/authority.ts';
import { withProject } from '../../project/open.ts';
import { personAtTerminal, personWithKey } from '../../project/person.ts';
import type { Project } from '../../project/project.ts';
import * as approval from '../../usecases/approve/approval.ts';
import type { CliContext, Reply } from '../context.ts';
import { changingGoal, readyNext } from '../open.ts';
import { renderPlan } from '../render/plan.ts';
import { green, lines, paragraphs } from '../render/style.ts';
import { confirm, say } from '../say.ts';
import { type SigningFlags, signingOf } from '../values.ts';

const AUTONOMY =
  "Under autonomy you approve the charter alone. The stories in force are whichever the planner's gate last passed, unread by you.";

/** Takes a person's decision: by the code if they gave one, and otherwise by showing the plan and asking. */
export async function decide(
  context: CliContext,
  project: Project,
  goal: string,
  mode: GrantMode,
  code?: string,
  flags: SigningFlags = {},
): Promise<approval.Proposal | Stop> {
  const signing = signingOf(flags);
  if (signing instanceof Stop) return signing;
  const atTerminal = personAtTerminal(project, process.stdin.isTTY === true, `pawl approve ${goal}`);
  if (signing && code === undefined && atTerminal instanceof Stop) {
    return new Stop(
      'input',
      'Away from a terminal, a signed approval needs the code of the plan that was read.',
      `See it with: pawl plan show ${goal}`,
    );
  }
  const person = signing ? personWithKey(project, { ...signing, key: resolve(context.dir, signing.key) }) : atTerminal;
  if (person instanceof Stop) return person;
  if (code !== undefined) return approval.approve(project, goal, person, code, mode);

  const proposal = await approval.propose(project, goal);
  if (proposal instanceof Stop || approval.alreadyApproved(proposal, mode)) return proposal;
  say(context, `${paragraphs(renderPlan(proposal), mode === 'autonomy' && AUTONOMY)}\n`);
  if (await confirm(context, `Approve ${goal}?`)) return approval.approve(project, goal, person, proposal.code, mode);
  const fix = `Edit .pawl/goals/${goal}, or run: pawl plan revise ${goal} "<what to change>"\nThen: pawl approve ${goal}`;
  return new Stop('person', 'Nothing was approved.', fix);
}

export const approve = (
  context: CliContext,
  first: string | undefined,
  second: string | undefined,
  options: { autonomy?: boolean } & SigningFlags,
): Reply<'approve'> =>
  withProject(context, async (project) => {
    const codeAlone =
      second === undefined && /^[0-9a-f]{12}$/i.test(first ?? '') && !(await knownGoals(project)).includes(first ?? '');
    const goal = await resolveGoal(project, codeAlone ? undefined : first);
    if (goal instanceof Stop) return goal;
    const mode = options.autonomy ? 'autonomy' : 'review';
    const decided = await decide(context, project, goal, mode, codeAlone ? first : second, options);
    if (decided instanceof Stop) return decided;
    await readyNext(context, project, goal);
    const { authority } = decided;
    const next = authority.holds ? `To run it:  pawl run ${goal}` : lines(authority.reason, `Next:  ${authority.fix}`);
    return {
      json: { goal, approved: true, mode },
      text: lines(`${green('✓')} ${goal} is approved, under ${mode}.`, next),
    };
  });

export const revoke = (context: CliContext, named?: string): Reply<'revoke'> =>
  changingGoal(context, named, async (project, goal) => {
    const revoked = await approval.revoke(project, goal);
    if (revoked instanceof Stop) return revoked;
    const text = revoked
      ? `The approval of ${goal} is revoked. Nothing more will land until: pawl approve ${goal}`
      : `${goal} has no approval to revoke.`;
    return { json: { goal, revoked }, text };
  });
