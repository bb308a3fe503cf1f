// What a worker has, and its agents and test runs must not.

import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Repository } from '../git/git.ts';
import type { Secrets } from '../jobs/sandbox-policy.ts';
import type { Env } from '../process/env.ts';
import { configHome } from '../process/env.ts';

const VARIABLES =
  /^(PAWL_DATABASE_URL|TEMPORAL_\w+|PG(PASSWORD|PASSFILE|SSL\w+)|GIT_(ASKPASS|SSH\w*|CONFIG_(COUNT|KEY_\d+|VALUE_\d+|PARAMETERS)|SSL_\w+|USERNAME|PASSWORD|TOKEN)|SSH_(AUTH_SOCK|ASKPASS)|(GH|GITHUB|GH_ENTERPRISE|GITLAB|CI_JOB)_TOKEN)$/;

const IN_HOME = [
  '.git-credentials',
  '.git-credential-cache',
  '.cache/git/credential',
  '.netrc',
  '.pgpass',
  '.postgresql',
];
const IN_CONFIG = ['git/credentials', 'gh', 'glab-cli', 'temporalio'];

/** Settings that hold a credential, or say where one is. */
const SETTING = /^(credential\.|http\..*(extraheader|cookiefile|sslkey)|core\.(sshcommand|askpass))|\/\/[^/\s]+@/i;

/** The web's own ports stay open, whatever else listens there: an agent's model is behind one. */
const WEB = [80, 443];

const pathsIn = (text: string): string[] => text.match(/(?<=^|[\s='"])\/[^\s'"&]+/g) ?? [];

export async function secretsOf({ git, commonDir }: Repository, env: Env, temporal: string): Promise<Secrets> {
  const listed = await git.list(['config', '--list', '--show-origin', '-z']);
  const settings = listed.flatMap((origin, at) =>
    at % 2 === 0 && SETTING.test(listed[at + 1] ?? '') ? { origin, setting: listed[at + 1] ?? '' } : [],
  );
  const values = Object.entries(env).flatMap(([name, value]) => (VARIABLES.test(name) && value) || []);
  // A setting may also name a program, such as ssh itself, which others need.
  const named = [...values, ...settings.map(({ setting }) => setting)]
    .flatMap(pathsIn)
    .filter(
      (path) => statSync(path, { throwIfNoEntry: false })?.isFile() && !/^\/(usr|s?bin|etc\/ssl\/certs)\//.test(path),
    );
  const database = URL.canParse(env.PAWL_DATABASE_URL ?? '') ? new URL(env.PAWL_DATABASE_URL ?? '').port || 5432 : [];
  return {
    variables: VARIABLES,
    paths: [
      join(commonDir, 'config'),
      ...settings.flatMap(({ origin }) =>
        origin.startsWith('file:') ? resolve(git.cwd, origin.slice('file:'.length)) : [],
      ),
      ...IN_HOME.map((name) => join(env.HOME ?? '', name)),
      ...IN_CONFIG.map((name) => join(configHome(env), name)),
      ...named,
    ],
    ports: [/:(\d+)$/.exec(temporal)?.[1] ?? 7233, database]
      .flat()
      .map(Number)
      .filter((port) => !WEB.includes(port)),
  };
}
