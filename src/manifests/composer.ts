import { canonical } from '../core/hash.ts';
import type { Ecosystem, Locked, Manifest } from './ecosystem.ts';
import { list, redirect, table, take, takeEntries } from './loose.ts';

/** `php` and `ext-json` are the platform. A package's name has a vendor. */
const isPackage = (name: string): boolean => name.includes('/');

function manifest(source: string): Manifest {
  const data = table(JSON.parse(source));
  const required = takeEntries(data, 'require', 'require-dev').filter(([name]) => isPackage(name));
  const repositories = take(data, 'repositories').flatMap((value) =>
    Array.isArray(value) ? value : Object.values(table(value)),
  );
  const dependencies = [
    ...required.map(([name, spec]) => ({
      name,
      spec: `${spec}`,
      source: / as /.test(`${spec}`) ? `the alias ${spec}` : undefined,
    })),
    ...repositories.map((repository) => redirect(table(repository).url ?? repository)),
  ];
  return { dependencies, rest: canonical(data) };
}

function lock(source: string): Locked[] {
  const data = table(JSON.parse(source));
  return [...list(data.packages), ...list(data['packages-dev'])]
    .map(table)
    .map((entry) => ({ name: `${entry.name}`, version: `${entry.version}`, needs: Object.keys(table(entry.require)) }));
}

export const composer: Ecosystem = {
  id: 'composer',
  normalise: (name) => name.toLowerCase(),
  manifests: [{ path: /(^|\/)composer\.json$/, read: manifest }],
  locks: [{ path: /(^|\/)composer\.lock$/, read: lock }],
};
