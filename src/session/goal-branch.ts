import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type BranchPosition, branchInUse, branchTrouble } from '../core/branch.ts';
import type { Event, EventOf } from '../core/events.ts';
import { sha256 } from '../core/hash.ts';
import { interrupted, isOutcome, type Verdict } from '../core/outcome.ts';
import { branchOf } from '../core/plan/paths.ts';
import { type GoalState, tipsOf } from '../core/state.ts';
import { Stop } from '../core/stop.ts';
import { Queue } from '../core/turns.ts';
import { branchUse, updateRefs } from '../git/branches.ts';
import type { Decide } from '../ledger/ledger.ts';
import { withLock } from '../ledger/lock.ts';
import { isOneOf } from '../patterns/choices.ts';
import { branchPosition, branchRef, placedRef } from '../project/branch-position.ts';
import type { Watcher } from '../project/progress.ts';
import { headOf, type Project } from '../project/project.ts';
import { count } from '../prose/phrases.ts';
import { addEvidenceNote, addMissingNotes } from './notes.ts';
import { obtain, publish } from './remote.ts';

/** A commit that is ready to go on top of the tip. */
export interface Landing {
  commit: string;
  /** The evidence, for the commit's note. */
  note: string;
  /** Runs inside the ledger's transaction. It appends the landing's events, or returns why it must not land after all. */
  record: Decide<Verdict | undefined>;
}

/**
 * The one owner of a goal's branch in a repository. It adopts what a person did there, lands, syncs and closes, each under
 * the same lock, and nothing else writes the branch or its tips in the ledger.
 *
 * The ledger is written before the branch. A kill then leaves the branch behind, which the next command mends, and never
 * with a commit that the ledger lacks.
 */
export class GoalBranch {
  private readonly queue = new Queue();

  constructor(
    private readonly project: Project,
    private readonly goal: string,
    /** Set where `project` is another repository than the goal's own. */
    private readonly repo: string | undefined,
    private readonly emit: Watcher['emit'],
  ) {}

  /** As `adopt`, at the start of a command. While nothing is on it, the branch follows what the person commits. */
  open(): Promise<string | Stop> {
    return this.locked(async () => {
      const tip = (await this.startAfresh()) ?? (await this.bringIntoStep());
      if (tip instanceof Stop) return tip;
      await publish(this.project, this.goal, tip);
      await addMissingNotes(this.project, this.goal);
      return tip;
    });
  }

  /** The commit to build on, with any commits that a person has added. */
  async adopt(): Promise<string | Stop> {
    const position = await this.position();
    return position.is === 'in-step' ? position.tip : this.locked(() => this.bringIntoStep());
  }

  /** Why pawl may not move the branch now, if it may not. */
  async inUse(): Promise<Stop | undefined> {
    const use = await branchUse(this.project, branchOf(this.goal));
    return use === undefined ? undefined : branchInUse(this.goal, use);
  }

  /**
   * Lands what `prepare` makes of the tip, which must be a commit whose parent is that tip. If a person moves the branch
   * while it is being measured, it is prepared again. Returns the commit.
   */
  land(
    prepare: (tip: string) => Promise<Landing | Verdict>,
    transact: <T>(decide: Decide<T>) => Promise<T>,
  ): Promise<string | Verdict | Stop> {
    const { project, goal, repo } = this;
    return this.locked(async () => {
      for (let tip = await this.bringIntoStep(); ; ) {
        if (tip instanceof Stop) return tip;
        const parent = tip;
        const landing = await prepare(parent);
        if (isOutcome(landing)) return landing;
        const { commit, note, record } = landing;
        await Promise.all([
          publish(project, goal, commit, parent),
          addEvidenceNote(project, commit, note),
          this.updateRefs(`update ${this.landingRef} ${commit}`),
        ]);
        const [inUse, position] = await Promise.all([this.inUse(), this.position()]);
        const isSyncing = position.is === 'syncing';
        if (inUse && !isSyncing) return inUse;
        if (position.is !== 'in-step' && position.is !== 'merged' && !isSyncing) {
          tip = await this.bringIntoStep();
          continue;
        }
        // A shared ledger's lock can be lost with its connection, so the tip is compared once more.
        const objection = await transact((state, append) =>
          tipsOf(state, repo).at(-1) === parent
            ? record(state, append)
            : interrupted('The branch moved before this could land.'),
        );
        return objection ?? (isSyncing ? undefined : await this.move(position.actual, commit)) ?? commit;
      }
    });
  }

  /** Runs a closing gate on the tip. Nothing lands meanwhile. */
  withLockedTip<T>(gate: (tip: string) => Promise<T>): Promise<T | Stop> {
    return this.locked(async () => {
      const tip = await this.bringIntoStep();
      return tip instanceof Stop ? tip : gate(tip);
    });
  }

