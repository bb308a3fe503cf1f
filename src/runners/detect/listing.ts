// A project's files, and what its package.json and its Makefile offer.

import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { decode, parseJson, shellQuote } from '../../core/text.ts';

/** A project's files by path from its root, wherever they are kept. */
export interface Listing {
  paths: readonly string[];
  read(path: string): string | undefined;
}

export const listingOnDisk = (root: string, paths: readonly string[]): Listing => ({
  paths,
  read: (path) =>
    existsSync(join(root, path)) && statSync(join(root, path)).isFile()
      ? decode(readFileSync(join(root, path)))
      : undefined,
});

const NODE_LOCKS = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };

/** The files of one folder. A workspace's lockfile counts as that of each of its packages. */
export function filesUnder({ paths, read }: Listing, folder: string): Listing {
  if (folder === '.') return { paths, read };
  const inside = paths.filter((path) => path.startsWith(`${folder}/`)).map((path) => path.slice(folder.length + 1));
  return {
    paths: [...inside, ...paths.filter((path) => path in NODE_LOCKS)],
    read: (path) => read(`${folder}/${path}`),
  };
}

export const inFolder = (folder: string, command: string): string =>
  folder === '.' ? command : `cd ${shellQuote(folder)} && ${command}`;

/** One command that runs each of several from the root. */
export const inTurn = (commands: readonly string[]): string =>
  commands.map((one) => (commands.length > 1 && one.startsWith('cd ') ? `(${one})` : one)).join(' && ');

const manifest = z.object({
  packageManager: z.string().optional(),
  workspaces: z.unknown().optional(),
  scripts: z.record(z.string(), z.string()).default({}),
});

export interface NodePackage {
  manager: string;
  hasWorkspaces: boolean;
  scripts: Record<string, string>;
}

export function nodePackageOf({ paths, read }: Listing): NodePackage {
  const { data } = manifest.safeParse(parseJson(read('package.json') ?? ''));
  const locked = Object.entries(NODE_LOCKS).find(([name]) => paths.includes(name))?.[1] ?? 'npm';
  return {
    manager: /^(npm|pnpm|yarn|bun)@/.exec(data?.packageManager ?? '')?.[1] ?? locked,
    hasWorkspaces: data?.workspaces !== undefined,
    scripts: data?.scripts ?? {},
  };
}

/** Each script whose name matches, with the command that runs it. */
export function scriptsNamed(listing: Listing, name: RegExp): { command: string; text: string }[] {
  const { manager, scripts } = nodePackageOf(listing);
  return Object.entries(scripts).flatMap(([key, text]) =>
    name.test(key) ? { command: `${manager} run ${key}`, text } : [],
  );
}

/** The same of the Makefile's targets. */
export const targetsNamed = ({ read }: Listing, name: RegExp): { command: string; text: string }[] =>
  [...(read('Makefile') ?? '').matchAll(/^([\w-]+)[ \t]*:(?!=)(.*(?:\r?\n\t.*)*)/gm)].flatMap(
    ([, target = '', text = '']) => (name.test(target) ? { command: `make ${target}`, text } : []),
  );
