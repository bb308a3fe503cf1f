import type { TaskState } from '../../core/route.ts';
import { count, some } from '../../core/text.ts';
import type { Status, TaskStatus } from '../../engine/status.ts';
import { renderFindings } from './findings.ts';
import { bold, columns, dim, green, indent, lines, paragraphs, red, yellow } from './style.ts';

const MARKS: Record<TaskState, string> = {
  landed: green('✓'),
  running: '▸',
  ready: '·',
  pending: '·',
  blocked: '·',
  waiting: yellow('?'),
  held: yellow('?'),
  broken: red('!'),
};

function renderStuck({ id, reason, fix, findings, log }: TaskStatus): string {
  const blocking = findings.filter(({ severity }) => severity === 'block');
  return paragraphs(
    `${bold(id)}: ${reason}`,
    renderFindings(blocking),
    indent(lines(log && dim(`Its output: ${log}`), fix)),
  );
}

function renderSpent({ spent, budget }: Status): string {
  const tokens = spent.inputTokens + spent.outputTokens;
  const time = spent.minutes < 1 ? `${Math.round(spent.minutes * 60)} s` : `${spent.minutes.toFixed(1)} min`;
  const limit = budget?.usd === undefined ? '' : ` of $${budget.usd.toFixed(2)}`;
  const cost =
    tokens > 0 || spent.usd > 0
      ? `$${spent.usd.toFixed(2)}${limit}, ${tokens.toLocaleString('en')} tokens`
      : 'no cost reported';
  return `Spent: ${time}, ${cost}.`;
}

function nextStep({ state, goal, branch, fix, tasks }: Status): string | undefined {
  if (state === 'done') return `To merge it:  git merge ${branch}`;
  if (state === 'ready') return `To go on:  pawl run ${goal}`;
  const explained =
    tasks.some((task) => task.fix) && (state === 'broken' || fix === undefined || fix === `pawl approve ${goal}`);
  const landed = tasks.some((task) => task.state === 'landed') && `To merge what has landed:  git merge ${branch}`;
  return lines(!explained && fix && `Next:  ${fix}`, state !== 'running' && landed);
}

export function renderStatus(status: Status): string {
  const { goal, state, reason, tasks, changed, failingBefore, unproven } = status;
  const landed = tasks.filter((task) => task.state === 'landed').length;
  const row = (task: TaskStatus) => [
    `${MARKS[task.state]} ${task.id}`,
    task.commit?.slice(0, 7) ?? task.state,
    dim(task.attempts > 0 ? count(task.attempts, 'attempt') : ''),
    task.title,
  ];
  return paragraphs(
    lines(`${bold(goal)}: ${state}, ${landed} of ${count(tasks.length, 'task')} landed on ${status.branch}`, reason),
    indent(columns(tasks.map(row))),
    ...tasks.filter(({ fix }) => fix).map(renderStuck),
    renderFindings(status.findings),
    lines(
      changed.length > 0 && yellow(`Changed since the approval, and not in force: ${changed.join(', ')}`),
      failingBefore.length > 0 && yellow(`Failing before the goal began: ${some(failingBefore)}`),
      status.proof?.startsWith('exit-code') &&
        yellow('No test runner was recognised, so the proof is weaker: the exit code alone.'),
      unproven.length > 0 &&
        yellow(`The branch has commits that pawl did not make or prove, up to ${unproven.at(-1)?.slice(0, 7)}.`),
      (status.tip !== null || status.spent.minutes > 0) && renderSpent(status),
      nextStep(status),
    ),
  );
}
