import { branchOf } from '../../core/plan/paths.ts';
import { Stop } from '../../core/stop.ts';
import { head, tail } from '../../core/text.ts';
import { withGoal } from '../../project/open.ts';
import type { Project } from '../../project/project.ts';
import { count } from '../../prose/phrases.ts';
import { deliver } from '../../usecases/deliver/deliver.ts';
import { planFollowUp } from '../../usecases/deliver/pull-request.ts';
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

export async function pushAndOpen(
  context: CliContext,
  project: Project,
  goal: string,
  { pushOnly, new: isNew }: Flags = {},
): Reply<'pr'> {
  const delivered = await watching(context, (watcher) =>
    deliver(project, goal, { pushOnly, isNew, render: reportAsMarkdown }, watcher),
  );
  if (delivered instanceof Stop) return delivered;
  const { commit, withoutEvidence, request, view } = delivered;
  const { state, landed, total } = view;
  const branch = branchOf(goal);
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
    flags.comments ? comments(context, project, goal) : pushAndOpen(context, project, goal, flags),
  );
