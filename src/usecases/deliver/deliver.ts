import { branchOf } from '../../core/plan/paths.ts';
import { Stop } from '../../core/stop.ts';
import { head } from '../../core/text.ts';
import { refusedToAttempts } from '../../project/person.ts';
import type { Watcher } from '../../project/progress.ts';
import type { Project } from '../../project/project.ts';
import { type Report, reportOf } from '../status/report.ts';
import { endedRequest, issueLine, openOrUpdate } from './pull-request.ts';
import { pushBranch } from './push.ts';

export interface DeliverOptions {
  pushOnly?: boolean;
  /** Opens another pull request, though one has been merged or closed. */
  isNew?: boolean;
  /** Makes the pull request's body. */
  render(report: Report): string;
}

export interface Delivered {
  commit: string;
  /** What the remote said, if it refused the evidence. */
  withoutEvidence?: string;
  view: Report['view'];
  /** Absent where none was asked for, or no client is installed. */
  request?: { url: string; opened: boolean };
}

/** Pushes a goal's branch with its evidence, and opens or updates its pull request. */
export async function deliver(
  project: Project,
  goal: string,
  { pushOnly, isNew, render }: DeliverOptions,
  { signal, emit }: Watcher,
): Promise<Delivered | Stop> {
  emit({ type: 'doing', subject: 'pr', what: `pushing ${branchOf(goal)}` });
  const ended =
    pushOnly || isNew
      ? undefined
      : (refusedToAttempts(project, 'push a branch') ?? (await endedRequest(project, goal, signal)));
  const pushed = ended ?? (await pushBranch(project, goal));
  if (pushed instanceof Stop) return pushed;
  const report = await reportOf(project, goal);
  const { view } = report;
  if (pushOnly) return { ...pushed, view };

  emit({ type: 'doing', subject: 'pr', what: 'writing the pull request' });
  const issue = await issueLine(project, goal, view.state === 'done');
  // The title of a goal that was made from an issue gives only its number.
  const [only, ...others] = issue ? view.tasks : [];
  const title = head(only && others.length === 0 ? only.title : (view.title ?? goal), 200);
  const proof = [issue ?? [], render(report)].flat().join('\n\n');
  const request = await openOrUpdate(project, goal, { title, proof, isNew }, signal);
  return request instanceof Stop ? request : { ...pushed, view, request };
}
