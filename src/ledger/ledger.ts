import type { Entry, Event } from '../core/events.ts';
import { evolve } from '../core/evolve.ts';
import { type GoalState, initialState, objection } from '../core/state.ts';
import { Fault, messageOf } from '../core/stop.ts';
import { breach, entryOf, GENESIS, type Head, link, type Row } from './chain.ts';
import { rowsOf, type Store } from './store.ts';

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

/** The append-only log of one repository, and each goal's state folded from it. Safe for several processes. */
export class Ledger {
  private fold = new Fold();
  private anchored?: Head;

  constructor(
    private readonly store: Store,
    private readonly now: () => number,
  ) {}

  /** A goal's state as of now. The object is live: later reads and appends update it. Creates nothing. */
  state(goal: string): GoalState {
    this.refresh();
    return this.fold.of(goal);
  }

  goalNames(): string[] {
    this.refresh();
    return [...this.fold.written];
  }

  /** The row that the fold has reached. */
  get head(): Head {
    return this.fold.head;
  }

  /** Every row up to the head, checked against the chain as it is read. */
  *rows(): Generator<Row> {
    this.refresh();
    const { head } = this;
    let last = GENESIS;
    for (const row of rowsOf(this.store, 1)) {
      if (last.seq === head.seq) return;
      const broken = breach(last, row);
      if (broken) throw new Tampered(broken);
      yield row;
      last = row;
    }
  }

  entries(): Entry[] {
    return Array.from(this.rows(), entryOf);
  }

  refresh(): void {
    this.guarded(() => {
      this.catchUp();
      // Another process may be between moving the anchor and adding its rows. Under the lock it can't be.
      const unanchored = this.anchorBreach();
      if (unanchored === undefined) return;
      if (!this.store.exists()) throw new Tampered(`${this.store.name} is gone, and ${unanchored}`);
      this.store.exclusively(() => this.catchUpWhole());
    });
  }

  append(goal: string, ...events: Event[]): void {
    this.transact(goal, () => events);
  }

  /**
   * Appends what `decide` makes of the goal's state, with no other writer in between. If a shared store lost its lock
   * meanwhile, and another writer got in, `decide` is asked again.
   */
  transact(goal: string, decide: (state: GoalState) => Event[]): void {
    const write = (): boolean => {
      this.catchUpWhole();
      const { fold } = this;
      const from = fold.head;
      const rows = decide(fold.of(goal)).map((event) => {
        const reason = objection(fold.of(event.goal), event);
        if (reason) throw new Fault(`The ledger refused ${event.type}: ${reason}.`, `See \`pawl status ${goal}\`.`);
        const row = link(fold.head, new Date(this.now()).toISOString(), event);
        fold.take(row);
        return row;
      });
      return rows.length === 0 || this.store.append(from, rows);
    };
    this.guarded(() => {
      while (!this.store.exclusively(write)) this.fold = new Fold();
      this.anchored = this.head;
    });
  }

  private anchorBreach(): string | undefined {
    const found = this.anchored === this.head ? undefined : this.store.breach(this.head);
    if (found === undefined) this.anchored = this.head;
    return found;
  }

  private catchUp(): void {
    const { seq, hash } = this.head;
    const rows = rowsOf(this.store, seq);
    if (seq > 0 && rows.next().value?.hash !== hash) throw new Tampered(`row ${seq} was dropped or replaced`);
    for (const row of rows) this.fold.take(row);
  }

  private catchUpWhole(): void {
    this.catchUp();
    const unanchored = this.anchorBreach();
    if (unanchored) throw new Tampered(unanchored);
  }

  /** After any failure the fold may be ahead of the store, so it is dropped and made again on the next read. */
  private guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.fold = new Fold();
      if (error instanceof Tampered || error instanceof Fault) throw error;
      throw new Fault(`The ledger ${this.store.name} can't be used: ${messageOf(error)}.`, this.store.remedy);
    }
  }
}
