import type { Entry, Event } from '../core/events.ts';
import { evolve } from '../core/evolve.ts';
import { type GoalState, initialState, objection } from '../core/state.ts';
import { Fault, messageOf } from '../core/stop.ts';
import { Queue } from '../core/turns.ts';
import { breach, entryOf, GENESIS, type Head, link, type Row } from './chain.ts';
import { pagesOf, type Store } from './store.ts';

/** The ledger is not what pawl wrote. Nothing in it has authority. */
export class Tampered extends Error {}

/** Each goal's state, as far as a chain of rows has been taken. */
export class Fold {
  head: Head = GENESIS;
  readonly written = new Set<string>();
  private readonly goals = new Map<string, GoalState>();

  of(goal: string): GoalState {
    const state = this.goals.get(goal) ?? initialState(goal);
    this.goals.set(goal, state);
    return state;
  }

  take(row: Row): void {
    const broken = breach(this.head, row);
    if (broken) throw new Tampered(broken);
    const entry = entryOf(row);
    const reason = objection(this.of(row.goal), entry.event);
    if (reason) throw new Tampered(`row ${row.seq} is forged: ${reason}`);
    evolve(this.of(row.goal), entry);
    this.head = { seq: row.seq, hash: row.hash };
    this.written.add(row.goal);
  }
}

/**
 * Looks at a goal's state, hands `append` the events that should follow it, and returns the transaction's value.
 * It may use the store and its objects, and must not call the ledger, which is waiting for it.
 */
export type Decide<T> = (state: GoalState, append: (...events: Event[]) => void) => T | Promise<T>;

/** The append-only log of one repository, and each goal's state folded from it. Safe for several processes. */
export class Ledger {
  private fold = new Fold();
  private anchored?: Head;
  private readonly queue = new Queue();

  constructor(
    private readonly store: Store,
    private readonly now: () => number,
  ) {}

  /** A goal's state as of now. The object is live: later reads and appends update it. Creates nothing. */
  state(goal: string): Promise<GoalState> {
    return this.read((fold) => fold.of(goal));
  }

  /** The state of each goal that has a row. */
  states(): Promise<GoalState[]> {
    return this.read((fold) => [...fold.written].map((goal) => fold.of(goal)));
  }

  /** The newest row. */
  head(): Promise<Head> {
    return this.read((fold) => fold.head);
  }

  /** Every row up to the head, a page at a time, checked against the chain as it is read. */
  async *pages(): AsyncGenerator<Row[]> {
    const head = await this.head();
    let last = GENESIS;
    for await (const page of pagesOf(this.store, 1)) {
      const rows = page.slice(0, head.seq - last.seq);
      for (const row of rows) {
        const broken = breach(last, row);
        if (broken) throw new Tampered(broken);
        last = row;
      }
      yield rows;
      if (last.seq === head.seq) return;
    }
  }

  async entries(): Promise<Entry[]> {
    const entries: Entry[] = [];
    for await (const page of this.pages()) entries.push(...page.map(entryOf));
    return entries;
  }

  append(goal: string, ...events: Event[]): Promise<void> {
    return this.transact(goal, (_, append) => append(...events));
  }

  /**
   * Appends the events that `decide` gives, with no other writer in between, and returns its value. If a shared store
   * lost its lock meanwhile, and another writer got in, `decide` is asked again.
   */
  transact<T>(goal: string, decide: Decide<T>): Promise<T> {
    const write = async (): Promise<{ value: T } | undefined> => {
      await this.catchUpWhole();
      const { fold } = this;
      const from = fold.head;
      const events: Event[] = [];
      const value = await decide(fold.of(goal), (...more) => events.push(...more));
      const rows = events.map((event) => {
        const reason = objection(fold.of(event.goal), event);
        if (reason) throw new Fault(`The ledger refused ${event.type}: ${reason}.`, `See \`pawl status ${goal}\`.`);
        const row = link(fold.head, new Date(this.now()).toISOString(), event);
        fold.take(row);
        return row;
      });
      return rows.length === 0 || (await this.store.append(from, rows)) ? { value } : undefined;
    };
    return this.inTurn(async () => {
      for (; ; this.fold = new Fold()) {
        const written = await this.store.exclusively(write);
        if (!written) continue;
        this.anchored = this.fold.head;
        return written.value;
      }
    });
  }

  private read<T>(pick: (fold: Fold) => T): Promise<T> {
    return this.inTurn(async () => {
      await this.catchUp();
      // Another process may be between moving the anchor and adding its rows. Under the lock it can't be.
      const unanchored = await this.anchorBreach();
      if (unanchored !== undefined) {
        if (!this.store.exists()) throw new Tampered(`${this.store.name} is gone, and ${unanchored}`);
        await this.store.exclusively(() => this.catchUpWhole());
      }
      return pick(this.fold);
    });
  }

  private async anchorBreach(): Promise<string | undefined> {
    const { head } = this.fold;
    const found = this.anchored === head ? undefined : await this.store.breach(head);
    if (found === undefined) this.anchored = head;
    return found;
  }

  /** The row that the fold has reached is read again, to see that it is still there. */
  private async catchUp(): Promise<void> {
    const { seq, hash } = this.fold.head;
    let confirmed = seq === 0;
    for await (const page of pagesOf(this.store, seq)) {
      if (!confirmed && page.shift()?.hash !== hash) throw new Tampered(`row ${seq} was dropped or replaced`);
      confirmed = true;
      for (const row of page) this.fold.take(row);
    }
  }

  private async catchUpWhole(): Promise<void> {
    await this.catchUp();
    const unanchored = await this.anchorBreach();
    if (unanchored) throw new Tampered(unanchored);
  }

  /** After any failure the fold may be ahead of the store, so it is dropped and made again on the next read. */
  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.queue.run(() =>
      work().catch((error: unknown) => {
        this.fold = new Fold();
        if (error instanceof Tampered || error instanceof Fault) throw error;
        throw new Fault(`The ledger ${this.store.name} can't be used: ${messageOf(error)}.`, this.store.remedy);
      }),
    );
  }
}
