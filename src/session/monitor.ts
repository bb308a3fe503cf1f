import { join } from 'node:path';
import { excerpt } from '../analysis/excerpt.ts';
import type { EventOf } from '../core/events.ts';
import type { Finding } from '../core/finding.ts';
import { watchOf } from '../core/monitors.ts';
import { isBroken } from '../core/outcome.ts';
import type { Task } from '../core/plan/task.ts';
import { recordOf, tipsOf } from '../core/state.ts';
import { treeOf } from '../git/trees.ts';
import { removeTree } from '../process/files.ts';
import { logDir } from '../project/project.ts';
import { obtain } from './remote.ts';
import type { Session } from './session.ts';

export type Watch = Pick<EventOf<'monitor.ran'>, 'outcome' | 'findings' | 'reason'>;

async function look({ project, goal, perform }: Session, { id, checks, repo }: Task): Promise<Watch> {
  const commit = tipsOf(await project.ledger.state(goal), repo).at(-1) ?? 'HEAD';
  await obtain(project, goal, commit);
  const tree = await treeOf(project.git, commit);
  // Only the latest output is kept, as there may be one every few seconds for weeks.
  const log = join(logDir(project, goal, id), 'monitor.log');
  removeTree(log);
  const looked = await perform('commands', { commit, tree, commands: checks }, { log });
  if (isBroken(looked)) return { outcome: 'broken', findings: [], reason: looked.reason };
  const { ran, written } = looked;
  if (written.length > 0) {
    const fix = 'Make its check read-only, or have git ignore what it leaves.';
    return {
      outcome: 'refused',
      findings: written.slice(0, 10).map(({ path, status }) => ({
        gate: 'scope',
        severity: 'block',
        file: path,
        message: `${path} was ${status}, and a monitor may write nothing.`,
        fix,
      })),
    };
  }
  const findings = ran
    .filter(({ record }) => record.exitCode !== 0)
    .map(
      ({ record, output }): Finding => ({
        gate: 'checks',
        severity: 'block',
        message: `\`${record.command}\` exited ${record.exitCode}.\n${excerpt(output, 'end')}`.trim(),
        fix: 'Mend what it watches, or plan a task that does.',
      }),
    );
  return { outcome: findings.length > 0 ? 'failing' : 'healthy', findings };
}

/** Runs a monitor's checks on the goal's branch, and records what they say. It calls no agent. */
export async function runMonitor(session: Session, monitor: Task): Promise<Watch> {
  const { project, goal, emit } = session;
  const subject = monitor.id;
  const before = recordOf(await project.ledger.state(goal), subject).watched?.outcome;
  emit({ type: 'doing', subject, what: monitor.checks.join(', ') });
  const watch = await session.unpaid(() => look(session, monitor));
  if (session.signal.aborted) return watch;
  await project.ledger.append(goal, { type: 'monitor.ran', goal, task: subject, terms: watchOf(monitor), ...watch });
  if (watch.outcome === before) return watch;
  if (watch.outcome === 'healthy') emit({ type: 'passed', subject, what: 'healthy', findings: [] });
  else if (watch.outcome === 'refused') emit({ type: 'refused', subject, findings: watch.findings });
  else
    emit({
      type: 'setback',
      subject,
      reason: watch.reason ? `has no verdict: ${watch.reason}` : `is failing: ${watch.findings[0]?.message}`,
    });
  return watch;
}
