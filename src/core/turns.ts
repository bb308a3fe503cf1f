/** Lets commands run side by side, and lets one run with no other beside it, as a test that needs a port to itself must. */
export class Turns {
  private readonly running = new Set<Promise<unknown>>();
  private barrier: Promise<unknown> = Promise.resolve();
  private readonly active = new Set<{ crowded: boolean }>();
  /** Set once commands are known to get in each other's way. From then on each runs alone. */
  oneAtATime = false;

  /** `crowded` says that another command ran for some of the same time. */
  take<T>(work: () => Promise<T>, alone = false): Promise<{ value: T; crowded: boolean }> {
    const exclusive = alone || this.oneAtATime;
    const turn = Promise.allSettled([this.barrier, ...(exclusive ? this.running : [])]).then(() => this.watch(work));
    const over: Promise<unknown> = turn.catch(() => {}).then(() => this.running.delete(over));
    this.running.add(over);
    if (exclusive) this.barrier = over;
    return turn;
  }

  private async watch<T>(work: () => Promise<T>): Promise<{ value: T; crowded: boolean }> {
    const own = { crowded: this.active.size > 0 };
    for (const other of this.active) other.crowded = true;
    this.active.add(own);
    try {
      const value = await work();
      return { value, crowded: own.crowded };
    } finally {
      this.active.delete(own);
    }
  }
}

/** Runs pieces of asynchronous work one after another, in the order that they were given. */
export class Queue {
  private last: Promise<unknown> = Promise.resolve();

  run<T>(work: () => Promise<T>): Promise<T> {
    const result = this.last.then(work);
    this.last = result.catch(() => {});
    return result;
  }
}
