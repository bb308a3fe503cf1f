import type { PinnedPlan } from '../core/grant.ts';
import { hashOf } from '../core/hash.ts';
import { agentFor, hasReviewer, type Role } from '../core/plan/config.ts';
import { routeOf } from '../core/route.ts';
import { Stop } from '../core/stop.ts';
import { HOSTS } from '../hosts/registry.ts';
import { situationOf } from './authority.ts';
import { inUse, settleBranch } from './branch.ts';
import { close } from './close.ts';
import type { Watcher } from './progress.ts';
import type { Project } from './project.ts';
import { inSession, type Session } from './session.ts';
import { workOn } from './task.ts';
import { type Run, startRun } from './tip.ts';

/** Hosts that are plainly absent. A `command` may be something that only a worktree has, so it is left to fail there. */
export function missingHost({ env }: Project, config: PinnedPlan['config'], roles: readonly Role[]): Stop | undefined {
  const agents = roles.map((role) => agentFor(config, role)).filter(({ host }) => host !== 'command');
  const [trouble] = agents.flatMap((agent) => HOSTS[agent.host].diagnose(agent, env) ?? []);
  return trouble && new Stop('broken', trouble.message, trouble.fix);
}

/** Follows routes while `session`'s config is the pinned one. Returns 'again' once another is. */
async function follow(session: Session, jobs: number, abort: () => void): Promise<Stop | 'again' | undefined> {
  const { project, goal, config, signal } = session;
  const running = new Map<string, Promise<void>>();
  let run: Run | undefined;
  let halt: Stop | 'again' | undefined;
  const failures: unknown[] = [];
  const haltOn = (stop: Stop | undefined) => {
    halt ??= stop;
  };
  const fail = (error: unknown) => {
    failures.push(error);
    abort();
  };

  const begin = async (plan: PinnedPlan, landing: boolean): Promise<Run | Stop> => {
    const roles: Role[] = [
      ...(landing ? (['tester', 'builder'] as const) : []),
      ...(hasReviewer(config) ? (['reviewer'] as const) : []),
    ];
    const needed = roles.filter((role) => role !== 'tester' || plan.tasks.some(({ kind }) => kind === 'feature'));
    return (
      missingHost(project, config, needed) ??
      (landing ? await inUse(project, goal) : undefined) ??
      startRun(session, plan)
    );
  };

  try {
    while (!halt && !signal.aborted) {
      const { state, authority } = situationOf(project, goal);
      const route = routeOf(authority, state, new Set(running.keys()));
      const startable = route.route === 'task' && route.guards.every(({ holds }) => holds) && running.size < jobs;
      if (authority.holds && hashOf(authority.plan.config) !== hashOf(config)) halt = 'again';
      else if (!authority.holds || !(startable || route.route === 'close')) {
        if (running.size === 0) break;
        await Promise.race(running.values());
      } else if (!run) {
        const begun = await begin(authority.plan, startable);
        if (begun instanceof Stop) halt = begun;
        else run = begun;
      } else if (route.route === 'close') halt = await close(run, authority.plan, route);
      else if (route.route === 'task') {
        const { id } = route.task;
        const work = workOn(run, authority.plan, id).then(haltOn, fail);
        running.set(
          id,
          work.finally(() => running.delete(id) && session.emit({ type: 'idle', subject: id })),
        );
      }
    }
  } catch (error) {
    fail(error);
  }
  await Promise.all(running.values());
  if (failures.length > 0) throw failures[0];
  return signal.aborted ? undefined : halt;
}

/** Works on a goal until it is done or needs a person. Returns only what the goal's status doesn't tell. */
export async function runGoal(
  project: Project,
  goal: string,
  jobs: number | undefined,
  watcher: Watcher,
): Promise<Stop | undefined> {
  const { authority } = situationOf(project, goal);
  if (!authority.holds) return undefined;
  const { config } = authority.plan;
  const failed = new AbortController();
  const signal = AbortSignal.any([watcher.signal, failed.signal]);

  const ended = await inSession(project, goal, config, { ...watcher, signal }, async (session) => {
    session.record({ type: 'run.started', goal });
    return (await settleBranch(session)) ?? follow(session, jobs ?? config.jobs, () => failed.abort());
  });
  return ended === 'again' ? runGoal(project, goal, jobs, watcher) : ended;
}
