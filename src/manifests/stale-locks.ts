import { posix } from 'node:path';
import { type Compared, gained } from './changes.ts';
import type { Manifest } from './ecosystem.ts';

interface Lockfile {
  name: string;
  /** The names of the manifests that it answers to. */
  manifest: RegExp;
  /** What brings it up to date. */
  command: string;
  /** It lists packages and not who wants them, so one that it has already needs no change to it. */
  isFlat?: boolean;
}

const LOCKFILES: readonly Lockfile[] = [
  { name: 'package-lock.json', manifest: /^package\.json$/, command: 'npm install' },
  { name: 'npm-shrinkwrap.json', manifest: /^package\.json$/, command: 'npm install' },
  { name: 'pnpm-lock.yaml', manifest: /^package\.json$/, command: 'pnpm install --no-frozen-lockfile' },
  { name: 'yarn.lock', manifest: /^package\.json$/, command: 'yarn install', isFlat: true },
  { name: 'bun.lock', manifest: /^package\.json$/, command: 'bun install' },
  { name: 'uv.lock', manifest: /^pyproject\.toml$/, command: 'uv lock' },
  { name: 'poetry.lock', manifest: /^pyproject\.toml$/, command: 'poetry lock' },
  { name: 'pdm.lock', manifest: /^pyproject\.toml$/, command: 'pdm lock' },
  { name: 'Pipfile.lock', manifest: /^Pipfile$/, command: 'pipenv lock' },
  { name: 'requirements.txt', manifest: /^requirements\.in$/, command: 'pip-compile', isFlat: true },
  { name: 'Cargo.lock', manifest: /^Cargo\.toml$/, command: 'cargo update --workspace' },
  { name: 'go.sum', manifest: /^go\.mod$/, command: 'go mod tidy', isFlat: true },
  { name: 'Gemfile.lock', manifest: /^Gemfile$|\.gemspec$/, command: 'bundle lock' },
  { name: 'gems.locked', manifest: /^gems\.rb$/, command: 'bundle lock' },
  { name: 'composer.lock', manifest: /^composer\.json$/, command: 'composer update --minimal-changes' },
  {
    name: 'gradle.lockfile',
    manifest: /^build\.gradle/,
    command: './gradlew dependencies --write-locks',
    isFlat: true,
  },
];

export interface StaleLock {
  file: string;
  manifest: string;
  /** A package that the manifest has gained. */
  name: string;
  command: string;
}

/** The commands that update the lockfiles among a project's paths. */
export function lockCommandsFor(paths: readonly string[]): string[] {
  const besideManifest = ({ name, manifest }: Lockfile) =>
    paths.some((path) => posix.basename(path) === name) && paths.some((path) => manifest.test(posix.basename(path)));
  return [...new Set(LOCKFILES.filter(besideManifest).map(({ command }) => command))];
}

/** Where a manifest's lockfiles could be: in its folder, or in that of a workspace above it. */
function placesFor(manifest: string): { file: string; lockfile: Lockfile }[] {
  const folders = posix.dirname(manifest).split('/');
  const above = [...folders.map((_, at) => folders.slice(0, folders.length - at).join('/')), '.'];
  const kinds = LOCKFILES.filter((lockfile) => lockfile.manifest.test(posix.basename(manifest)));
  return [...new Set(above)].flatMap((dir) =>
    kinds.map((lockfile) => ({ file: posix.join(dir, lockfile.name), lockfile })),
  );
}

/** A workspace's lockfile names each member, by its folder or its name. */
function answersTo(file: string, text: string, { change }: Compared<Manifest>): boolean {
  const member = posix.relative(posix.dirname(file), posix.dirname(change.path));
  const ownName = /^name\s*=\s*".+"/m.exec(change.after ?? '')?.[0].replace(/\s*=\s*/, ' = ');
  const byFolder = [`"${member}"`, `\n  ${member}:`, `workspace:${member}"`].some((entry) => text.includes(entry));
  return member === '' || byFolder || (ownName !== undefined && text.includes(ownName));
}

/** The lockfiles that lack a package which a manifest has gained. `read` gives the texts of those paths that exist now. */
export async function staleLocksOf(
  manifests: readonly Compared<Manifest>[],
  changed: readonly string[],
  read: (paths: string[]) => Promise<Map<string, string>>,
): Promise<StaleLock[]> {
  const stale: StaleLock[] = [];
  for (const compared of manifests) {
    const { change, ecosystem, before, after } = compared;
    const had = before.dependencies.map(({ name }) => name);
    // Only npm's lockfiles repeat the range that a manifest asks for.
    const fresh = gained(before, after).filter(
      ({ name, role, source, path }) => !role && !source && !path && (!had.includes(name) || ecosystem.id === 'npm'),
    );
    const places = fresh.length > 0 ? placesFor(change.path) : [];
    const texts = await read(places.map(({ file }) => file));
    for (const { file, lockfile } of places) {
      const text = texts.get(file);
      if (text === undefined || !answersTo(file, text, compared)) continue;
      const locked = new Set(
        text
          .split(/[^\w@./:-]+|(?<=\w)@|:(?=\d|\s)|node_modules\//)
          .map((word) => ecosystem.normalise(word.replace(/^\/|\/\d[\w.-]*$/g, ''))),
      );
      const isUntouched = !lockfile.isFlat && !changed.includes(file);
      const missing = fresh.find(({ name }) => isUntouched || !locked.has(ecosystem.normalise(name)));
      if (missing) stale.push({ file, manifest: change.path, name: missing.name, command: lockfile.command });
    }
  }
  return stale;
}
