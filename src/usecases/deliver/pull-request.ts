import { branchOf } from '../../core/plan/paths.ts';
import { standingBranch } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import type { Client, Forge, Issue, Remark } from '../../forges/forge.ts';
import { clientOf } from '../../forges/forge.ts';
import { forgeFor } from '../../forges/registry.ts';
import { remoteUrl } from '../../git/remote.ts';
import { remarksPrompt } from '../../jobs/prompts/planner.ts';
import { revisePlan } from '../../planning/planner.ts';
import { situationOf } from '../../project/authority.ts';
import type { Watcher } from '../../project/progress.ts';
import type { Project } from '../../project/project.ts';
import { upstreamOf } from '../sync/base.ts';

/** What a person writes outside these marks stays when the proof is brought up to date. */
const [OPENING, CLOSING] = ['<!-- pawl: the proof begins -->', '<!-- pawl: the proof ends -->'];

export function withProof(body: string, proof: string): string {
  const [start, end] = [body.indexOf(OPENING), body.lastIndexOf(CLOSING)];
  const marked = `${OPENING}\n\n${proof}\n\n${CLOSING}`;
  if (start >= 0 && end > start) return body.slice(0, start) + marked + body.slice(end + CLOSING.length);
  return [body.trim(), marked].filter(Boolean).join('\n\n');
}

async function forgeOf(
  { git, root, env }: Project,
  signal: AbortSignal,
  done?: string,
): Promise<{ forge: Forge; client: Client } | undefined> {
  const forge = forgeFor((await remoteUrl(git)) ?? '', env);
  return forge && { forge, client: clientOf(forge, root, env, signal, done) };
}

export async function readIssue(project: Project, number: number, { signal }: Watcher): Promise<Issue | Stop> {
  const { forge, client } = (await forgeOf(project, signal, "Check the issue's number. ")) ?? {};
  if (forge && client) return forge.issue(client, number);
  return new Stop(
    'broken',
    'An issue is read through gh or glab, and neither is installed for this remote.',
    'Install one, or give its words yourself: pawl do "<request>"',
  );
}

/** The forge closes an issue when a pull request that says so is merged, so only a goal that is done says so. */
export async function issueLine(project: Project, goal: string, isDone: boolean): Promise<string | undefined> {
  const { authority } = await situationOf(project, goal);
  const issue = authority.holds ? authority.plan.intake.issue : undefined;
  return issue === undefined ? undefined : `${isDone ? 'Closes' : 'Part of'} #${issue}`;
}

/** Opens the pull request of a branch that has been pushed, or brings its proof up to date. Undefined where no client is installed. */
export async function openOrUpdate(
  project: Project,
  goal: string,
  { title, proof }: { title: string; proof: string },
  signal: AbortSignal,
): Promise<{ url: string; opened: boolean } | undefined> {
  const { forge, client } = (await forgeOf(project, signal, 'The branch is pushed. ')) ?? {};
  if (!forge || !client) return undefined;
  const branch = branchOf(goal);
  const found = await forge.find(client, branch);
  if (found) {
    await forge.setBody(client, found, withProof(found.body, proof));
    return { url: found.url, opened: false };
  }
  const [start = 'HEAD'] = standingBranch(await project.ledger.state(goal)).tips;
  const base = (await upstreamOf(project.git, start))?.branch;
  return { url: await forge.open(client, { branch, base, title, body: withProof('', proof) }), opened: true };
}

/** Gives the pull request's unresolved comments and failed checks to the planner. What it writes waits for a person's approval. */
export async function planFollowUp(
  project: Project,
  goal: string,
  watcher: Watcher,
): Promise<{ url: string; remarks: Remark[] } | Stop> {
  const { forge, client } = (await forgeOf(project, watcher.signal)) ?? {};
  if (!forge || !client)
    return new Stop(
      'broken',
      'Comments are read through gh or glab, and neither is installed for this remote.',
      `Install one, or pass a comment on yourself: pawl say ${goal} "<request>"`,
    );
  const found = await forge.find(client, branchOf(goal));
  if (!found) return new Stop('refused', `${branchOf(goal)} has no open pull request.`, `Open one: pawl pr ${goal}`);
  const remarks = await forge.remarks(client, found);
  const unplanned =
    remarks.length > 0
      ? await revisePlan(project, goal, remarksPrompt(remarks), watcher, { isFollowUp: true })
      : undefined;
  return unplanned ?? { url: found.url, remarks };
}
