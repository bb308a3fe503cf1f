import { resolve } from 'node:path';
import type { GateId } from '../../core/finding.ts';
import { Stop } from '../../core/stop.ts';
import { inert } from '../../core/text.ts';
import { allowCommand, describeWidening, isEmpty, type Widening } from '../../core/widening.ts';
import { personAtTerminal, personWithKey } from '../../project/person.ts';
import type { Project } from '../../project/project.ts';
import { allow as widen } from '../../usecases/approve/allow.ts';
import { wideningAskedFor } from '../../usecases/approve/requested-widening.ts';
import type { CliContext, Reply } from '../context.ts';
import { changingGoal } from '../open.ts';
import { green, indent, lines } from '../render/style.ts';
import { confirm, say } from '../say.ts';
import { type SigningFlags, signingOf } from '../values.ts';

interface AllowFlags extends SigningFlags {
  file?: string[];
  package?: string[];
  gate?: GateId[];
  attempts?: number;
  widenScope?: boolean;
}

/** Shows what a stopped task wants, and asks. Returns that if the person says yes. */
export async function askToAllow(
  context: CliContext,
  project: Project,
  goal: string,
  task: string,
): Promise<Widening | Stop> {
  const wish = await wideningAskedFor(project, goal, task);
  if (wish instanceof Stop) return wish;
  say(context, `\n${task}:\n${indent(wish.reason)}\n`);
  if (await confirm(context, inert(`Allow ${task} to ${describeWidening(wish.widening)}?`))) return wish.widening;
  return new Stop('person', 'Nothing was allowed.', `To answer it instead: pawl say ${goal} --task ${task} "<answer>"`);
}

export const allow = (
  context: CliContext,
  first: string,
  second: string | undefined,
  flags: AllowFlags,
): Reply<'allow'> =>
  changingGoal(context, second === undefined ? undefined : first, async (project, goal) => {
    const task = second ?? first;
    const { file: files = [], package: packages = [], gate: gates = [], attempts, widenScope } = flags;
    const named: Widening = { files, packages, gates, attempts, widenScope };
    const signing = signingOf(flags);
    if (signing instanceof Stop) return signing;
    const atTerminal = personAtTerminal(
      project,
      process.stdin.isTTY === true,
      allowCommand(goal, task, named),
      'allowed',
    );
    const person =
      signing && !isEmpty(named)
        ? personWithKey(project, { ...signing, key: resolve(context.dir, signing.key) })
        : atTerminal;
    if (person instanceof Stop) return person;
    const widening = isEmpty(named) ? await askToAllow(context, project, goal, task) : named;
    if (widening instanceof Stop) return widening;
    const allowed = await widen(project, goal, task, person, widening);
    if (allowed instanceof Stop) return allowed;
    const said =
      allowed.changed.length > 0
        ? `${green('✓')} ${allowed.task} may now ${describeWidening(widening)}. That is pinned, and written in ${allowed.changed.join(' and ')}.`
        : `${allowed.task} could ${describeWidening(widening)} already.`;
    return { json: { goal, ...allowed, allowed: widening }, text: lines(said, `To go on:  pawl run ${goal}`) };
  });
