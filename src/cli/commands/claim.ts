import { Stop } from '../../core/stop.ts';
import { release, claim as take } from '../../engine/claim.ts';
import { submit as hand } from '../../engine/submit.ts';
import type { Reply } from '../door.ts';
import { askerAt, type Door, EXIT } from '../door.ts';
import { readBytes } from '../input.ts';
import { changingGoal } from '../open.ts';
import { renderFindings } from '../render/findings.ts';
import { green, indent, paragraphs, red, yellow } from '../render/style.ts';
import { watching } from '../watch.ts';

/** Where there is one goal, the task alone may be named. */
const named = (first: string, second: string | undefined) =>
  second === undefined ? { task: first } : { goal: first, task: second };

export function claim(
  door: Door,
  first: string,
  second: string | undefined,
  options: { agent?: string; lease?: number; release?: boolean },
): Reply<'claim'> {
  const { goal: wanted, task } = named(first, second);
  const asker = askerAt(door, options.agent);
  return changingGoal(door, wanted, async (project, goal) => {
    if (options.release)
      return (
        release(project, goal, task, asker) ?? { json: { goal, task, released: true }, text: `${task} is free again.` }
      );
    const json = await watching({ ...door, json: true }, (watcher) =>
      take(project, goal, task, asker, options.lease, watcher),
    );
    return json instanceof Stop
      ? json
      : {
          json,
          text: paragraphs(
            json.prompt.trimEnd(),
            `${green('✓')} You hold ${json.task} until ${json.expires}, in ${json.worktree}`,
          ),
        };
  });
}

const VERDICTS = {
  passed: [0, green('✓')],
  refused: [EXIT.refused, red('✗')],
  asked: [EXIT.person, yellow('?')],
  broken: [EXIT.broken, red('!')],
} as const;

export async function submit(
  door: Door,
  first: string,
  second: string | undefined,
  options: { agent?: string; patch?: string },
): Reply<'submit'> {
  const diff = options.patch === undefined ? undefined : await readBytes(door, options.patch, 16);
  return diff instanceof Stop ? diff : handIn(door, first, second, options.agent, diff);
}

export function handIn(
  door: Door,
  first: string,
  second: string | undefined,
  agent: string | undefined,
  diff: Buffer | undefined,
): Reply<'submit'> {
  const { goal: wanted, task } = named(first, second);
  return changingGoal(door, wanted, async (project, goal) => {
    const json = await watching({ ...door, json: true }, (watcher) =>
      hand(project, goal, task, askerAt(door, agent), diff, watcher),
    );
    if (json instanceof Stop) return json;
    const [exit, mark] = VERDICTS[json.verdict];
    return {
      exit,
      json,
      text: paragraphs(`${mark} ${json.reason}`, !json.landed && renderFindings(json.findings), indent(json.fix)),
    };
  });
}
