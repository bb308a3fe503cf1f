import { existsSync, statSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { hashOf } from '../core/hash.ts';
import type { Config } from '../core/plan/config.ts';
import type { Repository } from '../git/git.ts';
import { changesBetween } from '../git/trees.ts';
import { submodulePaths } from '../git/working-tree.ts';
import { untrackedIn } from '../git/worktree.ts';
import { gained, isLock, isManifest, manifestChanges } from '../manifests/changes.ts';
import type { Env } from '../process/env.ts';
import { emptyDir, findFiles, isInside, namesIn } from '../process/files.ts';
import { buildOf, generatorsOf, onlyGenerates } from '../runners/detect/generators.ts';
import { listingOnDisk } from '../runners/detect/listing.ts';
import { Mirror, type Supply } from './mirror.ts';
import { isPythonProject, isVenv, outsidePython } from './python.ts';

const INSTALLED =
  /(^|\/)(node_modules|vendor|[^/]+\.egg-info|_version\.py|\.pnp\.[^/]+|\.yarn\/(cache|unplugged|install-state\.gz))$/;
const NODE_MODULES = /(^|\/)node_modules$/;

const BUILD_OUTPUT = /(^|\/)(dist|build|lib|out|staticfiles)$/;

/** How to provision a worktree for one commit: copy `supplies`, then run `steps`. The generators come after that. */
export interface Provisioning {
  key: string;
  supplies: Supply[];
  steps: string[];
}

export interface Generator {
  command: string;
  /** pawl found it itself, and has yet to see it work. */
  isUntried: boolean;
}

/** A copy of generated code is stale once its input changes. So where one may be among the supplies, pawl looks for its generator. */
function generatorFor(root: string, setup: string | undefined, included: readonly string[]): Generator | undefined {
  if (setup && onlyGenerates(setup)) return { command: setup, isUntried: false };
  const listing = listingOnDisk(root, namesIn(root));
  const mayBeCopied = included.some((path) => !basename(path).startsWith('.env')) || listing.paths.includes('prisma');
  const build = included.some((path) => BUILD_OUTPUT.test(path)) ? buildOf(listing) : undefined;
  const commands = [...(mayBeCopied ? generatorsOf(listing) : []), ...(build ? [build] : [])];
  const command = commands.join(' && ');
  return command ? { command, isUntried: true } : undefined;
}

/** What the checkout has and a commit doesn't: installed packages, submodules, and what `.worktreeinclude` lists. */
export class Supplies {
  private readonly kept = new Map<string, Supply[]>();

  private constructor(
    private readonly repository: Repository,
    /** The config's `setup`, where that may install packages. */
    readonly installer: string | undefined,
    private readonly scratch: string,
    readonly head: string,
    readonly shared: Supply[],
    /** Folders, from the root, that Python must import from. */
    readonly imports: string[],
    /** What makes generated code afresh for each commit. */
    public generator: Generator | undefined,
  ) {}

  static async find(
    repository: Repository,
    config: Pick<Config, 'setup' | 'test'>,
    env: Env,
    scratch: string,
    head: string,
  ): Promise<Supplies> {
    const { root, git } = repository;
    const has = (path: string) => existsSync(join(root, path));
    const [untracked, included, submodules] = await Promise.all([
      untrackedIn(git),
      has('.worktreeinclude') ? untrackedIn(git, '--ignored', '--exclude-from=.worktreeinclude') : [],
      has('.gitmodules') ? submodulePaths(git) : [],
    ]);
    const active = env.VIRTUAL_ENV && relative(root, env.VIRTUAL_ENV);
    const venvs = untracked
      .filter((path) => isVenv(join(root, path)))
      .sort((a, b) => +(b === active) - +(a === active));
    const installer = config.setup && !onlyGenerates(config.setup) ? config.setup : undefined;
    const installed = installer ? [] : untracked.filter((path) => INSTALLED.test(path));
    const ofTox = config.test.match(/\.tox\/[\w.-]+(?=\/bin\/)/g) ?? [];
    const paths = [...new Set([...venvs, ...ofTox, ...installed, ...submodules, ...included])];
    const outermost = paths.filter(
      (path) => !/^\.pawl|(^|\/)\.(\.|git)(\/|$)/.test(path) && !paths.some((other) => path.startsWith(`${other}/`)),
    );
    const shared = outermost.map((to): Supply => ({ from: join(root, to), to, aliases: [[root, '']] }));

    const imports: string[] = [];
    if (isPythonProject(root, config.test)) {
      const outside = venvs.length > 0 ? undefined : await outsidePython(root, env, emptyDir(join(scratch, 'python')));
      if (outside?.supply) shared.push(outside.supply);
      // A plain `pip install .` leaves a copy of the package that would be tested in place of the worktree's.
      imports.push(...(outside?.imports ?? []), ...(findFiles(root, ['src/*/__init__.py']).length > 0 ? ['src'] : []));
    }
    const generator = generatorFor(root, config.setup, included);
    return new Supplies(repository, installer, scratch, head, shared, [...new Set(imports)], generator);
  }

  /** When something was last installed into one of the checkout's supplies, or taken out. pawl's own copies have no age. */
  changedAt(path: string): number[] {
    if (isInside(this.scratch, path)) return [];
    const places = [path, ...namesIn(join(path, 'lib')).map((name) => join(path, 'lib', name, 'site-packages'))];
    const records = ['.package-lock.json', '.modules.yaml'].map((name) => join(path, name));
    return [...places, ...records].flatMap((place) => (existsSync(place) ? statSync(place).mtimeMs : []));
  }

  async plan(commit: string): Promise<Provisioning> {
    const { git, root } = this.repository;
    const changes = await changesBetween(git, this.head, commit, (path) => isManifest(path) || isLock(path));
    const key = hashOf(changes);
    const kept = this.kept.get(key);
    if (kept) return { key, supplies: kept, steps: [] };
    if (this.installer) return { key, supplies: this.shared, steps: [this.installer] };
    const steps = (await manifestChanges(changes)).flatMap(({ ecosystem, change, before, after }) => {
      const wanted = gained(before, after);
      const has = (path: string) => existsSync(join(root, path));
      return wanted.length > 0 ? (ecosystem.install?.(wanted, change.path, has) ?? []) : [];
    });
    return { key, supplies: this.shared, steps: [...new Set(steps)] };
  }

  /**
   * Keeps what the steps left in `root`, for other commits with the same manifests. A `setup` that made anything but
   * node_modules may have built the source, so its result holds for no other commit.
   */
  async keep({ key }: Provisioning, root: string, left: readonly string[]): Promise<void> {
    const isShared = (path: string) => this.shared.some(({ to }) => to === path);
    const setup = this.installer;
    const reusable = (path: string) => NODE_MODULES.test(path) || (isShared(path) && !isVenv(join(root, path)));
    if (this.kept.has(key) || (setup && !(left.some((path) => NODE_MODULES.test(path)) && left.every(reusable))))
      return;
    const store = emptyDir(join(this.scratch, key.slice(0, 12)));
    const mirror = new Mirror(store);
    const paths = left.filter((path) => isShared(path) || INSTALLED.test(path));
    for (const to of paths) await mirror.restore({ from: join(root, to), to, aliases: [[root, '']] });
    const copies = paths.map((to): Supply => ({ from: join(store, to), to, aliases: [[store, '']] }));
    this.kept.set(key, [...copies, ...this.shared.filter(({ to }) => !paths.includes(to))]);
  }
}
