import { allowance } from '../../core/budget.ts';
import type { PinnedPlan } from '../../core/grant.ts';
import { hashOf } from '../../core/hash.ts';
import { hasReviewer, type Role } from '../../core/plan/config.ts';
import type { Task } from '../../core/plan/story.ts';
import { type Route, routeOf } from '../../core/route.ts';
import { waitsOn } from '../../core/standing.ts';
import type { GoalState } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import type { Perform } from '../../jobs/registry.ts';
import { close } from '../../pipeline/close.ts';
import { workOn } from '../../pipeline/task.ts';
import { replan } from '../../planning/replan.ts';
import { Alarm } from '../../process/clock.ts';
import { situationOf } from '../../project/authority.ts';
import type { Watcher } from '../../project/progress.ts';
import type { Project } from '../../project/project.ts';
import { clearAbandoned } from '../../session/cleanup.ts';
import { inUse, settleBranch } from '../../session/goal-branch.ts';
import { missingHost } from '../../session/hosts.ts';
import { noticesOf, notify } from '../../session/notify.ts';
import { closeOrphanedAttempts, inSession, type Session } from '../../session/session.ts';
import { inTaskRepository } from '../../session/task-repository.ts';
import { type Run, startRun } from '../../session/tip.ts';
import { runMonitor } from './monitor.ts';

export interface RunOptions {
  jobs?: number;
  /** Sleep until something is due, and don't end at a wait. */
  watch?: boolean;
  /** Runs `work` with the means to have the session's jobs done on other machines. */
  fleet?<T>(session: Session, work: (perform: Perform) => Promise<T>): Promise<T | Stop>;
}

/** How many tasks a fleet works on at once, where nobody says. */
const FLEET_JOBS = 8;

async function begin(session: Session, plan: PinnedPlan, landing: boolean): Promise<Run | Stop> {
  const { project, goal, config } = session;
  const tests = landing && plan.tasks.some(({ kind }) => kind === 'feature');
  const roles = (['tester', 'builder', 'reviewer'] satisfies Role[]).filter(
    (role) => ({ tester: tests, builder: landing, reviewer: hasReviewer(config) })[role],
  );
  return (
    (session.onFleet ? undefined : missingHost(project, config, roles)) ??
    (landing ? await inUse(project, goal) : undefined) ??
    startRun(session, plan)
  );
}

/** Whether to sleep at a route that asks nothing of the engine. A message or an approval may come at any time. */
function sleepsAt(route: Route, plan: PinnedPlan, state: GoalState, watch: boolean): boolean {
  if (route.route === 'wait') return watch || route.cause === 'outage';
  if (!watch || route.route === 'done' || (route.route === 'ask' && route.cause === 'budget')) return false;
  return (
    route.expires !== undefined || plan.tasks.some((task) => /answer|advice/.test(waitsOn(plan, state, task) ?? ''))
  );
}

/** Does what routes say, some of it side by side, until there is no more to do or to wait for. */
class Scheduler {
  private readonly running = new Map<string, Task>();
  private readonly jobs = new Set<Promise<void>>();
  private readonly breaks = new Map<string, number>();
  /** Without `--watch`, a cadence gets one turn after the last task, or one shorter than its work would never end. */
  private readonly served = new Set<string>();
  private readonly failures: unknown[] = [];
  private readonly alarm: Alarm;
  private run?: Run;
  private halt?: Stop | 'again' | 'rest';
  private told = '';

  constructor(
    private readonly session: Session,
    private readonly abort: () => void,
  ) {
    this.alarm = new Alarm(session.project.clock);
  }

  /** Returns 'again' once the pinned config is no longer the session's. */
  async follow(): Promise<Stop | 'again' | undefined> {
    const { signal } = this.session;
    const wake = () => this.alarm.ring();
    signal.addEventListener('abort', wake);
    const unwatch = this.session.project.store.watch(wake);
    try {
      while (!this.halt && !signal.aborted) await this.turn();
    } catch (error) {
      this.fail(error);
    }
    await Promise.all(this.jobs);
    unwatch();
    if (this.failures.length > 0) throw this.failures[0];
    if (this.halt instanceof Stop)
      await notify(this.session, [
        {
          event: 'person',
          reason: this.halt.message,
          fix: this.halt.fix,
          occasion: this.session.project.ledger.head.seq,
        },
      ]);
    return signal.aborted || this.halt === 'rest' ? undefined : this.halt;
  }

