import { Stop } from '../../core/stop.ts';
import { release, claim as take } from '../../usecases/outside/claim.ts';
import { submit as hand } from '../../usecases/outside/submit.ts';
import type { Reply } from '../context.ts';
import { askerAt, type CliContext, EXIT } from '../context.ts';
import { readBytes } from '../input.ts';
import { changingGoal } from '../open.ts';
import { renderFindings } from '../render/findings.ts';
import { green, indent, lines, paragraphs, red, yellow } from '../render/style.ts';
import { watching } from '../watch.ts';

/** Where there is one goal, the task alone may be named. */
const named = (first: string, second: string | undefined) =>
  second === undefined ? { task: first } : { goal: first, task: second };

export function claim(
  context: CliContext,
  first: string,
  second: string | undefined,
  options: { agent?: string; lease?: number; release?: boolean },
): Reply<'claim'> {
  const { goal: wanted, task } = named(first, second);
  const asker = askerAt(context, options.agent);
  return changingGoal(context, wanted, async (project, goal) => {
    if (options.release) {
      const released = await release(project, goal, task, asker);
      if (released instanceof Stop) return released;
      const { kept } = released;
      const text = lines(
        `${task} is free again.`,
        kept && `Its worktree has work that was not submitted, and is kept: ${kept}`,
      );
      return { json: { goal, task, released: true, kept }, text };
    }
    const json = await watching({ ...context, json: true }, (watcher) =>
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
  context: CliContext,
  first: string,
  second: string | undefined,
  options: { agent?: string; patch?: string },
): Reply<'submit'> {
  const diff = options.patch === undefined ? undefined : await readBytes(context, options.patch, 16);
  if (diff instanceof Stop) return diff;
  const { goal: wanted, task } = named(first, second);
  return changingGoal(context, wanted, async (project, goal) => {
    const json = await watching({ ...context, json: true }, (watcher) =>
      hand(project, goal, task, askerAt(context, options.agent), diff, watcher),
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
