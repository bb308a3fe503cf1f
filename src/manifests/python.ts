import { parse as parseToml } from 'smol-toml';
import { canonical } from '../core/hash.ts';
import { shellQuote } from '../core/text.ts';
import type { Dependency, Ecosystem, Locked, Manifest } from './ecosystem.ts';
import { hostOf, list, redirect, squeeze, strings, table, take, takeEntries, text } from './loose.ts';
import { readSetupPy } from './setup-py.ts';

const REQUIREMENTS = /(^|\/)([^/]*(requirements|constraints)[^/]*|requirements\/.+)\.(txt|in)$/;

/** One requirement in the form of PEP 508, or as pip takes it. */
function requirement(written: string): Dependency {
  const spec = written
    .replace(/^(-e|--editable)[\s=]+/, '')
    .replace(/\s+--hash\S+/g, '')
    .trim();
  const [, name, url] = /^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:@\s*(\S+)|[<>=!~;(]|$)/.exec(spec) ?? [];
  if (name !== undefined && !/\.(whl|zip|tar\.gz)$/.test(name)) return { name, spec, source: url };
  if (/^\.(\[.*\])?$/.test(spec)) return { name: spec, spec, role: 'workspace' };
  if (/^[./]/.test(spec)) return { name: spec.replace(/.*\//, ''), spec, path: spec };
  return { name: /#egg=([\w.-]+)/.exec(spec)?.[1] ?? spec, spec, source: spec };
}

function requirementsFile(source: string): Manifest {
  const lines = source
    .replace(/\\\n/g, ' ')
    .split('\n')
    .map((line) => line.replace(/(^|\s)#.*/, '').trim());
  const dependencies = lines.filter(Boolean).flatMap((line) => {
    const included = /^(?:-[rc]|--requirement|--constraint)[\s=]*(.+)/.exec(line)?.[1];
    if (included) return REQUIREMENTS.test(included) || /^[\w-]+\.(txt|in)$/.test(included) ? [] : redirect(line);
    if (/^(-[if]\b|--(extra-)?index-url|--find-links)/.test(line)) return redirect(line);
    return /^--(?!editable)/.test(line) ? [] : requirement(line);
  });
  return { dependencies, rest: '' };
}

/** A dependency as Poetry, Pipenv and uv write it: a version, or a table that may name a source. */
function tabled([name, value]: [string, unknown]): Dependency[] {
  if (name === 'python') return [];
  return list(value).map((choice) => {
    const { version, git, url, file, path, source, index, workspace } = table(choice);
    const wanted = text(choice) ?? text(version) ?? '';
    const spec =
      name + (/^[<>=!]|^~=/.test(wanted) ? wanted : /\d/.test(wanted) ? `>=${wanted.replace(/^[\^~]/, '')}` : '');
    return {
      name,
      spec,
      source: text(git ?? url ?? file ?? source ?? index),
      path: text(path),
      role: workspace ? 'workspace' : undefined,
    };
  });
}

function pyproject(source: string): Manifest {
  const data = parseToml(source);
  const listed = (...paths: string[]) =>
    paths
      .flatMap((path) => take(data, path))
      .flatMap(strings)
      .map(requirement);
  const own = text(table(data.project).name);
  const dependencies = [
    ...listed(
      'project.dependencies',
      'project.optional-dependencies.*',
      'dependency-groups.*',
      'build-system.requires',
    ),
    ...listed('tool.uv.dev-dependencies', 'tool.pdm.dev-dependencies.*', 'tool.hatch.envs.*.dependencies'),
    ...listed('tool.uv.override-dependencies').map((one) => ({ ...one, source: `an override to ${one.spec}` })),
    ...takeEntries(
      data,
      'tool.poetry.dependencies',
      'tool.poetry.dev-dependencies',
      'tool.poetry.group.*.dependencies',
      'tool.uv.sources',
    ).flatMap(tabled),
    ...['tool.poetry.source', 'tool.pdm.source', 'tool.uv.index', 'tool.uv.index-url', 'tool.uv.extra-index-url']
      .flatMap((path) => take(data, path).flatMap(list))
      .map(redirect),
  ];
  return { dependencies: dependencies.filter(({ name }) => name !== own), rest: canonical(data) };
}

function pipfile(source: string): Manifest {
  const data = parseToml(source);
  const registries = take(data, 'source')
    .flatMap(list)
    .filter((one) => !`${table(one).url}`.includes('//pypi.org/'));
  const dependencies = [...takeEntries(data, 'packages', 'dev-packages').flatMap(tabled), ...registries.map(redirect)];
  return { dependencies, rest: canonical(data) };
}

function setupCfg(source: string): Manifest {
  const dependencies: Dependency[] = [];
  const collect = (_whole: string, value: string) => {
    const lines = value.split('\n').map((line) => line.replace(/#.*/, '').trim());
    dependencies.push(...lines.filter((line) => line && !line.startsWith('file:')).map(requirement));
    return '';
  };
  const rest = source
    .replace(/^(?:install_requires|tests_require|setup_requires)\s*[=:](.*(?:\n+[ \t]+.*)*)/gm, collect)
    .replace(/^\[options\.extras_require\]((?:\n(?!\[).*)*)/m, (whole, body: string) =>
      collect(whole, body.replace(/^\S+\s*=/gm, '')),
    );
  return { dependencies, rest: squeeze(rest).replace('[options]', '') };
}

async function setupPy(source: string): Promise<Manifest> {
  const { requirements, rest } = await readSetupPy(source);
  return { dependencies: requirements.map(requirement), rest };
}

function tomlLock(source: string): Locked[] {
  return list(parseToml(source).package).map((value) => {
    const entry = table(value);
    const from = table(entry.source);
    const groups = ['optional-dependencies', 'dev-dependencies', 'extras'].flatMap((key) =>
      Object.values(table(entry[key])).flat(),
    );
    const direct = Array.isArray(entry.dependencies) ? entry.dependencies : Object.keys(table(entry.dependencies));
    const registry = text(from.registry);
    return {
      name: `${entry.name}`,
      version: `${entry.version}`,
      needs: [...direct, ...groups].map((need) => text(table(need).name) ?? requirement(`${need}`).name),
      source: registry ? hostOf(registry) : text(from.git ?? from.url),
      own: 'editable' in from || 'virtual' in from,
    };
  });
}

const pipfileLock = (source: string): Locked[] =>
  takeEntries(table(JSON.parse(source)), 'default', 'develop').map(([name, entry]) => {
    const { version, git, file } = table(entry);
    return { name, version: `${version}`, source: text(git ?? file) };
  });

export const python: Ecosystem = {
  id: 'python',
  // PEP 503
  normalise: (name) => name.toLowerCase().replace(/[-_.]+/g, '-'),
  manifests: [
    { path: REQUIREMENTS, read: requirementsFile },
    { path: /(^|\/)pyproject\.toml$/, read: pyproject },
    { path: /(^|\/)Pipfile$/, read: pipfile },
    { path: /(^|\/)setup\.cfg$/, read: setupCfg },
    { path: /(^|\/)setup\.py$/, read: setupPy },
  ],
  locks: [
    { path: /(^|\/)(uv|poetry|pdm)\.lock$/, read: tomlLock },
    { path: /(^|\/)Pipfile\.lock$/, read: pipfileLock },
  ],
  registries: /^pypi\.org$/,

  install(gained) {
    const specs = gained.map(({ spec }) => shellQuote(spec)).join(' ');
    return `[ -n "$VIRTUAL_ENV" ] && { python -m pip install --quiet --retries 0 -- ${specs} || uv pip install -- ${specs}; }`;
  },
};
