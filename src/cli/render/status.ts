import type { AgentStats, Status, TaskStatus } from '../../outputs/status.ts';
import { count, some } from '../../prose/phrases.ts';
import { renderCriteria } from './criteria.ts';
import { renderFindings } from './findings.ts';
import { bold, columns, dim, green, indent, lines, paragraphs, red, yellow } from './style.ts';

const MARKS: Record<TaskStatus['state'], string> = {
  claimed: '▸',
  healthy: green('●'),
  failing: red('✗'),
  stale: yellow('○'),
  unknown: '○',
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

/** Past this many tasks, one whose criteria are all proven gets no table. */
const MOST_TABLES = 12;

function renderProofs(tasks: readonly TaskStatus[]): string[] {
  const measured = tasks.filter(({ criteria }) => criteria.some(({ status }) => status !== 'pending'));
  const inDoubt = measured.filter(({ criteria }) => criteria.some(({ status }) => status !== 'proven'));
  const shown = measured.length > MOST_TABLES ? inDoubt.slice(0, MOST_TABLES) : measured;
  const rest = `${count(measured.length - shown.length, 'more task')}, ${Math.max(0, inDoubt.length - shown.length)} of them with an unproven criterion. To see them all: pawl report`;
  return [
    ...shown.map(({ id, title, criteria, review }) =>
      lines(`${bold(id)}: ${title}`, indent(lines(renderCriteria(criteria), review && `Reviewer: ${review}`))),
    ),
    ...(shown.length < measured.length ? [dim(rest)] : []),
  ];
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

export function renderStatus(status: Status): string {
  const { goal, state, reason, tasks, changed, failingBefore, unproven, monitors, messages, replan } = status;
  const row = (task: TaskStatus) => [
    `${MARKS[task.state]} ${task.id}`,
    task.commit?.slice(0, 7) ?? task.state,
    dim(task.refusals > 0 ? count(task.refusals, 'refusal') : task.commit ? 'first try' : ''),
    task.lease?.agent ? `${task.title} (${task.lease.agent})` : task.title,
  ];
  return paragraphs(
    lines(
      `${bold(goal)}: ${state}, ${status.landed} of ${count(status.total, 'task')} landed on ${status.branch}`,
      reason,
    ),
    indent(columns(tasks.map(row))),
    ...renderProofs(tasks),
    ...tasks.map(
      ({ id, selection }) =>
        selection &&
        lines(
          `${bold(id)}: ${selection.metric} ${selection.passed ? 'holds' : 'fails'}`,
          indent(columns(selection.lanes.map(({ lane, outcome, diff }) => [lane, outcome, dim(diff)]))),
        ),
    ),
    ...tasks.filter(({ fix }) => fix).map(renderStuck),
    ...monitors
      .filter(({ id, reason }) => reason && !tasks.find((task) => task.id === id)?.fix)
      .map(({ id, reason }) => `${bold(id)}: ${reason}`),
    renderFindings(status.findings),
    lines(
      status.sync &&
        yellow(
          `A sync onto ${status.sync.onto.slice(0, 7)} is under way, and ${status.branch} is as it was. To give it up:  pawl sync ${goal} --abort`,
        ),
      messages.length > 0 &&
        `${count(messages.length, 'message')} will go to the next attempt${status.hasAttemptsToCome ? '' : ', or else to the planner'}.`,
      replan?.failure && yellow(`The last replan came to nothing: ${replan.failure}`),
      changed.length > 0 && yellow(`Changed since the approval, and not in force: ${changed.join(', ')}`),
      failingBefore.length > 0 && yellow(`Failing before the goal began: ${some(failingBefore)}`),
      status.runners?.length === 0 &&
        yellow('No test runner was recognised, so the proof is weaker: the exit code alone.'),
      unproven.length > 0 &&
        yellow(`The branch has commits that pawl did not make or prove, up to ${unproven.at(-1)?.slice(0, 7)}.`),
      (status.tip !== null || status.spent.minutes > 0) && renderSpent(status),
      state === 'done' && status.merged && 'It has been merged.',
      ...status.next.map(({ to, command }) => `${to}:  ${command}`),
    ),
  );
}

export function renderStats(stats: readonly AgentStats[]): string {
  const row = (one: AgentStats) => [
    [one.agent, one.model].filter(Boolean).join(' '),
    `${one.attempts}`,
    one.firstAttemptPassRate === null ? '-' : `${Math.round(one.firstAttemptPassRate * 100)}%`,
    `${one.landed}`,
    one.secondsPerLanded === null ? '-' : `${Math.round(one.secondsPerLanded)} s, $${one.usdPerLanded?.toFixed(2)}`,
    Object.entries(one.refusals)
      .map(([gate, times]) => `${gate} ×${times}`)
      .join(', '),
  ];
  const header = ['agent', 'attempts', 'first try', 'landed', 'for each', 'refusals'].map(dim);
  return stats.length > 0 ? columns([header, ...stats.map(row)]) : 'No agent has worked on it yet.';
}
