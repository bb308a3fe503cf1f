import { within } from '../globs.ts';
import { exampleCommandsOf } from './criteria.ts';
import { spellDuration } from './duration.ts';
import type { Plan } from './plan.ts';

export interface Allowance {
  kind: 'packages' | 'commands' | 'agents' | 'gates' | 'budget' | 'repositories' | 'files';
  items: string[];
}

function allOf({ intake, config, tasks }: Plan): Record<Allowance['kind'], string[]> {
  const { attempts, minutes, usd } = intake.budget;
  const { quota } = intake;
  const agents = Object.entries(config.agents).map(([name, { host, run, url, model, args, state, permissions }]) =>
    [
      `${name}:`,
      run ?? host,
      url,
      model,
      ...args,
      state.length > 0 && `(writes ${state.join(', ')})`,
      permissions === 'bypass' && '(its own permission checks off)',
    ]
      .filter(Boolean)
      .join(' '),
  );
  return {
    packages: [...intake.packages, ...tasks.flatMap(({ packages }) => packages)],
    commands: [
      config.test,
      config.setup ?? [],
      config.notify ?? [],
      ...config.checks,
      ...intake.done,
      ...tasks.flatMap((task) => [...task.checks, ...exampleCommandsOf(task)]),
    ].flat(),
    agents: [...agents, ...(config.sandbox === 'off' ? ['no sandbox'] : [])],
    gates: tasks.flatMap(({ id, allow }) => allow.map((gate) => `${gate}, in ${id}`)),
    budget: [
      `${attempts} attempts a task`,
      ...tasks.flatMap(({ id, attemptBudget }) => (attemptBudget ? `${attemptBudget} attempts at ${id}` : [])),
      `${minutes} minutes`,
      usd === undefined ? 'no cost limit' : `$${usd}`,
      quota ? `${quota.attempts} attempts per ${spellDuration(quota.per)}` : 'no quota',
    ],
    repositories: tasks.flatMap(({ repo }) => repo ?? []),
    files: [
      ...tasks.flatMap(({ files, tests }) => [...files, ...tests]),
      ...intake.scope.map((pattern) => `scope ${pattern}`),
    ],
  };
}

/** What approving `plan` would allow that `pinned` doesn't, the gravest first. With nothing pinned, that is all that it allows. */
export function newlyAllowed(plan: Plan, pinned: Plan | undefined): Allowance[] {
  const [now, before] = [allOf(plan), pinned && allOf(pinned)];
  const globs = before?.files.filter((pattern) => pattern.includes('*')) ?? [];
  return (['packages', 'commands', 'agents', 'gates', 'budget', 'repositories', 'files'] as const).flatMap((kind) => {
    const old = new Set(before?.[kind]);
    const items = [...new Set(now[kind])].filter(
      (item) => !old.has(item) && !(kind === 'files' && !item.startsWith('scope ') && within(globs, item)),
    );
    return items.length > 0 ? { kind, items } : [];
  });
}
