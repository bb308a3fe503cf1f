import * as fs from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { escapeRegExp } from '../patterns/regexp.ts';
import { isInside, namesIn, removeLargeTree, removeTree } from '../process/files.ts';

/** A file or folder that git doesn't carry, and that a worktree needs. */
export interface Supply {
  from: string;
  /** Where it goes, from the worktree's root. */
  to: string;
  /** Absolute paths that it may mention, each with what that becomes from the worktree's root. Longest first. */
  aliases: [string, string][];
}

/** Files in which installers write absolute paths. */
const NAMES_PATHS =
  /\/\.?bin\/[^/]+$|\.pth$|\.egg-link$|\/__editable__[^/]*\.py$|\/_[^/]*editable[^/]*\.py$|\/\.pnpm-workspace-state[^/]*$/;
const LEFT_BEHIND = /\/node_modules\/\.(cache|vite|vite-temp)$|\/__editable__[^/]*\.pyc$/;
const MAX_SCRIPT_BYTES = 1 << 20;
/** Copying is quickest when it is synchronous. Between so many files, progress is shown and signals are heard. */
const FILES_BETWEEN_PAUSES = 500;

/** Points every mention of an aliased path into the worktree at `root`. */
export function repoint(text: string, aliases: Supply['aliases'], root: string): string {
  if (aliases.length === 0) return text;
  const targets = new Map(aliases);
  const mention = new RegExp(
    `(?<![\\w.-])(?:${aliases.map(([path]) => escapeRegExp(path)).join('|')})(?![\\w.-])`,
    'g',
  );
  return text.replace(mention, (path) => join(root, targets.get(path) ?? ''));
}

// No unprivileged process can set a ctime, so any write, rename or chmod shows in it.
const stampOf = (stat: fs.Stats): string => `${stat.ino}:${stat.ctimeMs}:${stat.size}`;

/**
 * Keeps private copies of supplies in one worktree. They are copies because a write through a link would change the
 * checkout's own. The first `restore` copies everything; later ones put back only what was touched.
 */
export class Mirror {
  private readonly made = new Map<string, { from: string; stamp: string; children?: Set<string> }>();

  private visited = 0;

  constructor(private readonly root: string) {}

  async restore(supply: Supply): Promise<void> {
    if (!fs.existsSync(supply.from)) return;
    const to = join(this.root, supply.to);
    fs.mkdirSync(dirname(to), { recursive: true });
    if (isInside(this.root, fs.realpathSync(dirname(to)))) await this.mend(fs.realpathSync(supply.from), to, supply);
  }

  private async mend(from: string, to: string, supply: Supply): Promise<void> {
    if (++this.visited % FILES_BETWEEN_PAUSES === 0) await setImmediate();
    const made = this.made.get(to);
    const stat = fs.lstatSync(to, { throwIfNoEntry: false });
    const touched = !stat || made?.stamp !== stampOf(stat);
    if (made?.from !== from || (touched && !(made.children && stat?.isDirectory()))) {
      if (stat?.isDirectory()) await removeLargeTree(to);
      else removeTree(to);
      await this.copy(from, to, supply);
      return;
    }
    for (const name of touched ? namesIn(to) : []) if (!made.children?.has(name)) removeTree(join(to, name));
    for (const name of made.children ?? []) await this.mend(`${from}/${name}`, `${to}/${name}`, supply);
    if (touched) made.stamp = stampOf(fs.lstatSync(to));
  }

  private async copy(from: string, to: string, supply: Supply): Promise<boolean> {
    if (++this.visited % FILES_BETWEEN_PAUSES === 0) await setImmediate();
    const stat = fs.lstatSync(from, { throwIfNoEntry: false });
    let children: Set<string> | undefined;
    if (!stat || LEFT_BEHIND.test(to) || (basename(to) === '.git' && !stat.isDirectory())) return false;
    if (stat.isDirectory()) {
      fs.mkdirSync(to);
      children = new Set();
      for (const name of namesIn(from))
        if (await this.copy(`${from}/${name}`, `${to}/${name}`, supply)) children.add(name);
    } else if (stat.isSymbolicLink()) {
      fs.symlinkSync(this.retarget(from, to, supply), to);
    } else if (stat.isFile()) {
      fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
      // Python trusts compiled files only while their source keeps its time.
      if (to.endsWith('.py')) fs.utimesSync(to, stat.atime, stat.mtime);
      if (NAMES_PATHS.test(to) && stat.size < MAX_SCRIPT_BYTES) this.rewrite(to, supply);
    } else return false;
    this.made.set(to, { from, stamp: stampOf(fs.lstatSync(to)), children });
    return true;
  }

  /** A link to the supply itself or to the checkout, as a workspace has, leads into the worktree instead. */
  private retarget(from: string, to: string, supply: Supply): string {
    const target = resolve(dirname(from), fs.readlinkSync(from));
    const homes: Supply['aliases'] = [[fs.realpathSync(supply.from), supply.to], ...supply.aliases];
    const home = homes.find(([path]) => isInside(path, target));
    if (!home) return target;
    return relative(dirname(to), join(this.root, home[1], relative(home[0], target))) || '.';
  }

  private rewrite(file: string, { aliases }: Supply): void {
    const text = fs.readFileSync(file, 'utf8');
    let repointed = text.includes('\0') ? text : repoint(text, aliases, this.root);
    if (repointed === text) return;
    // A #! line can't hold a space or much length. The worktree's own environment is first on the PATH.
    repointed = repointed.replace(/^#!(?=.*\s.*\/bin\/python|.{120}).*\/bin\/(python[\d.]*)$/m, '#!/usr/bin/env $1');
    fs.chmodSync(file, fs.statSync(file).mode | 0o200);
    fs.writeFileSync(file, repointed);
  }
}
