import { usdForOneAttempt } from '../../core/budget.ts';
import type { PinnedPlan } from '../../core/grant.ts';
import { hashOf } from '../../core/hash.ts';
import { hasReviewer, type Role } from '../../core/plan/config.ts';
import type { Task } from '../../core/plan/task.ts';
import { REPLAN_CADENCE, type Route } from '../../core/route/choice.ts';
import { routeOf } from '../../core/route/route.ts';
import { waitsOn } from '../../core/standing.ts';
import type { GoalState } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { isOneOf } from '../../patterns/choices.ts';
import { close } from '../../pipeline/close.ts';
import { replan } from '../../planning/replan.ts';
import { Alarm } from '../../process/clock.ts';
import { situationOf } from '../../project/authority.ts';
import { missingHost } from '../../session/agent.ts';
import { proveSuiteRuns } from '../../session/baseline.ts';
import { runMonitor } from '../../session/monitor.ts';
import { noticesOf, notify } from '../../session/notify.ts';
import { closeOrphanedAttempts } from '../../session/orphans.ts';
import type { Session } from '../../session/session.ts';
import { inTaskRepository } from '../../session/task-repository.ts';
import { takeSyncStep } from '../sync/carry.ts';
import { type Breaks, workOnTask } from './work-on-task.ts';

/** Why a scheduler ends: something stopped it, the pinned config is no longer its own, or there is nothing to do. */
export type Halt = Stop | 'config changed' | 'idle';

/** What must work before anything is spent on an agent. `landing` is set where tasks are to be worked on. */
async function checkReadiness(session: Session, plan: PinnedPlan, landing: boolean): Promise<Stop | undefined> {
  const { project, config, branch } = session;
  const roles: Role[] = [];
  if (landing && plan.tasks.some(({ kind }) => kind === 'feature')) roles.push('tester');
  if (landing) roles.push('builder');
  if (hasReviewer(config)) roles.push('reviewer');
  // Most syncs start no agent.
  const isSyncing = (await session.state()).sync !== undefined;
  const commit =
    (session.onFleet || isSyncing ? undefined : missingHost(project, config, roles)) ??
    (landing ? await branch.inUse() : undefined) ??
    (await branch.adopt());
  const tip = commit instanceof Stop ? commit : await proveSuiteRuns(session, plan, commit);
  return tip instanceof Stop ? tip : undefined;
}

/** Whether to sleep at a route that asks nothing of pawl. A message or an approval may come at any time. */
function sleepsAt(route: Route, plan: PinnedPlan, state: GoalState, watching: boolean): boolean {
  if (route.route === 'wait') return watching || route.cause === 'outage';
  if (!watching || route.route === 'done' || (route.route === 'ask' && route.cause === 'budget')) return false;
  return (
    route.expires !== undefined || plan.tasks.some((task) => isOneOf(waitsOn(plan, state, task), ['answer', 'advice']))
  );
}

/** Does what routes say, some of it side by side, until there is no more to do or to wait for. */
export class Scheduler {
  private readonly running = new Map<string, Task>();
  private readonly jobs = new Set<Promise<void>>();
  private readonly breaks: Breaks = new Map();
  /** Without `--watch`, a cadence gets one turn after the last task, or one shorter than its work would never end. */
  private readonly served = new Set<string>();
  private readonly failures: unknown[] = [];
  private readonly alarm: Alarm;
  private ready = false;
  private halt?: Halt;
  private lastNote = '';

  constructor(
    private readonly session: Session,
    private readonly abort: () => void,
    /** Set where it is to see a sync through, and start nothing else. */
    private readonly onlySync = false,
  ) {
    this.alarm = new Alarm(session.project.clock);
  }

  async run(): Promise<Halt> {
    const { session } = this;
    const { signal, project } = session;
    const wake = () => this.alarm.ring();
    signal.addEventListener('abort', wake);
    const unwatch = project.store.watch(wake);
    try {
      while (!this.halt && !signal.aborted) await this.turn();
    } catch (error) {
      this.fail(error);
    }
    await Promise.all(this.jobs);
    unwatch();
    if (this.failures.length > 0) throw this.failures[0];
    if (signal.aborted || !this.halt) return 'idle';
    if (this.halt instanceof Stop) {
      const { message: reason, fix } = this.halt;
      await notify(session, [{ event: 'person', reason, fix, occasion: (await project.ledger.head()).seq }]);
    }
    return this.halt;
  }

