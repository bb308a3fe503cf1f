// Who may decide. An agent's environment or an attempt's never can.
import type { Signature } from '../core/events.ts';
import { Stop } from '../core/stop.ts';
import { doubtOf, type HookCall } from '../hosts/claude-hook.ts';
import { agentSign } from '../hosts/markers.ts';
import { sign, signatureFault } from '../process/signatures.ts';
import { allowedSigners } from './authority.ts';
import type { Project } from './project.ts';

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

/** Holding a key that the user's allowed signers accept stands in for a terminal. */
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

export function refusedToAttempts({ env }: Project, what: string): Stop | undefined {
  const message = `An attempt can't ${what} (PAWL_ROLE is set), so nothing was recorded.`;
  return env.PAWL_ROLE
    ? new Stop('refused', message, 'To ask for something, leave PAWL_ASK.md in the worktree.')
    : undefined;
}
