import type { GrantMode, Signature } from '../../core/events.ts';
import { approvalCode, codeFault, grantText, pinOf } from '../../core/grant.ts';
import { charterOf, differing, isStory, storiesDir } from '../../core/plan/paths.ts';
import { type Plan, parsePlan } from '../../core/plan/plan.ts';
import { Stop } from '../../core/stop.ts';
import { doubtOf, type HookCall } from '../../hosts/claude-hook.ts';
import { agentSign } from '../../hosts/markers.ts';
import { sign, signatureFault } from '../../process/signatures.ts';
import { allowedSigners, pinnedText, type Situation, situationOf, storePin } from '../../project/authority.ts';
import { readPlanFiles } from '../../project/plan-files.ts';
import type { Project } from '../../project/project.ts';

/** The plan on disk, as a person is to judge it. */
export interface Proposal extends Situation {
  plan: Plan;
  code: string;
  /** The paths that differ from the pinned text. Empty where nothing is pinned. */
  changed: string[];
}

export function propose(project: Project, goal: string): Proposal | Stop {
  const files = readPlanFiles(project.root, goal);
  if (files instanceof Stop) return files;
  const plan = parsePlan(goal, files);
  if (plan instanceof Stop) return plan;
  const { state, authority } = situationOf(project, goal);
  const pinned = pinnedText(authority);
  return { plan, state, authority, code: approvalCode(state, files), changed: pinned ? differing(pinned, files) : [] };
}

/** Whether approving in `mode` would pin just what is pinned now. */
export function alreadyApproved({ authority, changed }: Proposal, mode: GrantMode): boolean {
  const current = authority.holds ? authority.plan.mode : authority.why === 'not yet gated' ? 'autonomy' : undefined;
  return current === mode && changed.every((path) => mode === 'autonomy' && isStory(path));
}

const person: unique symbol = Symbol('person');

/** Proof that a person is deciding. Only this module can make one. */
export interface Person {
  readonly [person]: true;
  by: string;
  /** Signs the grant, where a key stands in for the terminal. */
  sign?(text: string): Signature | Stop;
}

export function personAtTerminal(
  { env }: Project,
  hasTerminal: boolean,
  command: string,
  done = 'approved',
): Person | Stop {
  const fix = `A person runs this in a terminal of their own: ${command}`;
  const sign = agentSign(env);
  if (sign) return new Stop('person', `Nothing was ${done}: this is an agent's environment (${sign}).`, fix);
  if (!hasTerminal) return new Stop('person', `Nothing was ${done}: there is no terminal on stdin.`, fix);
  return { [person]: true, by: 'terminal' };
}

/** A line in Claude Code's chat, if its own hook passed it on and `typed` then finds that a person typed it. Or why it is not. */
export function personInChat(
  { env }: Project,
  call: HookCall,
  typed: () => Promise<boolean>,
): Promise<Person | undefined> | string {
  return doubtOf(call, env) ?? typed().then((yes) => (yes ? { [person]: true, by: 'chat' } : undefined));
}

/** ClaimFile a key that the user's allowed signers accept stands in for a terminal. */
export function personWithKey(project: Project, { key, signer }: { key: string; signer: string }): Person {
  const vouched = (text: string): Signature | Stop => {
    const signature = sign(text, 'pawl-grant', key, signer, project.env);
    if (signature instanceof Stop) return signature;
    const fault = signatureFault(text, 'pawl-grant', signature, allowedSigners(project), project.env);
    return fault
      ? new Stop('refused', `Nothing was approved: ${fault}.`, 'List the key in that file, or approve in a terminal.')
      : signature;
  };
  return { [person]: true, by: 'signature', sign: vouched };
}

/** Pins the plan that `code` was shown for. The files are read again, so one that changed since is not approved. */
export function approve(
  project: Project,
  goal: string,
  { by, sign: signed }: Person,
  code: string,
  mode: GrantMode,
): Proposal | Stop {
  const proposal = propose(project, goal);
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
  let fault: string | undefined;
  project.ledger.transact(goal, (state) => {
    fault = codeFault(state, files, code);
    if (fault) return [];
    return [{ type: 'grant.made', goal, mode, by, signature, pin: storePin(project, pinned) }];
  });
  if (fault)
    return new Stop('refused', `Nothing was approved. ${fault}`, `See the plan and its code: pawl plan show ${goal}`);
  return propose(project, goal);
}

/** Takes the grant away. That only ever narrows what may happen, so it needs no terminal. Returns whether there was one. */
export function revoke(project: Project, goal: string): boolean | Stop {
  if (project.env.PAWL_ROLE) {
    return new Stop(
      'person',
      "An attempt can't revoke a grant (PAWL_ROLE is set).",
      `A person runs: pawl revoke ${goal}`,
    );
  }
  let granted = false;
  project.ledger.transact(goal, (state) => {
    granted = state.decisions.at(-1)?.event.type === 'grant.made';
    return granted ? [{ type: 'grant.revoked', goal, by: 'command' }] : [];
  });
  return granted;
}
