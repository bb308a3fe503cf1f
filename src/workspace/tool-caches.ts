// Gives build tools caches that they can write in a sandbox. Each begins from the user's own, so that it is warm.

import { execFileSync } from 'node:child_process';
import { constants, existsSync, lstatSync, mkdirSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { glob } from 'tinyglobby';
import * as z from 'zod';
import { parseJson } from '../core/text.ts';
import type { Git } from '../git/git.ts';
import { trackedFilesNamed } from '../git/working-tree.ts';
import { type Env, which } from '../process/env.ts';
import { emptyDir } from '../process/files.ts';
import { fromHome } from './credential-stores.ts';

const MOST_SEEDED_BYTES = 400 << 20;

/** Makes `to` a copy of the newest files in `from`, unless it exists. A tool makes or fetches again what is left out. */
async function seed(from: string, to: string, patterns = ['**']): Promise<string> {
  if (existsSync(to)) return to;
  const draft = emptyDir(`${to}.seeding`);
  const paths = existsSync(from) ? await glob(patterns, { cwd: from, dot: true, ignore: ['**/.git'] }) : [];
  const files = paths.flatMap((path) => {
    const stat = statSync(join(from, path), { throwIfNoEntry: false });
    return stat ? { path, size: stat.size, usedAt: stat.mtimeMs } : [];
  });
  let room = MOST_SEEDED_BYTES;
  for (const { path, size } of files.sort((a, b) => b.usedAt - a.usedAt)) {
    room -= size;
    if (room < 0) break;
    mkdirSync(dirname(join(draft, path)), { recursive: true });
    // The user's own tool may be trimming its cache meanwhile.
    await copyFile(join(from, path), join(draft, path), constants.COPYFILE_FICLONE).catch(() => {});
  }
  renameSync(draft, to);
  return to;
}

/** Lets a tool that was given another home find the user's settings there. */
function linkSettings(from: string, to: string, names: readonly string[]): void {
  mkdirSync(to, { recursive: true });
  for (const name of names.filter(
    (one) => existsSync(join(from, one)) && !lstatSync(join(to, one), { throwIfNoEntry: false }),
  ))
    symlinkSync(join(from, name), join(to, name));
}

const goSettings = z.object({ GOCACHE: z.string(), GOMODCACHE: z.string(), GOPROXY: z.string() });
let usersGo: z.infer<typeof goSettings> | undefined;

/** `dir` is the folder for all caches. `env` is the user's own environment, and `given` the command's. */
interface Setting {
  dir: string;
  env: Env;
  given: Env;
  homeIsWritable: boolean;
}

async function go({ dir, env, homeIsWritable }: Setting): Promise<Env> {
  const program = which('go', env);
  if (!program) return {};
  const ask = () =>
    execFileSync(program, ['env', '-json', ...Object.keys(goSettings.shape)], { env, cwd: '/', encoding: 'utf8' });
  usersGo ??= goSettings.parse(parseJson(ask()));
  await seed(usersGo.GOCACHE, join(dir, 'go'), ['*/*-[ad]']);
  if (homeIsWritable) return {};
  // The user's downloads are laid out as a module proxy is.
  const GOPROXY = `${pathToFileURL(join(usersGo.GOMODCACHE, 'cache/download'))},${usersGo.GOPROXY}`;
  return { GOPATH: join(dir, 'go-path'), GOMODCACHE: join(dir, 'go-path/pkg/mod'), GOPROXY };
}

async function cargo({ dir, env, homeIsWritable }: Setting): Promise<Env> {
  if (homeIsWritable) return {};
  const users = env.CARGO_HOME ?? fromHome(env, '.cargo');
  const CARGO_HOME = await seed(users, join(dir, 'cargo-home'), ['registry/{cache,index}/**']);
  linkSettings(users, CARGO_HOME, ['config.toml', 'config', 'credentials.toml', 'bin']);
  return { CARGO_HOME };
}

async function maven({ dir, env, given, homeIsWritable }: Setting): Promise<Env> {
  if (homeIsWritable) return {};
  const repository = await seed(fromHome(env, '.m2/repository'), join(dir, 'maven'));
  return {
    MAVEN_OPTS: `${given.MAVEN_OPTS ?? ''} -Dmaven.repo.local=${repository}`,
    MAVEN_USER_HOME: join(dir, 'maven-wrapper'),
  };
}

async function gradle({ dir, env, homeIsWritable }: Setting): Promise<Env> {
  if (homeIsWritable) return {};
  const [users, GRADLE_USER_HOME] = [env.GRADLE_USER_HOME ?? fromHome(env, '.gradle'), join(dir, 'gradle')];
  linkSettings(users, GRADLE_USER_HOME, ['gradle.properties', 'init.gradle', 'init.gradle.kts', 'init.d']);
  const shared = existsSync(join(users, 'caches/modules-2')) ? join(users, 'caches') : undefined;
  return { GRADLE_USER_HOME, GRADLE_RO_DEP_CACHE: shared };
}

async function pnpm({ dir, homeIsWritable }: Setting): Promise<Env> {
  if (homeIsWritable) return {};
  const settings = {
    store_dir: join(dir, 'pnpm/store'),
    cache_dir: join(dir, 'pnpm/cache'),
    state_dir: join(dir, 'pnpm/state'),
    confirm_modules_purge: 'false',
  };
  // pnpm reads the first prefix up to version 10, and the second since.
  return Object.fromEntries(
    Object.entries(settings).flatMap(([name, value]) => [
      [`npm_config_${name}`, value],
      [`pnpm_config_${name}`, value],
    ]),
  );
}

/** Each tool, by the name of the file that shows a project to use it. */
const TOOLS: Record<string, (setting: Setting) => Promise<Env>> = {
  'go.mod': go,
  'Cargo.toml': cargo,
  'pom.xml': maven,
  'build.gradle': gradle,
  'build.gradle.kts': gradle,
  'pnpm-lock.yaml': pnpm,
};

/** The names of the project's files that stand for a tool which is slow to start cold. */
export async function buildFilesOf(git: Git): Promise<string[]> {
  const paths = await trackedFilesNamed(git, Object.keys(TOOLS));
  return [...new Set(paths.map((path) => basename(path)))];
}

/** The variables that lead tools to their caches. What Go builds is worth keeping even where the home folder takes writes. */
export async function toolCaches(buildFiles: readonly string[], setting: Setting): Promise<Env> {
  const { dir, homeIsWritable } = setting;
  const small = { npm_config_cache: join(dir, 'npm'), PIP_CACHE_DIR: join(dir, 'pip'), UV_CACHE_DIR: join(dir, 'uv') };
  const variables = { GOCACHE: join(dir, 'go'), ...(homeIsWritable ? {} : small) };
  for (const name of buildFiles) Object.assign(variables, await TOOLS[name]?.(setting));
  return variables;
}
