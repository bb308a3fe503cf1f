import type { Problem } from '../stop.ts';
import { suggest } from '../text.ts';
import type { Agent, Config } from './config.ts';
import type { Task } from './task.ts';

/** Runs that a winner must pass where its task doesn't say. */
const LANE_REPEATS = 3;

const FAMILIES: [RegExp, string][] = [
  [/claude|anthropic|sonnet|opus|haiku/, 'anthropic'],
  [/gpt|openai|codex|^o\d/, 'openai'],
  [/gemini|gemma|google/, 'google'],
];

/** The family that the config gives an agent, or that its model or host plainly has. */
function familyOf({ family, model, host }: Agent): string | undefined {
  const said = (family ?? model?.replace(/.*\//, '') ?? host).toLowerCase();
  return FAMILIES.find(([pattern]) => pattern.test(said))?.[1] ?? family?.toLowerCase();
}

export const repeatsOf = ({ repeat, lanes }: Task): number => repeat ?? (lanes.length > 0 ? LANE_REPEATS : 0);

/** A model favours its own kind, so lanes need a reviewer that is known to be of another. */
export function laneProblems({ agents }: Config, task: Task): Problem[] {
  const { id, lanes, story: file, lines } = task;
  const problem = (message: string, fix: string): Problem[] => [{ file, line: lines.lanes, message, fix }];
  const unknown = lanes.find((lane) => !Object.hasOwn(agents, lane));
  const { reviewer } = agents;
  if (lanes.length === 0) return [];
  if (unknown)
    return problem(
      `${id} has the lane "${unknown}", and the config has no such agent.`,
      suggest(unknown, Object.keys(agents)),
    );
  if (lanes.length < 2)
    return problem(`${id} has one lane, and nothing to compare it with.`, 'Name two agents or more.');
  const another = 'Set agents.reviewer in the config to an agent of another model family than every lane.';
  if (!reviewer || lanes.includes('reviewer'))
    return problem(`${id} has lanes, and no reviewer apart from them to select.`, another);
  const families = new Map([...lanes, 'reviewer'].map((name) => [name, agents[name] && familyOf(agents[name])]));
  const [untold] = [...families].find(([, family]) => family === undefined) ?? [];
  if (untold)
    return problem(
      `${id} has lanes, and the model family of "${untold}" is not known.`,
      `Add "family:" to agents.${untold} in the config.`,
    );
  const kin = lanes.find((lane) => families.get(lane) === families.get('reviewer'));
  return kin
    ? problem(`The reviewer is of the same family (${families.get(kin)}) as ${id}'s lane "${kin}".`, another)
    : [];
}
