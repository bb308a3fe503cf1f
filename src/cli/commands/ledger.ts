import { resolve } from 'node:path';
import type { Event } from '../../core/events.ts';
import { Stop } from '../../core/stop.ts';
import { head } from '../../core/text.ts';
import { NOTES_REF } from '../../git/notes.ts';
import { knownGoals, resolveGoal } from '../../project/authority.ts';
import { withProject } from '../../project/open.ts';
import type { Project } from '../../project/project.ts';
import { count } from '../../prose/phrases.ts';
import { verify as verifyAll } from '../../usecases/verify/verify.ts';
import { type Signers, verifyRange } from '../../usecases/verify/verify-range.ts';
import { type CliContext, EXIT, type Reply } from '../context.ts';
import { columns, dim, green, indent, lines, paragraphs, red } from '../render/style.ts';

function gist(event: Event): string {
  const words = [
    'attempt' in event ? event.attempt : 'task' in event && event.task,
    'mode' in event && event.mode,
    'outcome' in event && event.outcome,
    'findings' in event && [...new Set(event.findings.map(({ gate }) => gate))].join(', '),
    'text' in event && head(event.text.replace(/\s+/g, ' '), 60),
    'agent' in event && event.agent,
    'why' in event && event.why,
    'reason' in event && event.reason && head(event.reason.replace(/\s+/g, ' '), 60),
    'commit' in event && event.commit?.slice(0, 7),
    'tasks' in event && event.tasks.join(', '),
    'usage' in event && event.usage && `$${event.usage.usd.toFixed(2)}`,
  ];
  return words.filter(Boolean).join(' ');
}

export const log = (context: CliContext, named?: string): Reply<'log'> =>
  withProject(context, async (project) => {
    const goal = named === undefined ? undefined : await resolveGoal(project, named);
    if (goal instanceof Stop) return goal;
    const entries = (await project.ledger.entries()).filter(({ event }) => goal === undefined || event.goal === goal);
    const rows = entries
      .filter(({ event }) => event.type !== 'time.spent')
      .map(({ seq, at, event }) => [`${seq}`, dim(at.replace(/\.\d+/, '')), event.goal, event.type, gist(event)]);
    return {
      json: { events: entries.map(({ event, ...entry }) => ({ ...entry, ...event })) },
      text: columns(rows) || 'The ledger is empty.',
    };
  });

const MARKS = { proven: green('✓'), unproven: '·', refused: red('✗') };

async function ofRange(project: Project, range: string, signers?: Signers): Reply<'verify'> {
  const commits = await verifyRange(project, range, signers);
  if (commits instanceof Stop) return commits;
  const proven = commits.filter(({ status }) => status === 'proven').length;
  const rows = commits.map(({ commit, status, subject, reason }) => [
    `${MARKS[status]} ${commit.slice(0, 7)}`,
    status,
    head(subject, 50),
    dim(reason),
  ]);
  const ok = proven === commits.length;
  return {
    exit: ok ? 0 : EXIT.refused,
    json: { ok, commits },
    text: paragraphs(
      columns(rows),
      `${proven} of ${count(commits.length, 'commit')} proven.`,
      !ok &&
        !(await project.git.commitOf(NOTES_REF)) &&
        "This clone has no evidence. To fetch it, add --fetch, or for a fork's work --fetch-from <address>.",
    ),
  };
}

export const verify = (
  context: CliContext,
  range: string | undefined,
  {
    allowedSigners,
    signed,
    fetch,
    fetchFrom,
  }: { allowedSigners?: string; signed?: Signers['required']; fetch?: boolean; fetchFrom?: string },
): Reply<'verify'> =>
  withProject(context, async (project) => {
    if (signed && !allowedSigners)
      return new Stop('input', '--signed needs to know whose keys count.', 'Add --allowed-signers <file>.');
    const isRange = range !== undefined && !(await knownGoals(project)).includes(range);
    if (!isRange && allowedSigners)
      return new Stop('input', '--allowed-signers needs a range of commits.', 'Name one, such as main..HEAD.');
    for (const remote of [...(fetch ? ['origin'] : []), ...(fetchFrom ? [fetchFrom] : [])])
      await (await import('../../session/notes.ts')).fetchNotes(project, remote);
    if (isRange)
      return ofRange(
        project,
        range,
        allowedSigners ? { file: resolve(context.dir, allowedSigners), required: signed ?? 'approvals' } : undefined,
      );
    const json = await verifyAll(project);
    const { ok, events, pins, commits, problems } = json;
    const text = ok
      ? `${green('✓')} The ledger holds: ${count(events, 'event')}, ${count(pins, 'pin')}, ${count(commits, 'proven commit')}.`
      : paragraphs(...problems.map(({ message, fix }) => lines(`${red('✗')} ${message}`, indent(fix))));
    return { exit: ok ? 0 : EXIT.refused, json, text };
  });