  /** Begins the sync that `plan` makes of the branch as it stands, if it makes one. Until that ends, landings leave the branch alone. */
  startSync(
    plan: (position: BranchPosition) => Promise<EventOf<'sync.started'> | Stop | undefined>,
  ): Promise<Stop | undefined> {
    const { project, goal } = this;
    return this.locked(async () => {
      const found = await this.position();
      const caughtUp = found.is === 'behind' ? await this.bringIntoStep() : undefined;
      const started = caughtUp instanceof Stop ? caughtUp : await plan(await this.position());
      if (started === undefined || started instanceof Stop) return started;
      await publish(project, goal, started.onto);
      const reopened = started.steps.flatMap((step): Event | [] =>
        'task' in step && step.task !== undefined ? { type: 'task.reopened', goal, task: step.task } : [],
      );
      await project.ledger.transact(goal, (_, append) => append(started, ...reopened));
      return undefined;
    });
  }

  /** Takes a sync's next step, which is no task's. `carry` returns the commit that it makes of the tip, or that tip. */
  advanceSync(carry: (tip: string) => Promise<string | Stop>): Promise<Stop | undefined> {
    const { project, goal } = this;
    return this.withLockedTip(async (tip) => {
      const commit = await carry(tip);
      if (commit instanceof Stop) return commit;
      const advanced: Event = { type: 'sync.advanced', goal };
      await this.updateRefs(`update ${this.landingRef} ${commit}`);
      if (commit === tip) await project.ledger.append(goal, advanced);
      else await this.setTip(tip, { commit, why: 'adopted' }, [advanced]);
      return undefined;
    });
  }

  /** Moves the branch to where a sync has brought its work. Returns the new tip. */
  endSync(): Promise<string | Stop> {
    const { project, goal } = this;
    return this.withLockedTip(async () => {
      const inUse = await this.inUse();
      if (inUse) return inUse;
      await project.ledger.append(goal, { type: 'sync.ended', goal });
      return this.bringIntoStep();
    });
  }

  abandonSync(): Promise<void> {
    const { project, goal } = this;
    return this.locked(() =>
      project.ledger.transact(goal, (state, append) => {
        if (state.sync) append({ type: 'sync.abandoned', goal });
      }),
    );
  }

  /** Makes the branch of a loop, which has one commit and no tips in the ledger. */
  create({ commit, note }: Pick<Landing, 'commit' | 'note'>): Promise<Stop | undefined> {
    return this.locked(async () => {
      await addEvidenceNote(this.project, commit, note);
      return this.move(undefined, commit);
    });
  }

  /** Keeps a commit from being pruned between the ledger's row for it and the branch's move to it. */
  private get landingRef(): string {
    return `refs/pawl/landing/${this.goal}`;
  }

  private locked<T>(work: () => Promise<T>): Promise<T> {
    const name = `${this.goal}/${sha256(this.repo ?? '').slice(0, 8)}.landing`;
    return this.queue.run(() => withLock(() => this.project.store.lock(name, 0), work));
  }

  private async position(): ReturnType<typeof branchPosition> {
    const { project, goal, repo } = this;
    const state = await project.ledger.state(goal);
    const tip = tipsOf(state, repo).at(-1);
    if (tip !== undefined) await obtain(project, goal, tip);
    return branchPosition(project, state, repo);
  }

  /** Starts the branch from HEAD, if it has no work on it and HEAD has gone on. Returns only what stands in the way. */
  private async startAfresh(): Promise<Stop | undefined> {
    const { project, goal, repo } = this;
    const { git } = project;
    const [head, position] = await Promise.all([headOf(project), this.position()]);
    if (head instanceof Stop) return head;
    const [base, ...later] = tipsOf(await project.ledger.state(goal), repo);
    const { is, actual } = position;
    const untouched = is === 'in-step' || is === 'behind' || actual === undefined;
    if (isOneOf(is, ['taken', 'syncing', 'disturbed']) || later.length > 0 || (base !== undefined && !untouched))
      return undefined;

    const follows = base === undefined || (await git.isAncestor(base, head)) || !(await git.commitOf(base));
    const start = follows ? head : base;
    if (start !== base) await this.setTip(base, { commit: start, why: 'start' });
    const tip = tipsOf(await project.ledger.state(goal), repo).at(-1);
    return tip === start && actual !== start ? ((await this.inUse()) ?? this.move(actual, start)) : undefined;
  }

