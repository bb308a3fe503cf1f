import { within } from '../../patterns/globs.ts';
import { hasReviewer } from './config.ts';
import { exampleCommandsOf } from './criteria.ts';
import { spellDuration } from './duration.ts';
import type { Plan } from './plan.ts';

const GRAVEST_FIRST = [
  'packages',
  'commands',
  'agents',
  'access',
  'gates',
  'less proof',
  'budget',
  'repositories',
  'files',
] as const;

export interface Allowance {
  kind: (typeof GRAVEST_FIRST)[number];
  items: string[];
}

export const UNLISTED_FILES = 'other ordinary files in the scope, with a note';

/** Each of these covers every item that begins with the same verb. */
const UNLIMITED_ACCESS = ['reach any host', 'read your credentials', 'get your secret variables'];

/** What is allowed by being listed. */
function listedIn({ intake, config, tasks }: Plan): Partial<Record<Allowance['kind'], string[]>> {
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
    access: [
      ...(config.network?.map((host) => `reach ${host}`) ?? ['reach any host']),
      ...(config.secrets === 'hidden'
        ? (config.readable ?? []).map((path) => `read ${path}`)
        : ['read your credentials']),
      ...(config.secret_variables?.map((name) => `get $${name}`) ?? ['get your secret variables']),
    ],
    repositories: tasks.flatMap(({ repo }) => repo ?? []),
  };
}

/** Each limit, with a number that grows as it is raised. */
function limitsOf({ intake, tasks }: Plan): Map<string, { amount: number; text: string }> {
  const {
    budget: { attempts, minutes, usd },
    quota,
  } = intake;
  const perQuota = quota && `${quota.attempts} attempts per ${spellDuration(quota.per)}`;
  return new Map([
    ['attempts', { amount: attempts, text: `${attempts} attempts a task` }],
    ...tasks.flatMap(({ id, attemptBudget }) =>
      attemptBudget
        ? [[`attempts ${id}`, { amount: attemptBudget, text: `${attemptBudget} attempts at ${id}` }] as const]
        : [],
    ),
    ['minutes', { amount: minutes, text: `${minutes} minutes` }],
    ['usd', { amount: usd ?? Infinity, text: usd === undefined ? 'no cost limit' : `$${usd}` }],
    ['rate', { amount: quota ? quota.attempts / quota.per : Infinity, text: perQuota ?? 'no quota' }],
    ['burst', { amount: quota?.attempts ?? Infinity, text: perQuota ?? 'no quota' }],
  ]);
}

function raisedLimits(plan: Plan, pinned: Plan | undefined): string[] {
  const before = pinned && limitsOf(pinned);
  const was = (name: string) => (before?.get(name) ?? before?.get('attempts'))?.amount ?? -1;
  return [...limitsOf(plan)].flatMap(([name, { amount, text }]) => (amount > was(name) ? text : []));
}

/** A file is new to a task even if another task had it. So is one that its builder may write, where only its tester might. */
function newFiles({ config, intake, tasks }: Plan, pinned: Plan | undefined): string[] {
  const scope = intake.scope.filter((glob) => !pinned || !within(pinned.intake.scope, glob));
  const ofTasks = tasks.flatMap((task) => {
    const old = pinned?.tasks.find(({ id }) => id === task.id);
    const gained = (role: 'files' | 'tests') => task[role].filter((glob) => !old || !within(old[role], glob));
    const freed = old?.readOnly.filter((path) => !task.readOnly.includes(path)) ?? [];
    return [...gained('files'), ...gained('tests'), ...freed].map((glob) => (pinned ? `${glob}, in ${task.id}` : glob));
  });
  const takesUnlisted = config.unlisted_files === 'note' && pinned?.config.unlisted_files !== 'note';
  return [...ofTasks, ...scope.map((glob) => `scope ${glob}`), ...(takesUnlisted ? [UNLISTED_FILES] : [])];
}

/** What had to be shown under the pinned plan, and need not be now. */
function lostProof({ config, intake, tasks }: Plan, pinned: Plan): string[] {
  const dropped = (old: readonly string[], now: readonly string[]) => old.filter((one) => !now.includes(one));
  const ofTasks = tasks.flatMap(({ id, kind, autoKind, checks }) => {
    const old = pinned.tasks.find((task) => task.id === id);
    const isWeaker = old && old.kind !== kind && kind !== 'feature';
    return [
      ...(isWeaker ? [`${id} was a ${old.kind}, and is now a ${kind}`] : []),
      ...(old?.kind === 'feature' && !old.autoKind && autoKind ? [`${id} may now land with no new test`] : []),
      ...dropped(old?.checks ?? [], checks).map((check) => `${id} no longer runs ${check}`),
    ];
  });
  const checks = dropped([...pinned.config.checks, ...pinned.intake.done], [...config.checks, ...intake.done]);
  const reviewer = hasReviewer(pinned.config) && !hasReviewer(config) ? ['no reviewer'] : [];
  return [...ofTasks, ...checks.map((check) => `no longer runs ${check}`), ...reviewer];
}

/** What approving `plan` would allow that `pinned` doesn't, the gravest first. With nothing pinned, that is all that it allows. */
export function newlyAllowed(plan: Plan, pinned: Plan | undefined): Allowance[] {
  const [now, before] = [listedIn(plan), pinned && listedIn(pinned)];
  const wasOpen = (item: string) =>
    UNLIMITED_ACCESS.some((all) => all.split(' ')[0] === item.split(' ')[0] && before?.access?.includes(all));
  const compared: typeof now = {
    access: now.access?.filter((item) => !wasOpen(item)),
    budget: raisedLimits(plan, pinned),
    files: newFiles(plan, pinned),
    'less proof': pinned ? lostProof(plan, pinned) : [],
  };
  return GRAVEST_FIRST.flatMap((kind) => {
    const items = [...new Set(compared[kind] ?? now[kind])].filter((item) => !before?.[kind]?.includes(item));
    return items.length > 0 ? { kind, items } : [];
  });
}