  private async turn(): Promise<void> {
    const { project, goal, config, watching = false } = this.session;
    if ([...(await this.session.state()).open.values()].some(({ start }) => start.lease))
      await closeOrphanedAttempts(project, goal);
    const { state, authority } = await situationOf(project, goal);
    if (!authority.holds) return this.running.size > 0 ? this.alarm.sleep() : this.stop('idle');
    const { plan } = authority;
    if (hashOf(plan.config) !== hashOf(config)) return this.stop('config changed');
    if (this.halt) return;

    const open = [...state.open.values()].flatMap(({ start }) => start.task ?? []);
    const route = routeOf(authority, state, {
      now: project.clock.now(),
      busy: new Set([...this.running.keys(), ...open]),
      full: this.isFull(plan, state),
      served: watching ? undefined : this.served,
    });
    // What a job that ends from here on has changed is seen in the next turn.
    const [working, tip] = [this.running.size > 0, state.tips.at(-1)];
    if (config.notify) await notify(this.session, noticesOf(plan, state, route));
    const isOutOfBounds = this.onlySync && !state.sync && route.route !== 'close';
    if (!isOutOfBounds && (await this.act(route, plan))) return;
    if (working) return this.alarm.sleep(route.expires);

    // No route holds for a branch that a person has changed meanwhile.
    const adopted = await this.session.branch.adopt();
    if (adopted !== tip) return this.stop(adopted instanceof Stop ? adopted : undefined);
    return sleepsAt(route, plan, state, watching) ? this.sleepAt(route) : this.stop('idle');
  }

  private isFull({ intake: { budget } }: PinnedPlan, state: GoalState): boolean {
    const { slots = 1 } = this.session;
    const attempts = [...this.running.values()].filter(({ kind }) => kind !== 'monitor').length;
    return attempts >= slots || (budget.usd !== undefined && usdForOneAttempt(budget.usd, state, slots) === undefined);
  }

  private sleepAt(route: Route): Promise<void> {
    const idle = route.route === 'wait' && route.cause === 'idle';
    const text = idle ? 'Watching. pawl sleeps until something is due.' : route.reason;
    if (text !== this.lastNote) this.session.emit({ type: 'note', text });
    this.lastNote = text;
    return this.session.unpaid(() => this.alarm.sleep(route.expires));
  }

  /** Returns whether the route gave it something to do. */
  private async act(route: Route, plan: PinnedPlan): Promise<boolean> {
    const { session } = this;
    const { goal, project } = session;
    switch (route.route) {
      case 'inbox':
        await project.ledger.append(goal, { type: 'inbox.filed', goal });
        return true;
      case 'replan':
        this.served.add(REPLAN_CADENCE);
        this.stop(await replan(session, plan, route));
        return true;
      case 'monitor':
        this.served.add(route.task.id);
        this.start(route.task, (there) => runMonitor(there, route.task));
        return true;
      case 'close':
        if (route.ofSync) this.stop(await takeSyncStep(session));
        else if (this.ready) this.stop(await close(session, plan, route));
        else await this.getReady(plan, false);
        return true;
      case 'task':
        if (route.guards.some(({ holds }) => !holds)) return false;
        await this.startTask(plan, route.task);
        return true;
      default:
        return false;
    }
  }

  private async startTask(plan: PinnedPlan, task: Task): Promise<void> {
    const work = (session: Session) => workOnTask(session, plan, task, this.breaks);
    this.served.clear();
    if (task.repo !== undefined)
      this.start(task, async (there) => (await checkReadiness(there, plan, true)) ?? work(there));
    else if (this.ready) this.start(task, work);
    else await this.getReady(plan, true);
  }

  /** This takes a while, so the route is asked again afterwards. */
  private async getReady(plan: PinnedPlan, landing: boolean): Promise<void> {
    this.stop(await checkReadiness(this.session, plan, landing));
    this.ready = true;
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

  private stop(why: Halt | undefined): void {
    this.halt ??= why;
  }

  private fail(error: unknown): void {
    this.failures.push(error);
    this.abort();
  }
}