  /** Makes the ledger and the branch agree, where that undoes nothing that a person did. Returns the tip. */
  private async bringIntoStep(): Promise<string | Stop> {
    const position = await this.position();
    const { actual } = position;
    if (position.is === 'edited') await this.adoptCommits(position);
    else if (position.is === 'lost' && actual !== undefined) await this.reopenLostTasks(actual, position.tip);
    else if (position.is === 'syncing') return position.tip;
    else if (position.is === 'behind') return this.catchUp(actual, position.tip);
    else if (position.is === 'in-step' || position.is === 'merged') {
      if (actual !== undefined && position.placed !== actual)
        await this.updateRefs(`update ${placedRef(this.goal)} ${actual}`);
      return position.tip;
    } else {
      const unstarted = new Stop('refused', `${branchOf(this.goal)} has not been started.`, `pawl run ${this.goal}`);
      return branchTrouble(this.goal, position) ?? unstarted;
    }
    return this.bringIntoStep();
  }

  private async catchUp(actual: string | undefined, tip: string): Promise<string | Stop> {
    if (await this.project.git.commitOf(tip)) return (await this.inUse()) ?? (await this.move(actual, tip)) ?? tip;
    return new Stop(
      'broken',
      `The ledger has ${branchOf(this.goal)} at ${tip.slice(0, 12)}, and this clone lacks that commit.`,
      'Give this clone the remote "origin" that the others have.',
    );
  }

  private async adoptCommits({ actual, kept }: Extract<BranchPosition, { is: 'edited' }>): Promise<void> {
    const tip = tipsOf(await this.project.ledger.state(this.goal), this.repo).at(-1);
    if (kept !== tip) await this.setTip(tip, { commit: kept, why: 'rewound' });
    if (actual === kept) return;
    await this.setTip(kept, { commit: actual, why: 'adopted' });
    const text = `${branchOf(this.goal)} has commits that pawl did not make. Work goes on top of them; they are not proven.`;
    this.emit({ type: 'note', text });
  }

  /** The landed commits are gone for good, and a person has put the branch where they want work to go on from. */
  private async reopenLostTasks(actual: string, lostTip: string): Promise<void> {
    const { project, goal, repo } = this;
    const state = await project.ledger.state(goal);
    const surviving: string[] = [];
    for (const tip of tipsOf(state, repo)) {
      if (!(await project.git.isAncestor(tip, actual))) break;
      surviving.push(tip);
    }
    const reopened = [...state.tasks].flatMap(([task, { landed }]): Event | [] =>
      landed && landed.repo === repo && !surviving.includes(landed.commit) ? { type: 'task.reopened', goal, task } : [],
    );
    const kept = surviving.length > 1 ? surviving.at(-1) : undefined;
    await this.setTip(lostTip, kept ? { commit: kept, why: 'rewound' } : { commit: actual, why: 'start' }, reopened);
    const text = `The commits of ${count(reopened.length, 'landed task')} are no longer in this repository, so that work is done again.`;
    if (reopened.length > 0) this.emit({ type: 'note', text });
  }

  /** Another machine may have landed or begun since `seen` was read, and then that stands. */
  private async setTip(
    seen: string | undefined,
    to: { commit: string; why: 'start' | 'adopted' | 'rewound' },
    along: readonly Event[] = [],
  ): Promise<void> {
    const { project, goal, repo } = this;
    await publish(project, goal, to.commit);
    await project.ledger.transact(goal, (state: GoalState, append) => {
      if (tipsOf(state, repo).at(-1) === seen) append(...along, { type: 'branch.set', goal, repo, ...to });
    });
  }

  /** Moves the branch only if it is still at `from`, so that a commit which a person has just made is never lost. */
  private async move(from: string | undefined, to: string): Promise<Stop | undefined> {
    const { goal } = this;
    const branch = branchRef(goal);
    try {
      await this.updateRefs(
        from === undefined ? `create ${branch} ${to}` : `update ${branch} ${to} ${from}`,
        `update ${placedRef(goal)} ${to}`,
        `delete ${this.landingRef}`,
      );
      return undefined;
    } catch (error) {
      const position = await this.position();
      if (position.is === 'taken') return branchTrouble(goal, position);
      if (position.actual === from) throw error;
      return branchTrouble(goal, { is: 'moved', tip: to, actual: position.actual });
    }
  }

  /** A lock file that outlasts git's wait for it was left by a killed process, since nobody keeps one for that long. */
  private async updateRefs(...instructions: string[]): Promise<void> {
    const { git, commonDir } = this.project;
    await updateRefs(git, instructions).catch(() => {
      for (const ref of [branchRef(this.goal), placedRef(this.goal), this.landingRef])
        if (existsSync(join(commonDir, `${ref}.lock`))) rmSync(join(commonDir, `${ref}.lock`));
      return updateRefs(git, instructions);
    });
  }
}
