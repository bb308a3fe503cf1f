import { XMLParser } from 'fast-xml-parser';
import { parse as parseToml } from 'smol-toml';
import { canonical } from '../core/hash.ts';
import type { Dependency, Ecosystem, Manifest } from './ecosystem.ts';
import { list, redirect, squeeze, table, take, takeEntries, text } from './loose.ts';

const ARTIFACTS = [
  'dependencies.dependency',
  'dependencyManagement.dependencies.dependency',
  'build.plugins.plugin.dependencies.dependency',
  'build.extensions.extension',
];

function artifact(value: unknown): Dependency {
  const { groupId = 'org.apache.maven.plugins', artifactId, version, systemPath } = table(value);
  const role = version === '${project.version}' ? 'workspace' : undefined;
  return { name: `${groupId}:${artifactId}`, spec: text(version) ?? '', source: text(systemPath), role };
}

function pom(source: string): Manifest {
  const project = table(new XMLParser({ parseTagValue: false }).parse(source, true).project);
  const dependencies = [project, ...list(table(project.profiles).profile).map(table)].flatMap((scope) => {
    const plugins = list(table(table(scope.build).plugins).plugin).map(table);
    const taken = (from: typeof scope, ...paths: string[]) => paths.flatMap((path) => take(from, path)).flatMap(list);
    return [
      ...[
        ...plugins.flatMap((plugin) => taken(plugin, 'dependencies.dependency')),
        ...plugins,
        ...taken(scope, ...ARTIFACTS),
      ].map(artifact),
      ...taken(scope, 'repositories.repository', 'pluginRepositories.pluginRepository').map((one) =>
        redirect(table(one).url),
      ),
    ];
  });
  return { dependencies, rest: canonical(project) };
}

/** A Gradle build is a program. What can be read is the coordinates, plugin ids and repositories written out in it. */
function gradle(source: string): Manifest {
  const dependencies: Dependency[] = [];
  const lines = source
    .replace(/\/\*[\s\S]*?\*\//g, '')
    .split('\n')
    .filter((line) => !/^\s*\/\//.test(line));
  const rest = lines.filter((line) => {
    const coordinates = [
      ...line.matchAll(/["']([\w.-]+):([\w.-]+)(?::([^"']+))?["']/g),
      ...line.matchAll(/group\s*[:=]\s*["']([\w.-]+)["'],\s*name\s*[:=]\s*["']([\w.-]+)["'](.*)/g),
    ];
    const found: Dependency[] = [
      ...coordinates.map(([, group, name, spec = '']) => ({
        name: `${group}:${name}`,
        spec,
        source: /force|substitute|useTarget/.test(line) ? 'an override' : undefined,
      })),
      ...[...line.matchAll(/\bid\s*\(?["']([\w-]+\.[\w.-]+)["']/g)].map(([, name = '']) => ({ name, spec: '' })),
      ...[...line.matchAll(/\b(?:maven\s*[({]\s*)(?:url\s*=?\s*)?(?:uri\()?["']([^"']+)/g)].map(([, url]) =>
        redirect(url),
      ),
    ];
    dependencies.push(...found);
    return found.length === 0;
  });
  return { dependencies, rest: squeeze(rest.join('')).replace('dependencies{}', '') };
}

function catalogue(source: string): Manifest {
  const data = parseToml(source);
  take(data, 'versions');
  const dependencies = takeEntries(data, 'libraries', 'plugins').map(([, value]) => {
    const { module, group, name, id } = table(value);
    return {
      name: text(module ?? id) ?? text(value)?.split(':', 2).join(':') ?? `${group}:${name}`,
      spec: canonical(value),
    };
  });
  return { dependencies, rest: canonical(data) };
}

export const jvm: Ecosystem = {
  id: 'jvm',
  normalise: (name) => name.split(':', 2).join(':'),
  manifests: [
    { path: /(^|\/)pom\.xml$/, read: pom },
    { path: /(^|\/)(build|settings)\.gradle(\.kts)?$/, read: gradle },
    { path: /\.versions\.toml$/, read: catalogue },
  ],
  locks: [
    {
      path: /(^|\/)gradle\.lockfile$/,
      read: (source) =>
        [...source.matchAll(/^([\w.-]+:[\w.-]+):([^=]+)=/gm)].map(([, name = '', version = '']) => ({ name, version })),
    },
  ],
};
