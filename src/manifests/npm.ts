import { posix } from 'node:path';
import { parse as parseYaml } from 'yaml';
import { canonical } from '../core/hash.ts';
import { shellQuote } from '../core/text.ts';
import type { Dependency, Ecosystem, Locked, Manifest } from './ecosystem.ts';
import { hostOf, isTable, redirect, type Table, table, takeEntries, text } from './loose.ts';

const SECTIONS = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'];

function dependency([name, value]: [string, unknown]): Dependency {
  const spec = String(value);
  if (spec.startsWith('workspace:') && !/^workspace:@?[a-z][^@]*@/i.test(spec))
    return { name, spec, role: 'workspace' };
  const path = /^(?:file:|link:|portal:|(?=\.\.?\/|\/))(.*)/.exec(spec)?.[1];
  if (path !== undefined) return { name, spec, path };
  const plain = !/[:/]|\.t(ar\.)?gz$/.test(spec) || spec.startsWith('catalog:');
  return plain ? { name, spec } : { name, spec, source: spec };
}

const overrides = ([name, value]: [string, unknown]): Dependency[] =>
  isTable(value)
    ? Object.entries(value).flatMap(([inner, spec]) => overrides([inner === '.' ? name : inner, spec]))
    : [{ name, spec: String(value), source: `an override to ${value}` }];

function manifest(data: Table, sections: string[], overriding: string[]): Manifest {
  const declared = takeEntries(data, ...sections).map(dependency);
  return { dependencies: [...declared, ...takeEntries(data, ...overriding).flatMap(overrides)], rest: canonical(data) };
}

const needsOf = (entry: Table): string[] =>
  [...SECTIONS, 'requires'].flatMap((section) => Object.keys(table(entry[section])));

/** A registry serves a package from a path that holds its name. Anything else is some other code under that name. */
function sourceOf(name: string, url: string | undefined): string | undefined {
  if (url === undefined) return undefined;
  return /^https?:/.test(url) && url.replace(/%2f/gi, '/').includes(`/${name}/-/`) ? hostOf(url) : url;
}

function packageLock(source: string): Locked[] {
  const data = table(JSON.parse(source));
  const nested = (parent: Table): [string, unknown][] =>
    Object.entries(table(parent.dependencies)).flatMap(([name, entry]) => [
      [`node_modules/${name}`, entry],
      ...nested(table(entry)),
    ]);
  return (data.packages ? Object.entries(table(data.packages)) : nested(data)).map(([path, value]) => {
    const entry = table(value);
    const name = path.split('node_modules/').at(-1) ?? '';
    const own = !path.includes('node_modules/') || entry.link === true;
    return {
      name,
      version: `${entry.version}`,
      needs: needsOf(entry),
      own,
      source: sourceOf(text(entry.name) ?? name, text(entry.resolved)),
    };
  });
}

/** A package's key as today's lockfiles have it. Before version 9 it began with a slash, and before 6 it was `/name/1.0.0_peers`. */
const modernKey = (key: string): string =>
  key.replace(/^\/((?:@[^/]+\/)?[^/@]+)\/(\d[^_]*).*/, '$1@$2').replace(/^\//, '');

async function pnpmLock(source: string): Promise<Locked[]> {
  const { parsePnpmKey: parseKey } = await import('./lock-parsers.ts');
  // A lockfile may begin with a document about pnpm itself.
  const data = table(parseYaml(source.split(/^---$/m).at(-1) ?? ''));
  return [...Object.entries(table(data.packages)), ...Object.entries(table(data.snapshots))].map(([key, value]) => {
    const entry = table(value);
    const { name = key, version, nonSemverVersion } = parseKey(modernKey(key));
    const { tarball, repo } = table(entry.resolution);
    const aliased = Object.values(table(entry.dependencies)).flatMap(
      (target) => parseKey(modernKey(`${target}`)).name ?? [],
    );
    return {
      name,
      version: version ?? nonSemverVersion ?? '',
      needs: [...needsOf(entry), ...aliased],
      source: sourceOf(name, text(tarball) ?? text(repo)),
    };
  });
}

/** Yarn's own parser reads both of its formats. Each key is a list of `name@range`. */
async function yarnLock(source: string): Promise<Locked[]> {
  const { parseSyml } = await import('./lock-parsers.ts');
  // The parser knows the first format by its header comment, which a lockfile may have lost.
  const entries = parseSyml(/^__metadata:/m.test(source) ? source : `# yarn lockfile v1\n${source}`);
  return Object.entries(entries).flatMap(([key, value]) => {
    const [, name, range = ''] = /^(@?[^@]+)@(.*)/.exec(key) ?? [];
    if (name === undefined) return [];
    const entry = table(value);
    const real = /^npm:(@?[^@]+)@/.exec(range)?.[1] ?? name;
    return {
      name,
      version: text(entry.version) ?? '',
      needs: needsOf(entry),
      own: range.includes('workspace:'),
      source: sourceOf(real, text(entry.resolved)),
    };
  });
}

function registrySettings(source: string): Manifest {
  const lines = source.split('\n').map((line) => line.trim());
  const redirects = (line: string) => /^(@\S+:)?registry\s*=/.test(line) && !/\/\/registry\.npmjs\.org\/?$/.test(line);
  return { dependencies: lines.filter(redirects).map(redirect), rest: source };
}

export const npm: Ecosystem = {
  id: 'npm',
  normalise: (name) => name.toLowerCase(),
  manifests: [
    {
      path: /(^|\/)package\.json$/,
      read: (source) => manifest(table(JSON.parse(source)), SECTIONS, ['overrides', 'resolutions', 'pnpm.overrides']),
    },
    {
      path: /(^|\/)pnpm-workspace\.yaml$/,
      read: (source) => manifest(table(parseYaml(source)), ['catalog', 'catalogs.*'], ['overrides']),
    },
    { path: /(^|\/)\.npmrc$/, read: registrySettings },
  ],
  locks: [
    { path: /(^|\/)(package-lock|npm-shrinkwrap)\.json$/, read: packageLock },
    { path: /(^|\/)pnpm-lock\.yaml$/, read: pnpmLock },
    { path: /(^|\/)yarn\.lock$/, read: yarnLock },
  ],
  registries: /^registry\.(npmjs\.org|yarnpkg\.com)$/,

  install(_gained, path, has) {
    if (has('pnpm-lock.yaml')) return 'pnpm install --no-frozen-lockfile --prefer-offline';
    if (has('yarn.lock')) return 'YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install';
    return `cd ${shellQuote(posix.dirname(path))} && npm install --no-save --no-audit --no-fund --prefer-offline --fetch-retries=0`;
  },
};
