import { branchOf } from '../../core/plan/paths.ts';
import { standingBranch } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { type Client, clientOf, type Forge, type Issue, type PullRequest, type Remark } from '../../forges/forge.ts';
import { forgeFor } from '../../forges/registry.ts';
import { type Fork, forkIn, remoteUrl } from '../../git/remote.ts';
import { remarksPrompt } from '../../jobs/prompts/planner.ts';
import { revisePlan } from '../../planning/planner.ts';
import { situationOf } from '../../project/authority.ts';
import { readConfig } from '../../project/plan-files.ts';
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
): Promise<{ forge: Forge; client: Client; fork?: Fork } | undefined> {
  const [origin, config] = [await remoteUrl(git), readConfig(root)];
  const forge = forgeFor(origin, config instanceof Stop ? undefined : config.forge, env);
  const fork = await forkIn(git);
  return forge && { forge, fork, client: clientOf(forge, root, env, signal, done) };
}

const isOpen = ({ state }: PullRequest): boolean => state === 'open';

/** A branch whose pull request has been merged or closed gets no other unasked. */
function objectionToAnother(goal: string, found: readonly PullRequest[]): Stop | undefined {
  const [last] = found;
  if (!last || found.some(isOpen)) return undefined;
  const first =
    last.state === 'merged'
      ? `If there is more work on it, put that on the new base first: git fetch, then pawl sync ${goal}\n`
      : '';
  return new Stop(
    'refused',
    `${last.url} has been ${last.state}, so no other was opened.`,
    `${first}To open another: pawl pr ${goal} --new`,
  );
}

/** Asked before a push, which would bring back a branch that the forge has deleted. If the forge can't be reached, `openOrUpdate` says so. */
export async function endedRequest(project: Project, goal: string, signal: AbortSignal): Promise<Stop | undefined> {
  const { forge, client, fork } = (await forgeOf(project, signal)) ?? {};
  const found = client && (await forge?.find(client, { branch: branchOf(goal), fork }).catch(() => []));
  return objectionToAnother(goal, found ?? []);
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
  { title, proof, isNew }: { title: string; proof: string; isNew?: boolean },
  signal: AbortSignal,
): Promise<{ url: string; opened: boolean } | Stop | undefined> {
  const { forge, client, fork } = (await forgeOf(project, signal, 'The branch is pushed. ')) ?? {};
  if (!forge || !client) return undefined;
  const source = { branch: branchOf(goal), fork };
  const all = await forge.find(client, source);
  const [found, ended] = [all.find(isOpen), objectionToAnother(goal, all)];
  if (ended && !isNew) return ended;
  if (found) {
    await forge.setBody(client, { ...found, ...source }, withProof(found.body, proof));
    return { url: found.url, opened: false };
  }
  const [start = 'HEAD'] = standingBranch(await project.ledger.state(goal)).tips;
  const base = (await upstreamOf(project.git, start))?.branch;
  return { url: await forge.open(client, { ...source, base, title, body: withProof('', proof) }), opened: true };
}

/** Gives the pull request's unresolved comments and failed checks to the planner. What it writes waits for a person's approval. */
export async function planFollowUp(
  project: Project,
  goal: string,
  watcher: Watcher,
): Promise<{ url: string; remarks: Remark[] } | Stop> {
  const { forge, client, fork } = (await forgeOf(project, watcher.signal)) ?? {};
  if (!forge || !client)
    return new Stop(
      'broken',
      'Comments are read through gh or glab, and neither is installed for this remote.',
      `Install one, or pass a comment on yourself: pawl say ${goal} "<request>"`,
    );
  const source = { branch: branchOf(goal), fork };
  const found = (await forge.find(client, source)).find(isOpen);
  if (!found) return new Stop('refused', `${branchOf(goal)} has no open pull request.`, `Open one: pawl pr ${goal}`);
  const remarks = await forge.remarks(client, { ...found, ...source });
  const unplanned =
    remarks.length > 0
      ? await revisePlan(project, goal, remarksPrompt(remarks), watcher, { isFollowUp: true })
      : undefined;
  return unplanned ?? { url: found.url, remarks };
}
