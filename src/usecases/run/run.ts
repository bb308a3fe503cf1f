import type { PinnedPlan } from '../../core/grant.ts';
import { CONFIG_FILE } from '../../core/plan/paths.ts';
import { Stop } from '../../core/stop.ts';
import type { Perform } from '../../jobs/registry.ts';
import { situationOf } from '../../project/authority.ts';
import type { Watcher } from '../../project/progress.ts';
import type { Project } from '../../project/project.ts';
import { clearAbandoned, dropAbandonedRefs } from '../../session/cleanup.ts';
import { openSoleSession, type Session, type SessionOptions } from '../../session/session.ts';
import { Scheduler } from './scheduler.ts';

export interface RunOptions {
  jobs?: number;
  /** Sleep until something is due, and don't end at a wait. */
  watch?: boolean;
  /** Begins a sync. The run then sees that through, and starts no other work. */
  sync?(session: Session, plan: PinnedPlan): Promise<Stop | undefined>;
  /** Runs `work` with the means to have the session's jobs done on other machines. */
  fleet?<T>(session: Session, work: (perform: Perform) => Promise<T>): Promise<T | Stop>;
}

const HIDE_SECRETS = `Agents and tests can read the credentials in your home folder. To hide them, add \`secrets: hidden\` to ${CONFIG_FILE}.`;

/** How many tasks a fleet works on at once, where nobody says. */
const FLEET_JOBS = 8;

/** Works on a goal until it is done or needs a person. Returns only what the goal's status doesn't tell. */
export async function runGoal(
  project: Project,
  goal: string,
  options: RunOptions,
  watcher: Watcher,
): Promise<Stop | undefined> {
  const { authority } = await situationOf(project, goal);
  if (!authority.holds) return undefined;
  const { config } = authority.plan;
  if (config.secrets === undefined && config.sandbox !== 'off')
    watcher.emit({ type: 'note', text: HIDE_SECRETS, once: true });
  const failed = new AbortController();
  const signal = AbortSignal.any([watcher.signal, failed.signal]);

  const { fleet, sync, watch: watching } = options;
  const slots = options.jobs ?? config.jobs ?? (fleet ? FLEET_JOBS : 1);
  const schedule = (session: Session) => new Scheduler(session, () => failed.abort(), sync !== undefined).run();
  // A coordinator runs none of the goal's code, unless a task writes another repository.
  const runsNoCode = fleet && authority.plan.tasks.every(({ repo }) => repo === undefined);
  const sessionOptions: SessionOptions = {
    goal,
    slots,
    watching,
    project: { ...project, shared: project.shared || fleet !== undefined },
    config: runsNoCode ? { ...config, sandbox: 'off' } : config,
    watcher: { ...watcher, signal },
  };
  const halt = await openSoleSession(sessionOptions, async (opened) => {
    const session = { ...opened, config };
    await session.record({ type: 'run.started', goal });
    await clearAbandoned(project);
    await dropAbandonedRefs(project);
    const tip = (await sync?.(session, authority.plan)) ?? (await session.branch.open());
    if (tip instanceof Stop) return tip;
    return fleet ? fleet(session, (perform) => schedule({ ...session, perform, onFleet: true })) : schedule(session);
  });
  if (halt === 'config changed') return runGoal(project, goal, options, watcher);
  return halt === 'idle' ? undefined : halt;
}
