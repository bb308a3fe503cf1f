// Under `unlisted_files: note`, a task may take an ordinary file that its plan left out. Anything else is for a person to allow.

import { posix } from 'node:path';
import { steersTheTests } from '../analysis/restoration.ts';
import type { PinnedPlan } from '../core/grant.ts';
import type { GoalState } from '../core/state.ts';
import { isGlob, matches } from '../patterns/globs.ts';
import type { TaskOrder } from './step.ts';

/** Dotfiles, and the settings of compilers, linters, bundlers and containers. */
const TOOL_SETTINGS =
  /(^|\/)(\.|[jt]sconfig[^/]*\.json$|[^/]+\.config\.\w+$|(biome|deno|turbo|nx)\.jsonc?$|(ruff|clippy|rustfmt)\.toml$|mypy\.ini$|noxfile\.py$|Dockerfile|Jenkinsfile)/;
/** What tells the next agent, or the forge, what to do. */
const INSTRUCTIONS = /(^|\/)((AGENTS|CLAUDE|GEMINI)(\.\w+)?\.md|CODEOWNERS)$/i;

export const decidesHowWorkIsJudged = (path: string): boolean =>
  steersTheTests(path) || TOOL_SETTINGS.test(path) || INSTRUCTIONS.test(path);

/** The words of the commands that judge the work. A script that one of them names is part of the instrument. */
function wordsOfCommands({ config, intake, tasks }: PinnedPlan): Set<string> {
  const agents = Object.values(config.agents).map(({ run }) => run);
  const commands = [config.test, config.setup, config.notify, ...agents, ...config.checks, ...intake.done];
  const words = [...commands, ...tasks.flatMap(({ checks }) => checks)].join(' ').split(/[\s'"=;&|()<>]+/);
  return new Set(words.map((word) => posix.basename(word)));
}

/** Tells the paths that a task doesn't list, and may write all the same. */
export function unlistedFilesFor(
  { plan, task }: Pick<TaskOrder, 'plan' | 'task'>,
  { open, leases }: GoalState,
): (path: string) => boolean {
  if (plan.config.unlisted_files !== 'note' || task.kind === 'manual') return () => false;
  const running = new Set([...leases.keys(), ...[...open.values()].map(({ start }) => start.task)]);
  const spokenFor = plan.tasks
    .filter(({ repo }) => repo === task.repo)
    .flatMap(({ id, files, tests }) => (id === task.id || running.has(id) ? [...files, ...tests] : tests));
  const named = wordsOfCommands(plan);
  return (path) =>
    matches(plan.intake.scope, path) &&
    !isGlob(path) &&
    !matches([...spokenFor, ...task.readOnly], path) &&
    !decidesHowWorkIsJudged(path) &&
    !named.has(posix.basename(path));
}
