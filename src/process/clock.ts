import { watch } from 'node:fs';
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

/** Wakes a sleeper when a file changes. A change between two sleeps ends the second at once. */
export class Alarm {
  private rung = new AbortController();
  private readonly watcher: { close(): void } | undefined;

  constructor(
    private readonly clock: Clock,
    dir: string,
    name: string,
  ) {
    try {
      this.watcher = watch(dir, (_, changed) => changed === name && this.ring()).on('error', () => {});
    } catch {
      // With no watch to be had, the longest sleep is the delay.
    }
  }

  ring(): void {
    this.rung.abort();
  }

  async sleep(until = Infinity): Promise<void> {
    if (!this.rung.signal.aborted) await this.clock.sleep(until - this.clock.now(), this.rung.signal);
    this.rung = new AbortController();
  }

  close(): void {
    this.watcher?.close();
  }
}
