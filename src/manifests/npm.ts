import { posix } from 'node:path';
import { parse as parseYaml } from 'yaml';
import { canonical } from '../core/hash.ts';
import { shellQuote } from '../process/env.ts';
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

function pnpmLock(source: string): Locked[] {
  const data = table(parseYaml(source.split(/^---$/m).at(-1) ?? ''));
  const split = (key: string) => /^\/?(@?[^@(]+?)[@/](\d[^(_]*|[^/(]*:[^(]*)/.exec(key) ?? [key, key, ''];
  return [...Object.entries(table(data.packages)), ...Object.entries(table(data.snapshots))].map(([key, value]) => {
    const [, name = '', version = ''] = split(key);
    const entry = table(value);
    const { tarball, repo } = table(entry.resolution);
    const aliased = Object.values(table(entry.dependencies)).map((target) => split(String(target))[1] ?? '');
    return {
      name,
      version,
      needs: [...needsOf(entry), ...aliased],
      source: sourceOf(name, text(tarball) ?? text(repo)),
    };
  });
}

/** Both Yarn formats are a block for each package, with its dependencies indented twice. */
function yarnLock(source: string): Locked[] {
  return source.split(/\n(?=\S)/).flatMap((block) => {
    const [, name, range = ''] = /^"?(@?[^@\s"#]+)@(.*)/.exec(block) ?? [];
    if (name === undefined) return [];
    const field = (key: string) => new RegExp(`^  ${key}:? "?([^"\\n]+)`, 'm').exec(block)?.[1];
    const needs = [...block.matchAll(/^ {4}"?(@?[^\s":]+)/gm)].map(([, need = '']) => need);
    const real = /^npm:(@?[^@]+)@/.exec(range)?.[1] ?? name;
    return {
      name,
      version: field('version') ?? '',
      needs,
      own: range.includes('workspace:'),
      source: sourceOf(real, field('resolved')),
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
