// What a worker has, and its agents and test runs must not.

import { join } from 'node:path';
import type { Repository } from '../git/git.ts';
import { filesNamedIn, isAboutCredentials, settingsOf } from '../git/settings.ts';
import type { Secrets } from '../jobs/sandbox-policy.ts';
import { anyOf } from '../patterns/regexp.ts';
import { configHome, type Env } from '../process/env.ts';

const VARIABLES = anyOf([
  // The ledger and Temporal
  /^(PAWL_DATABASE_URL|PG(PASSWORD|PASSFILE|SSL\w+)|TEMPORAL_\w+)$/,
  // The remote
  /^GIT_(ASKPASS|SSH\w*|CONFIG_(COUNT|KEY_\d+|VALUE_\d+|PARAMETERS)|SSL_\w+|USERNAME|PASSWORD|TOKEN)$/,
  /^(SSH_(AUTH_SOCK|ASKPASS)|(GH|GITHUB|GH_ENTERPRISE|GITLAB|CI_JOB)_TOKEN)$/,
]);

const IN_HOME = [
  '.git-credentials',
  '.git-credential-cache',
  '.cache/git/credential',
  '.netrc',
  '.pgpass',
  '.postgresql',
];
const IN_CONFIG = ['git/credentials', 'gh', 'glab-cli', 'temporalio'];

/** The web's own ports stay open, whatever else listens there: an agent's model is behind one. */
const WEB = [80, 443];

export async function secretsOf({ git, commonDir }: Repository, env: Env, temporal: string): Promise<Secrets> {
  const settings = (await settingsOf(git)).filter(isAboutCredentials);
  const values = Object.entries(env).flatMap(([name, value]) => (VARIABLES.test(name) && value) || []);
  const named = [...values, ...settings.map(({ value = '' }) => value)].flatMap((text) => filesNamedIn(text, env));
  const database = URL.canParse(env.PAWL_DATABASE_URL ?? '') ? new URL(env.PAWL_DATABASE_URL ?? '').port || 5432 : [];
  return {
    variables: VARIABLES,
    paths: [
      join(commonDir, 'config'),
      ...settings.flatMap(({ file }) => file ?? []),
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
