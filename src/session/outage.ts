import { backoff, delayOn, remaining } from '../core/budget.ts';
import { type Broken, isOutage, type Outcome } from '../core/outcome.ts';
import { type Budget, DEFAULT_MINUTES } from '../core/plan/intake.ts';
import { Stop } from '../core/stop.ts';
import { isoOf } from '../core/time.ts';
import type { Outage } from '../hosts/outage.ts';
import { count } from '../prose/phrases.ts';
import type { Session } from './session.ts';

// What a session does while an agent's host is limited or down.

/** Tries in a row that a host may be down before a run without `--watch` gives up. */
const MOST_OUTAGES = 5;

/** When to try again: at the reset that the host stated, or else after a wait that grows with each try. */
export async function retryAfter(
  session: Session,
  { limited, resetsAt = 0 }: Outage,
): Promise<Pick<Broken, 'retryAt' | 'limited'>> {
  const backedOff = session.project.clock.now() + backoff((await session.state()).outage?.tries ?? 0);
  return { retryAt: Math.max(resetsAt, backedOff), limited };
}

/** Why not to wait for the host any longer, if there is a reason. The wait costs no budget, but may not be longer than what is left of it. */
export async function reasonToGiveUp(session: Session, budget: Budget | undefined): Promise<Stop | undefined> {
  const state = await session.state();
  const { outage, goal } = state;
  if (session.watching || !outage) return undefined;
  const fix = `It cost no attempt. To wait for as long as it takes: pawl run ${goal} --watch`;
  if (!outage.limited) return outage.tries >= MOST_OUTAGES ? new Stop('broken', outage.reason, fix) : undefined;
  const msLeft = budget ? remaining(budget, state).ms : DEFAULT_MINUTES * 60_000;
  if (outage.until - outage.since <= msLeft) return undefined;
  const tooLong = `The limit lasts until ${isoOf(outage.until)}, and the time budget has ${count(Math.floor(msLeft / 60_000), 'minute')} left.`;
  return new Stop('person', `${outage.reason}\n${tooLong}`, fix);
}

/** Waits for the host, if `outcome` is an outage that is worth waiting for. Returns whether to try again. */
export async function waitForHost(session: Session, outcome: Outcome, budget?: Budget): Promise<boolean> {
  const { project, signal, emit } = session;
  if (!isOutage(outcome) || (await reasonToGiveUp(session, budget))) return false;
  const delay = async () => delayOn({}, await session.state(), project.clock.now());
  for (let waiting = await delay(); waiting && !signal.aborted; waiting = await delay()) {
    const ms = waiting.until - project.clock.now();
    emit({ type: 'note', text: waiting.reason });
    await session.unpaid(() => project.clock.sleep(ms, signal));
  }
  return !signal.aborted;
}
