import { existsSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { parseEnv } from 'node:util';
import { secretNames, secretValues } from '../core/secrets.ts';
import { decode } from '../core/text.ts';
import type { Repository } from '../git/git.ts';
import { stringsIn } from '../git/trees.ts';
import type { Env } from '../process/env.ts';
import { namesIn, quietly } from '../process/files.ts';

const ENV_FILE = /^\.env(\..+)?$/;
/** These are committed, and show what to put in the real one. */
const ENV_TEMPLATE = /\.(example|sample|template|dist)$/;

/** The secrets that a command could print: those of the environment, and of the `.env` files at the top of the checkout. */
export async function knownSecrets({ root, git }: Repository, env: Env): Promise<string[]> {
  const files = namesIn(root)
    .filter((name) => ENV_FILE.test(name) && !ENV_TEMPLATE.test(name))
    .map((name) => join(root, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  const settings = files.map((path) => parseEnv(quietly(() => decode(readFileSync(path)))) as Env);
  const values = secretValues(env, ...settings).filter((value) => !(isAbsolute(value) && existsSync(value)));
  // A password such as "postgres" is also a word of the project's own, in its paths and the names of its tests. So is the
  // dummy key of a committed `.env.test`.
  const ofEnvironment = secretValues(env);
  const doubtful = values.filter((value) => /^[a-z]+$/i.test(value) || !ofEnvironment.includes(value));
  const ownWords = await stringsIn(git, 'HEAD', doubtful);
  return values.filter((value) => !ownWords.has(value));
}

/** Without these a command has no network at all, so they stay even with a password in them. */
const PROXY = /(^|_)proxy$/i;

/** The secret variables that the config's `secret_variables` doesn't list. With no such key, commands get them all. */
export const withheldVariables = (env: Env, listed: readonly string[] | undefined): string[] =>
  listed ? secretNames(env).filter((name) => !listed.includes(name) && !PROXY.test(name)) : [];
