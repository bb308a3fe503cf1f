// Tells whether a merge or a squash brings just what was proven. It needs only the notes, since the branch may be gone.

import type { Opened, TaskPredicate } from '../../core/evidence.ts';
import { openTaskEvidence } from '../../core/evidence.ts';
import { sha256 } from '../../core/hash.ts';
import { readAllNotes } from '../../git/commits.ts';
import type { Git } from '../../git/git.ts';
import { changeHash, treeOf } from '../../git/trees.ts';

export type TaskEvidence = Opened<TaskPredicate>;

/** Landings that follow each other, tree upon tree, the first one first. */
export interface ProvenChange {
  landings: TaskEvidence[];
  /** Whether the last was measured on the very tree that is asked about. */
  measured: boolean;
}

/** All the evidence in this clone's notes. */
export class EvidenceIndex {
  private readonly byTree = new Map<string, TaskEvidence[]>();
  private readonly hashes = new Map<TaskEvidence, Promise<TaskPredicate['sinceBase']>>();

  private constructor(
    private readonly git: Git,
    private readonly notes: ReadonlyMap<string, string>,
    private readonly isTrusted: (evidence: TaskEvidence) => boolean,
  ) {
    for (const evidence of [...notes.values()].map(openTaskEvidence)) {
      if (typeof evidence === 'string') continue;
      const { tree } = evidence.predicate;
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

  /** The landings that make the tree `to` of the tree `from`, with nothing between them. */
  private chain(from: string, to: string, seen = new Set<string>()): TaskEvidence[] | undefined {
    if (seen.has(to)) return undefined;
    seen.add(to);
    for (const last of this.byTree.get(to) ?? []) {
      const { parentTree } = last.predicate;
      const earlier = parentTree === from ? [] : this.chain(from, parentTree, seen);
      if (earlier && this.isTrusted(last)) return [...earlier, last];
    }
    return undefined;
  }

  /** The first release recorded no hash of the branch's change. It can be made while git has the trees. */
  private async deriveSinceBase({
    predicate: { tree, parentTree, goal },
  }: TaskEvidence): Promise<TaskPredicate['sinceBase']> {
    const before = (later: string) =>
      this.byTree.get(later)?.find(({ predicate }) => predicate.goal === goal)?.predicate.parentTree;
    const walked = new Set([parentTree]);
    for (const later of walked) walked.add(before(later) ?? later);
    const base = [...walked].at(-1) ?? parentTree;
    for (const needed of [base, tree])
      if ((await this.git.tryRun(['cat-file', '-e', needed])) === undefined) return undefined;
    return { tree: base, change: await changeHash(this.git, base, tree) };
  }

  private sinceBase(evidence: TaskEvidence): Promise<TaskPredicate['sinceBase']> | TaskPredicate['sinceBase'] {
    if (!evidence.predicate.sinceBase && !this.hashes.has(evidence))
      this.hashes.set(evidence, this.deriveSinceBase(evidence));
    return evidence.predicate.sinceBase ?? this.hashes.get(evidence);
  }

  /** The proven change that is exactly what lies between two trees, if there is one. */
  async changeBetween(from: string, to: string): Promise<ProvenChange | undefined> {
    const exact = this.chain(from, to);
    if (exact || this.byTree.size === 0 || from === to) return exact && { landings: exact, measured: true };
    const hash = await changeHash(this.git, from, to);
    for (const evidence of [...this.byTree.values()].flat()) {
      const since = await this.sinceBase(evidence);
      const landings =
        since?.change === hash && this.isTrusted(evidence) && this.chain(since.tree, evidence.predicate.tree);
      if (landings) return { landings, measured: this.byTree.get(to)?.some(this.isTrusted) ?? false };
    }
    return undefined;
  }

  /** What a commit with these parents brings. A merge must bring all of one side, and drop nothing of the other. */
  async changeIn(tree: string, parents: readonly string[]): Promise<ProvenChange | undefined> {
    const { git } = this;
    for (const parent of parents.length > 2 ? [] : parents) {
      const proven = await this.changeBetween(await treeOf(git, parent), tree);
      const other = parents.find((one) => one !== parent);
      if (!proven) continue;
      if (other === undefined) return proven;
      const fork = await git.tryRun(['merge-base', parent, other]);
      if (fork && (await changeHash(git, fork, other)) === (await changeHash(git, parent, tree))) return proven;
    }
    return undefined;
  }
}
