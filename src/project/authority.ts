import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Pin } from '../core/events.ts';
import { type Authority, authorityOf, grantOf, type PinnedPlan, pinOf, type ReadObject } from '../core/grant.ts';
import type { PlanFiles } from '../core/plan/paths.ts';
import type { Task } from '../core/plan/task.ts';
import { type GoalState, initialState } from '../core/state.ts';
import { Stop } from '../core/stop.ts';
import { suggest } from '../core/text.ts';
import { pathSetting } from '../git/settings.ts';
import { Tampered } from '../ledger/ledger.ts';
import { configHome } from '../process/env.ts';
import { signatureFault } from '../process/signatures.ts';
import { chooseGoal, goalsOnDisk } from './plan-files.ts';
import type { Project } from './project.ts';

export interface Situation {
  state: GoalState;
  authority: Authority;
}

export const wayBack = ({ stateDir, store }: Project): string => {
  const restore = 'Restore it from a backup: pawl ledger import <file> --replace';
  return store.shared
    ? restore
    : `${restore}\nTo start a new ledger instead, move ${stateDir} away and run: git update-ref -d refs/pawl/ledger`;
};

export const distrust = (project: Project, { message }: Tampered): Stop =>
  new Stop('refused', `The ledger does not hold: ${message}.`, wayBack(project));

/** The user's own list of who may approve: git's, or one kept for pawl. No flag names it, so no agent can bring its own. */
export function allowedSigners({ git, env }: Project): string {
  const own = join(configHome(env), 'pawl/allowed_signers');
  const configured = existsSync(own) ? own : pathSetting(git, 'gpg.ssh.allowedSignersFile');
  return resolve(git.cwd, configured ?? own);
}

/** A signed grant is checked by whoever relies on it, against their own allowed signers. */
export function grantSignatureFault(project: Project, state: GoalState): string | undefined {
  const grant = grantOf(state);
  return (
    grant?.signature && signatureFault(grant.text, 'pawl-grant', grant.signature, allowedSigners(project), project.env)
  );
}

// The same decision always pins the same text, which need not be parsed again at each step of a run.
const opened = new WeakMap<GoalState, { decision: unknown; gated: unknown; untested: number; authority: Authority }>();

/** The stored text of each file that the pins name. What is missing or damaged is for the grant's own checks to find. */
export async function readPinned({ objects }: Project, pins: readonly (Pin | undefined)[]): Promise<ReadObject> {
  const texts = new Map<string, string | undefined>();
  for (const hash of pins.flatMap((pin) => Object.values(pin?.files ?? {})))
    texts.set(hash, (await objects.raw(hash))?.toString());
  return (hash) => texts.get(hash);
}

/** What is in force in a state. It does not read the ledger, so a transaction may ask it. */
export async function authorityIn(project: Project, state: GoalState): Promise<Authority> {
  for (;;) {
    const [decision, gated, known] = [state.decisions.at(-1), state.gated, opened.get(state)];
    const isSame = known?.decision === decision && known?.gated === gated && known?.untested === state.untested.length;
    if (isSame && known.authority.holds) return known.authority;
    const read = await readPinned(project, [
      decision?.event.type === 'grant.made' ? decision.event.pin : undefined,
      gated,
    ]);
    // The state is live, and may have taken another decision meanwhile.
    if (decision !== state.decisions.at(-1) || gated !== state.gated) continue;
    const authority = authorityOf(state, read, grantSignatureFault(project, state));
    opened.set(state, { decision, gated, untested: state.untested.length, authority });
    return authority;
  }
}

/** A goal's state and what is in force for it, as of now. A ledger that was tampered with grants nothing. */
export async function situationOf(project: Project, goal: string): Promise<Situation> {
  try {
    const state = await project.ledger.state(goal);
    return { state, authority: await authorityIn(project, state) };
  } catch (error) {
    if (!(error instanceof Tampered)) throw error;
    const { message: reason, fix } = distrust(project, error);
    return { state: initialState(goal), authority: { holds: false, why: 'does not hold', reason, fix } };
  }
}

/** The text that is pinned: the whole plan, the charter alone, or nothing. */
export function pinnedText(authority: Authority): PlanFiles | undefined {
  if (authority.holds) return authority.plan.files;
  return authority.why === 'not yet gated' ? authority.charter : undefined;
}

export async function storePin({ objects }: Project, files: PlanFiles): Promise<Pin> {
  for (const text of files.values()) await objects.put(text);
  return pinOf(files);
}

/** Goals on disk, and goals that only the ledger still knows. */
export async function knownGoals(project: Project): Promise<string[]> {
  const onDisk = goalsOnDisk(project.root);
  try {
    const decided = (await project.ledger.states()).filter(({ decisions }) => decisions.length > 0);
    return [...new Set([...onDisk, ...decided.map(({ goal }) => goal)])];
  } catch (error) {
    if (error instanceof Tampered) return onDisk;
    throw error;
  }
}

export const resolveGoal = async (project: Project, named: string | undefined): Promise<string | Stop> =>
  chooseGoal(await knownGoals(project), named);

/** One task of the plan that is in force, by its id in any case. */
export async function pinnedTask(
  project: Project,
  goal: string,
  id: string,
): Promise<{ plan: PinnedPlan; task: Task; state: GoalState } | Stop> {
  const { state, authority } = await situationOf(project, goal);
  if (!authority.holds) return new Stop('person', authority.reason, authority.fix);
  const { plan } = authority;
  const task = plan.tasks.find((one) => one.id.toLowerCase() === id.toLowerCase());
  const ids = plan.tasks.map((one) => one.id);
  return task ? { plan, task, state } : new Stop('input', `${goal} has no task "${id}".`, suggest(id, ids));
}
