import { parse as parseToml } from 'smol-toml';
import { canonical } from '../core/hash.ts';
import type { Dependency, Ecosystem, Locked, Manifest } from './ecosystem.ts';
import { list, strings, table, takeEntries, text } from './loose.ts';

const SECTIONS = ['dependencies', 'dev-dependencies', 'build-dependencies'];

function dependency([name, value]: [string, unknown]): Dependency {
  const { git, registry, path, workspace, package: real } = table(value);
  const source = text(git ?? registry) ?? (real !== undefined && real !== name ? `the crate ${real}` : undefined);
  return { name, spec: canonical(value), source, path: text(path), role: workspace || path ? 'workspace' : undefined };
}

function manifest(source: string): Manifest {
  const data = parseToml(source);
  const declared = takeEntries(
    data,
    ...SECTIONS.flatMap((section) => [section, `target.*.${section}`]),
    'workspace.dependencies',
  );
  const patched = takeEntries(data, 'patch.*', 'replace', 'source').map(([name, value]) => ({
    name,
    spec: '',
    source: `an override to ${canonical(value)}`,
  }));
  return { dependencies: [...declared.map(dependency), ...patched], rest: canonical(data) };
}

const lock = (source: string): Locked[] =>
  list(parseToml(source).package)
    .map(table)
    .map((entry) => ({
      name: `${entry.name}`,
      version: `${entry.version}`,
      needs: strings(entry.dependencies).map((need) => need.replace(/ .*/, '')),
      source: text(entry.source),
      own: entry.source === undefined,
    }));

export const cargo: Ecosystem = {
  id: 'cargo',
  normalise: (name) => name.toLowerCase().replaceAll('_', '-'),
  manifests: [{ path: /(^|\/)(Cargo\.toml|\.cargo\/config\.toml)$/, read: manifest }],
  locks: [{ path: /(^|\/)Cargo\.lock$/, read: lock }],
  registries: /^(registry|sparse)\+https:\/\/(github\.com\/rust-lang\/crates\.io-index|index\.crates\.io\/)$/,
};
