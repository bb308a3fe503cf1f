// The hosts that `init` lists under `network`: the agents' APIs and the project's registries.

import { basename, join } from 'node:path';
import { hostsIn, linesIn } from '../hosts/program.ts';
import type { Project } from './project.ts';

/** For each ecosystem: the files that show it, its public registry, and the settings that may name another. */
const REGISTRIES = [
  {
    files: /^package\.json$/,
    hosts: ['registry.npmjs.org'],
    variables: /^npm_config_.*registry$/i,
    settings: ['.npmrc', '.yarnrc.yml'],
  },
  { files: /^yarn\.lock$/, hosts: ['registry.yarnpkg.com'] },
  {
    files: /^(pyproject\.toml|setup\.py|requirements.*\.txt|Pipfile)$/,
    hosts: ['pypi.org', 'files.pythonhosted.org'],
    variables: /^(PIP|UV)_.*INDEX/,
    settings: ['.config/pip/pip.conf', '.pip/pip.conf'],
  },
  {
    files: /^go\.mod$/,
    hosts: ['proxy.golang.org', 'sum.golang.org', 'storage.googleapis.com'],
    variables: /^GOPROXY$/,
    settings: ['.config/go/env'],
  },
  { files: /^Cargo\.toml$/, hosts: ['index.crates.io', 'static.crates.io'], settings: ['.cargo/config.toml'] },
  { files: /^pom\.xml$/, hosts: ['repo.maven.apache.org', 'repo1.maven.org'], settings: ['.m2/settings.xml'] },
  {
    files: /^build\.gradle(\.kts)?$/,
    hosts: ['repo.maven.apache.org', 'plugins.gradle.org', 'plugins-artifacts.gradle.org', 'services.gradle.org'],
  },
  { files: /^Gemfile$/, hosts: ['rubygems.org', 'index.rubygems.org'] },
  { files: /^composer\.json$/, hosts: ['repo.packagist.org'] },
];

/** A line of settings that says where packages come from, and is no comment. */
const REGISTRY_SETTING = /^(?![ \t]*[#;]).*(registry|index|<url>|GOPROXY).*/gim;

export function registriesOf({ root, env }: Pick<Project, 'root' | 'env'>, paths: readonly string[]): string[] {
  const names = [...new Set(paths.map((path) => basename(path)))];
  return REGISTRIES.filter(({ files }) => names.some((name) => files.test(name))).flatMap(
    ({ hosts, variables, settings = [] }) => {
      const values = Object.entries(env).flatMap(([name, value]) => (variables?.test(name) && value) || []);
      const lines = settings.flatMap((file) =>
        [root, env.HOME ?? root].map((dir) => linesIn(join(dir, file), REGISTRY_SETTING)),
      );
      return [...hosts, ...hostsIn([...values, ...lines].join(' ').replaceAll('<', ' '))];
    },
  );
}
