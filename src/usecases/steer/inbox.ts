import { waitsOn } from '../../core/standing.ts';
import { isPaused, recordOf } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { inert, suggest } from '../../core/text.ts';
import { situationOf } from '../../project/authority.ts';
import { refusedToAttempts } from '../../project/person.ts';
import type { Project } from '../../project/project.ts';

const MAX_MESSAGE_CHARS = 20_000;

/**
 * Leaves a message. Unless it names a task, it answers the oldest open question, or else goes to whoever works next.
 * A `general` one answers nothing. One that names the `attempt` which asked is refused once that question is over.
 */
export async function say(
  project: Project,
  goal: string,
  written: string,
  { task: named, general, attempt }: { task?: string; general?: boolean; attempt?: string },
): Promise<{ task?: string } | Stop> {
  const text = inert(written).trim();
  if (text === '') return new Stop('input', 'The message is empty.', `Write it in quotes: pawl say ${goal} "<text>"`);
  if (text.length > MAX_MESSAGE_CHARS)
    return new Stop(
      'input',
      'The message is over the limit of 20,000 characters.',
      "Put it in the goal's standards.md, and approve that.",
    );
  const { state, authority } = await situationOf(project, goal);
  const open = authority.holds
    ? authority.plan.tasks.filter(({ id, kind }) => kind !== 'monitor' && !recordOf(state, id).landed)
    : [];
  const ids = open.map(({ id }) => id);
  if (named !== undefined && !ids.includes(named))
    return new Stop(
      'input',
      `${goal} has no open task "${named}".`,
      ids.length > 0 ? suggest(named, ids) : 'Leave --task out.',
    );
  if (attempt !== undefined && recordOf(state, named ?? '').attempts.at(-1)?.start.attempt !== attempt)
    return new Stop('refused', `Nothing was sent: ${named} has gone on since that question.`, 'Read what it asks now.');
  const askedAt = (id: string) => recordOf(state, id).attempts.at(-1)?.seq ?? 0;
  const waiting = (on: string) =>
    open
      .filter((task) => authority.holds && waitsOn(authority.plan, state, task) === on)
      .map(({ id }) => id)
      .sort((a, b) => askedAt(a) - askedAt(b));
  const task = named ?? (general ? undefined : (waiting('answer')[0] ?? waiting('advice')[0]));
  const refused = refusedToAttempts(project, 'speak for a person');
  if (!refused) await project.ledger.append(goal, { type: 'message.said', goal, text, task });
  return refused ?? { task };
}

/** Attempts that are under way finish, and no new one starts. Returns whether anything changed. */
export async function setPaused(project: Project, goal: string, paused: boolean): Promise<boolean | Stop> {
  const refused = refusedToAttempts(project, 'pause or unpause a goal');
  if (refused) return refused;
  return project.ledger.transact(goal, (state, append) => {
    const changed = isPaused(state) !== paused;
    if (changed) append({ type: paused ? 'goal.paused' : 'goal.unpaused', goal });
    return changed;
  });
}
