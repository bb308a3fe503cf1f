import { type Compared, gained } from '../manifests/changes.ts';
import type { Locked, Manifest } from '../manifests/ecosystem.ts';

/** The entries that a lockfile gained and the manifests don't account for: by name, or, with `source`, by origin. */
export function unexplained(
  { before, after, ecosystem }: Compared<Locked[]>,
  manifests: readonly Compared<Manifest>[],
): { name: string; source?: string }[] {
  const { normalise, registries } = ecosystem;
  const declared = manifests.flatMap((manifest) => manifest.after.dependencies);
  const keyOf = ({ name, version }: Locked) => `${normalise(name)}@${version}`;
  const old = new Set(before.map(keyOf));
  const known = new Set(before.map(({ name }) => normalise(name)));

  // A published version's needs never change, so for a version that was locked before, the old entry is believed.
  const needs = new Map<string, string[]>();
  for (const entry of [...before, ...after.filter((one) => !old.has(keyOf(one)))].filter(({ own }) => !own)) {
    needs.set(normalise(entry.name), [...(needs.get(normalise(entry.name)) ?? []), ...(entry.needs ?? [])]);
  }
  const aliased = declared.flatMap(({ source }) => /^npm:(@?[^@]+)/.exec(source ?? '')?.[1] ?? []);
  const reached = new Set([...declared.map(({ name }) => name), ...aliased].map(normalise));
  for (const name of reached) for (const need of needs.get(name) ?? []) reached.add(normalise(need));

  const manifestsGained = manifests.some((manifest) => gained(manifest.before, manifest.after).length > 0);
  const sources = new Set(before.map(({ source }) => source));
  // With no earlier entry to compare with, a team's own mirror can't be told from a stranger's registry.
  const firstRegistry = !before.some(({ source, own }) => source && !own);
  const found = new Map<string, string | undefined>();
  for (const { name, source, own, needs: graph } of after) {
    const key = normalise(name);
    const usual =
      source === undefined ||
      sources.has(source) ||
      registries?.test(source) ||
      (firstRegistry && !source.includes('/'));
    if (own) continue;
    if (!known.has(key) && !reached.has(key) && (graph || !manifestsGained)) found.set(name, undefined);
    else if (!usual && !declared.some((one) => normalise(one.name) === key && (one.source ?? one.path)))
      found.set(name, source);
  }
  return [...found].map(([name, source]) => ({ name, source }));
}
