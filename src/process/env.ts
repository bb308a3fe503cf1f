import { accessSync, constants, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';

export type Env = Readonly<Record<string, string | undefined>>;

export const without = (env: Env, names: RegExp): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !names.test(name)));

export const joinPaths = (...entries: (string | undefined)[]): string => entries.filter(Boolean).join(delimiter);

export function which(program: string, env: Env): string | undefined {
  const candidates = program.includes('/')
    ? [program]
    : (env.PATH ?? '').split(delimiter).map((dir) => join(dir, program));
  return candidates.find((path) => {
    try {
      accessSync(path, constants.X_OK);
      return statSync(path).isFile();
    } catch {
      return false;
    }
  });
}

export const throughShell = (command: string): string[] => ['/bin/sh', '-c', command];

export function cacheHome({ XDG_CACHE_HOME, HOME }: Env): string {
  if (XDG_CACHE_HOME && isAbsolute(XDG_CACHE_HOME)) return join(XDG_CACHE_HOME, 'pawl');
  return HOME ? join(HOME, '.cache/pawl') : join(tmpdir(), `pawl-${process.getuid?.()}`);
}

export const configHome = ({ XDG_CONFIG_HOME, HOME }: Env): string => XDG_CONFIG_HOME || join(HOME ?? '', '.config');
