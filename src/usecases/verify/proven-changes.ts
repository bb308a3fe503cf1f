// Tells whether a merge or a squash brings just what was proven, by having git make that merge again.
// It needs only the notes and the history, since the branch may be gone.

import { type Opened, openTaskEvidence, type TaskPredicate } from '../../core/evidence.ts';
import { sha256 } from '../../core/hash.ts';
import type { Git } from '../../git/git.ts';
import { type LoggedCommit, readCommit, readCommits, treesUpTo } from '../../git/history.ts';
import { mergeCommits, mergeTrees } from '../../git/merge.ts';
import { readAllNotes } from '../../git/notes.ts';
import { changeHash, treeOf } from '../../git/trees.ts';

export type TaskEvidence = Opened<TaskPredicate>;

/** Landings that follow each other, tree upon tree, the first one first. */
export interface ProvenChange {
  landings: TaskEvidence[];
  /** Whether the last was measured on the very tree that is asked about. */
  measured: boolean;
}

/** How many branches are tried, the latest first, beyond those that the commit's own change or message points at. */
const MOST_GUESSES = 10;
/** How far back the squash of a goal is looked for. */
const MOST_SEARCHED = 200;

/** All the evidence in this clone's notes. */
export class EvidenceIndex {
  private readonly byHash = new Map<string, TaskEvidence>();
  private readonly byTree = new Map<string, TaskEvidence[]>();

  private constructor(
    private readonly git: Git,
    private readonly notes: ReadonlyMap<string, string>,
    private readonly isTrusted: (evidence: TaskEvidence) => boolean,
  ) {
    for (const [hash, note] of notes) {
      const evidence = openTaskEvidence(note);
      if (typeof evidence === 'string') continue;
      const { tree } = evidence.predicate;
      this.byHash.set(hash, evidence);
      this.byTree.set(tree, [...(this.byTree.get(tree) ?? []), evidence]);
    }
  }

  static async read(git: Git, isTrusted: (evidence: TaskEvidence) => boolean): Promise<EvidenceIndex> {
    return new EvidenceIndex(git, new Map((await readAllNotes(git)).map((note) => [sha256(note), note])), isTrusted);
  }

  /** The text of the evidence that a trailer names. */
  named(hash: string): string | undefined {
    return this.notes.get(hash)?.trimEnd();
  }

  private namedIn(message: string): TaskEvidence[] {
    return [...message.matchAll(/Pawl-Evidence: sha256:(\w+)/g)].flatMap(
      ([, hash = '']) => this.byHash.get(hash) ?? [],
    );
  }

  /** A chain of landings that makes the tree `to` of a tree that `isStart` accepts, with nothing between them. */
  private chain(isStart: (tree: string) => boolean, to: string, seen = new Set<string>()): TaskEvidence[] | undefined {
    if (seen.has(to)) return undefined;
    seen.add(to);
    for (const last of this.byTree.get(to) ?? []) {
      const { parentTree } = last.predicate;
      const earlier = isStart(parentTree) ? [] : this.chain(isStart, parentTree, seen);
      if (earlier && this.isTrusted(last)) return [...earlier, last];
    }
    return undefined;
  }

  /** The proven trees that a commit may have merged, the likeliest first. This only guesses. */
  private async candidates(
    { tree, parents, message }: LoggedCommit,
    onto: string,
    history: ReadonlyMap<string, number>,
  ): Promise<string[]> {
    const all = [...this.byHash.values()].map(({ predicate }) => predicate);
    const change = await changeHash(this.git, onto, tree);
    const others = await Promise.all(parents.filter((one) => one !== onto).map((one) => treeOf(this.git, one)));
    const alike = all.filter(({ sinceBase }) => sinceBase?.change === change);
    const named = this.namedIn(message).map(({ predicate }) => predicate);
    const ageOf = ({ sinceBase, parentTree }: TaskPredicate) =>
      history.get(sinceBase?.tree ?? parentTree) ?? history.size;
    const lastOf = (some: TaskPredicate[]) => {
      const builtOn = new Set(some.flatMap(({ tree, parentTree }) => (tree === parentTree ? [] : parentTree)));
      return some.filter(({ tree }) => !builtOn.has(tree) && !history.has(tree));
    };
    const guesses = lastOf(all)
      .sort((a, b) => ageOf(a) - ageOf(b))
      .slice(0, MOST_GUESSES);
    return [...new Set([...others, ...[...alike, ...lastOf(named), ...guesses].map((one) => one.tree)])];
  }

