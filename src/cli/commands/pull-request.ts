import { branchOf } from '../../core/plan/paths.ts';
import { Stop } from '../../core/stop.ts';
import { head, tail } from '../../core/text.ts';
import { withGoal } from '../../project/open.ts';
import { refusedToAttempts } from '../../project/person.ts';
import type { Watcher } from '../../project/progress.ts';
import type { Project } from '../../project/project.ts';
import { count } from '../../prose/phrases.ts';
import { endedRequest, issueLine, openOrUpdate, planFollowUp } from '../../usecases/deliver/pull-request.ts';
import { pushBranch } from '../../usecases/deliver/push.ts';
import { reportOf } from '../../usecases/status/report.ts';
import { statusOf } from '../../usecases/status/status.ts';
import { type CliContext, EXIT, type Reply } from '../context.ts';
import { reportAsMarkdown } from '../render/report.ts';
import { green, indent, lines, paragraphs, yellow } from '../render/style.ts';
import { watching } from '../watch.ts';
import { shown } from './plan.ts';

interface Flags {
  pushOnly?: boolean;
  comments?: boolean;
  new?: boolean;
}

async function comments(context: CliContext, project: Project, goal: string): Reply<'pr'> {
  const read = await watching(context, (watcher) => planFollowUp(project, goal, watcher));
  if (read instanceof Stop) return read;
  const { url, remarks } = read;
  const { proposal } = await statusOf(project, goal);
  const json = { goal, branch: branchOf(goal), pushed: false, url, remarks, proposal };
  if (remarks.length === 0) return { json, text: `${url} has no unresolved comment, and no failed check.` };
  const listed = indent(
    lines(...remarks.map(({ about, text }) => head(`${about}: ${text.replace(/\s+/g, ' ')}`, 200))),
  );
  const plan = proposal ? await shown(project, goal) : { text: 'The planner found nothing in them to change.' };
  if (plan instanceof Stop) return plan;
  return { exit: proposal ? EXIT.person : 0, json, text: paragraphs(`From ${url}:`, listed, plan.text) };
}

export async function deliver(
  project: Project,
  goal: string,
  { pushOnly, new: isNew }: Flags,
  { signal, emit }: Watcher,
): Reply<'pr'> {
  const branch = branchOf(goal);
  emit({ type: 'doing', subject: 'pr', what: `pushing ${branch}` });
  const ended =
    pushOnly || isNew
      ? undefined
      : (refusedToAttempts(project, 'push a branch') ?? (await endedRequest(project, goal, signal)));
  const pushed = ended ?? (await pushBranch(project, goal));
  if (pushed instanceof Stop) return pushed;
  const { commit, withoutEvidence } = pushed;
  const report = await reportOf(project, goal);
  const { title = goal, state, landed, total } = report.view;
  emit({ type: 'doing', subject: 'pr', what: 'writing the pull request' });
  const issue = await issueLine(project, goal, state === 'done');
  // The title of a goal that was made from an issue gives only its number.
  const [only, ...others] = issue ? report.view.tasks : [];
  const proof = {
    title: head(only && others.length === 0 ? only.title : title, 200),
    proof: paragraphs(issue, reportAsMarkdown(report)),
  };
  const request = pushOnly ? undefined : await openOrUpdate(project, goal, { ...proof, isNew }, signal);
  if (request instanceof Stop) return request;
  const byHand = `Neither gh nor glab is installed for this remote, so open the pull request from ${branch} yourself.\nFor its body:  pawl report ${goal} --format markdown`;
  return {
    json: {
      goal,
      branch,
      pushed: true,
      commit,
      url: request?.url ?? null,
      opened: request?.opened,
      evidencePushed: !withoutEvidence,
    },
    text: lines(
      `${green('✓')} Pushed ${branch}${withoutEvidence ? '' : ' and its evidence'} to origin.`,
      withoutEvidence &&
        `${yellow('!')} origin refused pawl's notes, which hold the evidence. So \`pawl verify\` can prove these commits only in this clone, and not in CI.\n${indent(tail(withoutEvidence, 400))}`,
      request ? `${green('✓')} ${request.opened ? 'Opened' : 'Updated'} ${request.url}` : !pushOnly && byHand,
      state !== 'done' &&
        yellow(`The goal is not done: it is ${state}, with ${landed} of ${count(total, 'task')} landed.`),
    ),
  };
}

export const pr = (context: CliContext, named: string | undefined, flags: Flags): Reply<'pr'> =>
  withGoal(context, named, (project, goal) =>
    flags.comments
      ? comments(context, project, goal)
      : watching(context, (watcher) => deliver(project, goal, flags, watcher)),
  );