  private async turn(): Promise<void> {
    const { project, goal, config, slots = 1, patient = false } = this.session;
    if ([...project.ledger.state(goal).open.values()].some(({ start }) => start.lease))
      closeOrphanedAttempts(project, goal);
    const { state, authority } = situationOf(project, goal);
    if (!authority.holds) return this.running.size > 0 ? this.alarm.sleep() : this.stop('rest');
    const { plan } = authority;
    if (hashOf(plan.config) !== hashOf(config)) return this.stop('again');

    const busy = new Set([
      ...this.running.keys(),
      ...[...state.open.values()].flatMap(({ start }) => start.task ?? []),
    ]);
    const { usd } = plan.intake.budget;
    const attempts = [...this.running.values()].filter(({ kind }) => kind !== 'monitor').length;
    const full = attempts >= slots || (usd !== undefined && allowance(usd, state, slots) === undefined);
    const route = routeOf(authority, state, {
      now: project.clock.now(),
      busy,
      full,
      served: patient ? undefined : this.served,
    });
    if (config.notify) await notify(this.session, noticesOf(plan, state, route));
    if (await this.act(route, plan)) return;

    if (this.running.size > 0) return this.alarm.sleep(route.expires);
    if (!sleepsAt(route, plan, state, patient)) return this.stop('rest');
    const saying =
      route.route === 'wait' && route.cause === 'idle' ? 'Watching. pawl sleeps until something is due.' : route.reason;
    if (saying !== this.told) this.session.emit({ type: 'note', text: saying });
    this.told = saying;
    return this.session.unpaid(() => this.alarm.sleep(route.expires));
  }

  /** Returns whether the route gave it something to do. */
  private async act(route: Route, plan: PinnedPlan): Promise<boolean> {
    const { session } = this;
    const { goal, project } = session;
    if (route.route === 'monitor' || route.route === 'replan')
      this.served.add(route.route === 'monitor' ? route.task.id : '');
    if (route.route === 'inbox') project.ledger.append(goal, { type: 'inbox.filed', goal });
    else if (route.route === 'replan') this.stop(await replan(session, plan, route.reason));
    else if (route.route === 'monitor') this.start(route.task, (there) => runMonitor(there, route.task));
    else if (route.route === 'close')
      await this.withRun(plan, false, async (run) => this.stop(await close(run, plan, route)));
    else if (route.route !== 'task' || route.guards.some(({ holds }) => !holds)) return false;
    else {
      const { task } = route;
      const work = (run: Run | Stop) => (run instanceof Stop ? run : workOn(run, plan, task, this.breaks));
      this.served.clear();
      if (task.repo !== undefined) this.start(task, async (there) => work(await begin(there, plan, true)));
      else await this.withRun(plan, true, (run) => this.start(task, async () => work(run)));
    }
    return true;
  }

  /** The first time, it only proves the suite. That takes a while, so the route is then asked again. */
  private async withRun(plan: PinnedPlan, landing: boolean, work: (run: Run) => unknown): Promise<void> {
    const begun = this.run ?? (await begin(this.session, plan, landing));
    if (begun instanceof Stop) this.stop(begun);
    else if (this.run) await work(begun);
    else this.run = begun;
  }

  private start(task: Task, work: (session: Session) => Promise<unknown>): void {
    this.running.set(task.id, task);
    const job = (task.repo === undefined ? work(this.session) : inTaskRepository(this.session, task, work))
      .then(
        (result) => this.stop(result instanceof Stop ? result : undefined),
        (error) => this.fail(error),
      )
      .finally(() => {
        this.running.delete(task.id);
        this.jobs.delete(job);
        this.session.emit({ type: 'idle', subject: task.id });
        this.alarm.ring();
      });
    this.jobs.add(job);
  }

  private stop(why: Scheduler['halt']): void {
    this.halt ??= why;
  }

  private fail(error: unknown): void {
    this.failures.push(error);
    this.abort();
  }
}

/** Works on a goal until it is done or needs a person. Returns only what the goal's status doesn't tell. */
export async function runGoal(
  project: Project,
  goal: string,
  options: RunOptions,
  watcher: Watcher,
): Promise<Stop | undefined> {
  const { authority } = situationOf(project, goal);
  if (!authority.holds) return undefined;
  const { config } = authority.plan;
  const failed = new AbortController();
  const signal = AbortSignal.any([watcher.signal, failed.signal]);

  const { fleet, watch: patient } = options;
  const slots = options.jobs ?? config.jobs ?? (fleet ? FLEET_JOBS : 1);
  const follow = (session: Session) => new Scheduler(session, () => failed.abort()).follow();
  // A coordinator runs none of the goal's code, unless a task writes another repository.
  const hollow = fleet && authority.plan.tasks.every(({ repo }) => repo === undefined);
  const ended = await inSession(
    { ...project, shared: project.shared || fleet !== undefined },
    goal,
    hollow ? { ...config, sandbox: 'off' } : config,
    { ...watcher, signal },
    async (opened) => {
      const session = { ...opened, config, slots, patient };
      session.record({ type: 'run.started', goal });
      await clearAbandoned(project);
      const unsettled = await settleBranch(session);
      if (unsettled) return unsettled;
      return fleet ? fleet(session, (perform) => follow({ ...session, perform, onFleet: true })) : follow(session);
    },
  );
  return ended === 'again' ? runGoal(project, goal, options, watcher) : ended;
}
