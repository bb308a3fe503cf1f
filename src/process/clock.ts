import { setTimeout } from 'node:timers/promises';

export interface Clock {
  now(): number;
  /** Ends early, without an error, when the signal aborts. It may also end early for no reason. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
}

/** A timer stands still while the machine is suspended, and some file systems report no change. */
const LONGEST_SLEEP_MS = 60_000;

export const SYSTEM_CLOCK: Clock = {
  now: Date.now,
  sleep: (ms, signal) => setTimeout(Math.max(1, Math.min(ms, LONGEST_SLEEP_MS)), undefined, { signal }).catch(() => {}),
};

/** Wakes a sleeper when it is rung. A ring between two sleeps ends the second at once. */
export class Alarm {
  private rung = new AbortController();

  constructor(private readonly clock: Clock) {}

  ring(): void {
    this.rung.abort();
  }

  async sleep(until = Infinity): Promise<void> {
    if (!this.rung.signal.aborted) await this.clock.sleep(until - this.clock.now(), this.rung.signal);
    this.rung = new AbortController();
  }
}
