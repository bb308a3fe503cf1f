import { posix } from 'node:path';
import type { Facts } from '../analysis/facts.ts';
import { unexplained } from '../analysis/lock-graph.ts';
import { packagesOf } from '../core/plan/task.ts';
import { lineOf } from '../core/text.ts';
import { type Compared, gained } from '../manifests/changes.ts';
import type { Dependency, Manifest } from '../manifests/ecosystem.ts';
import { isFixture } from '../patterns/file-roles.ts';
import { sincePin } from '../prose/phrases.ts';
import { defineGate, type Report } from './gate.ts';

const messages = {
  unlisted: {
    says: "{name} was added, and the approved story doesn't list it.\n{unpinned}",
    fix: 'Do without it. To allow it, a person runs: pawl allow {goal} {task} --package {name}',
    needs: 'package {name}',
  },
  stale: {
    says: '{name} is in {manifest} and not in {file}, so an install from the lockfile would fail.',
    fix: 'Update the lockfile: {command}',
  },
  added: { says: '{name} is a new dependency.', fix: 'Check that somebody chose it.', severity: 'warn' },
  source: {
    says: '{name} comes from {source}, which no approval of a name covers.',
    fix: 'Take it from the registry under its own name. A task that needs this says "allow: dependency".',
    severity: 'planned',
  },
  unexplained: {
    says: '{name} is in the lockfile, and no manifest asks for it or for anything that needs it.',
    fix: 'Restore the lockfile, and let the package manager write it.',
    severity: 'planned',
  },
  unreadable: {
    says: "{file} can't be read, so its dependencies can't be checked: {why}",
    fix: 'Correct its syntax.',
    severity: 'planned',
  },
} as const;

function sourceOf({ source, path }: Dependency, manifest: string): string | undefined {
  const outside =
    path !== undefined && (posix.isAbsolute(path) || posix.join(posix.dirname(manifest), path).startsWith('..'));
  return outside ? `${path}, outside the repository` : source;
}

function readManifests(
  manifests: Compared<Manifest>[],
  { assignment }: Facts,
  report: Report<keyof typeof messages>,
): void {
  for (const { ecosystem, change, before, after } of manifests) {
    const { normalise } = ecosystem;
    // A dependency that moves between manifests is not new.
    const had = manifests
      .filter((other) => other.ecosystem === ecosystem)
      .flatMap((other) => other.before.dependencies);
    const planned = assignment ? packagesOf(assignment.plan, assignment.task).map(normalise) : [];
    const fresh = gained(before, after);
    const seen = new Set<string>();
    for (const dependency of fresh) {
      const { name, role } = dependency;
      const earlier = had.filter((other) => normalise(other.name) === normalise(name));
      const source = sourceOf(dependency, change.path);
      const text = change.after ?? '';
      const at = { file: change.path, line: lineOf(text, `"${name}"`) ?? lineOf(text, name), name };
      const carried = role === 'workspace' || (role === 'indirect' && fresh.some((other) => !other.role));
      if (source !== undefined && !earlier.some((other) => sourceOf(other, change.path) === source)) {
        report('source', { ...at, source });
      } else if (earlier.length > 0 || carried || planned.includes(normalise(name)) || seen.has(name)) continue;
      else if (!assignment) report('added', at);
      else report('unlisted', { ...at, task: assignment.task.id, unpinned: sincePin(assignment.unpinned) });
      seen.add(name);
    }
  }
}

export const dependency = defineGate({
  id: 'dependency',
  summary: 'A change adds only packages that its pinned story or goal lists, from the registry, under their own names.',
  messages,
  judgeText(facts, report) {
    const isReal = ({ change }: Compared<unknown>) => !isFixture(change.path);
    const [manifests, locks] = [facts.manifests.filter(isReal), facts.locks.filter(isReal)];
    for (const { change, unreadable } of [...manifests, ...locks]) {
      if (unreadable) report('unreadable', { file: change.path, why: unreadable });
    }
    readManifests(manifests, facts, report);
    for (const stale of facts.staleLocks ?? []) if (!isFixture(stale.manifest)) report('stale', { ...stale });

    for (const lock of locks) {
      const own = [...manifests, ...facts.unchangedManifests].filter(({ ecosystem }) => ecosystem === lock.ecosystem);
      for (const { name, source } of unexplained(lock, own)) {
        report(source ? 'source' : 'unexplained', {
          file: lock.change.path,
          line: lineOf(lock.change.after ?? '', name),
          name,
          source,
        });
      }
    }
  },
});