  /**
   * Whether git has the tree that some landings end in, or can make it again. Once a branch is gone, so is its tree. Taking what
   * the base has gained since out of the `merged` tree gives it back, if nothing was added on the way.
   */
  private async canRebuild(landings: readonly TaskEvidence[], onto: string, merged: string): Promise<boolean> {
    const { git } = this;
    const [first, last] = [landings[0]?.predicate, landings.at(-1)?.predicate];
    if (!first || !last) return false;
    const rebuildsOn = async (base: string) => (await mergeTrees(git, onto, base, merged)) === last.tree;
    if ((await git.idOf(last.tree)) || (await rebuildsOn(first.parentTree))) return true;

    // A goal that stood on another is rebuilt on that one's tree, which comes from the commit that squashed it.
    const below = landings.slice(
      0,
      Math.max(
        0,
        landings.findIndex(({ predicate }) => predicate.parentTree === last.sinceBase?.tree),
      ),
    );
    const { sinceBase, tree } = below.at(-1)?.predicate ?? {};
    const earlier = tree ? await readCommits(git, ['--first-parent', `--max-count=${MOST_SEARCHED}`, onto]) : [];
    for (const {
      commit,
      parents: [parent],
    } of earlier.reverse()) {
      if (!tree || !parent || (await changeHash(git, parent, commit)) !== sinceBase?.change) continue;
      return (await this.canRebuild(below, parent, commit)) && rebuildsOn(tree);
    }
    return false;
  }

  /** The landings whose merge into `onto` git makes this very tree of. Their base must be in its history, as a merge's is. */
  private async mergedInto(onto: string, result: LoggedCommit): Promise<ProvenChange | undefined> {
    const { git } = this;
    const ontoTree = await treeOf(git, onto);
    const exact = this.chain((tree) => tree === ontoTree, result.tree);
    if (exact || this.byTree.size === 0 || ontoTree === result.tree)
      return exact && { landings: exact, measured: true };

    const trees = await treesUpTo(git, onto);
    const history = new Map(trees.map((tree, age) => [tree, age] as const).reverse());
    for (const proven of await this.candidates(result, onto, history)) {
      const landings = this.chain((tree) => history.has(tree), proven);
      const base = landings?.[0]?.predicate.parentTree;
      if (!landings || !base) continue;
      if (!(await this.canRebuild(landings, onto, result.tree))) continue;
      if ((await mergeTrees(git, base, ontoTree, proven)) !== result.tree) continue;
      // Where a branch was rebased, the parent has brought the earlier landings already.
      const named = this.namedIn((await readCommit(git, onto))?.message ?? '');
      const brought = landings.slice(landings.slice(0, -1).findLastIndex((one) => named.includes(one)) + 1);
      return { landings: brought, measured: this.byTree.get(result.tree)?.some(this.isTrusted) ?? false };
    }
    return undefined;
  }

  /** The proven change that a commit brings to one of the parents in `receivers`. A merge must also be git's own of its parents. */
  async changeIn(result: LoggedCommit, receivers: readonly string[]): Promise<ProvenChange | undefined> {
    const [first, second, ...more] = result.parents;
    if (!first || more.length > 0) return undefined;
    if (second && (await mergeCommits(this.git, first, second)) !== result.tree) return undefined;
    for (const onto of receivers) {
      const proven = await this.mergedInto(onto, result);
      if (proven) return proven;
    }
    return undefined;
  }
}
