import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Config } from '../core/plan/config.ts';
import type { Repository } from '../git/git.ts';
import { Worktree } from '../git/worktree.ts';
import { type Env, throughShell } from '../process/env.ts';
import { type Command, type Exit, execute } from '../process/execute.ts';
import { emptyDir } from '../process/files.ts';
import { environmentFor } from './environment.ts';
import { Mirror, repoint } from './mirror.ts';
import type { Supplies } from './supplies.ts';

export interface Site {
  repository: Repository;
  env: Env;
  config: Pick<Config, 'setup' | 'test' | 'timeout'>;
  supplies: Supplies;
  signal: AbortSignal;
}

export type Launch = Omit<Command, 'cwd' | 'owns' | 'signal'>;

/** A worktree that is ready to work in, with the means to run things there. It serves one attempt after another. */
export class Workspace {
  readonly root: string;
  readonly reports: string;
  readonly scratchIndex: string;
  private readonly worktree: Worktree;
  private readonly mirror: Mirror;
  private furniture: string[] = [];

  constructor(
    private readonly site: Site,
    private readonly dir: string,
  ) {
    // Named as the checkout is, since some tools take a project's name from its folder.
    this.root = join(emptyDir(dir), 'work', basename(site.repository.root));
    this.reports = join(dir, 'reports');
    this.scratchIndex = join(dir, 'scratch-index');
    this.worktree = new Worktree(site.repository, this.root, dir);
    this.mirror = new Mirror(this.root);
  }

  /** Makes it hold `commit`, pristine packages, and no trace of what ran here before. Returns a `setup` that failed. */
  async prepare(commit: string, log?: string): Promise<Exit | undefined> {
    const furnishing = await this.site.supplies.plan(commit);
    this.furniture = furnishing.supplies.map(({ to }) => to);
    await this.worktree.reset(commit, this.furniture);
    for (const supply of furnishing.supplies) this.mirror.restore(supply);
    if (furnishing.steps.length === 0) return undefined;

    let failed: Exit | undefined;
    for (const step of furnishing.steps) {
      const exit = await this.shell(step, log);
      if (exit.code !== 0) failed = exit;
    }
    this.furniture = await this.worktree.untracked();
    await this.worktree.reset(commit, this.furniture);
    if (!failed) this.site.supplies.keep(furnishing, this.root, this.furniture);
    // An install that pawl thought of itself may fail: the suite will show whether the package was needed.
    return this.site.config.setup ? failed : undefined;
  }

  /** The tree of what lies here now, less what pawl put here and the untracked paths in `leaveOut`. */
  snapshot(leaveOut: readonly string[] = []): Promise<string> {
    return this.worktree.snapshot([...this.furniture, ...leaveOut]);
  }

  /** Removes a file that an agent left for pawl, and returns its bytes. */
  take(path: string): Buffer | undefined {
    const file = join(this.root, path);
    if (!existsSync(file)) return undefined;
    const stat = statSync(file);
    const bytes = stat.isFile() && stat.size < 1 << 20 ? readFileSync(file) : Buffer.alloc(0);
    rmSync(file, { recursive: true });
    return bytes;
  }

  /** Build output that outlives a reset. Agents have their own, so that none can plant a test binary. */
  environment(user: 'agent' | 'judge'): Env {
    const { env, repository, supplies } = this.site;
    return {
      ...environmentFor(env, repository.root, this.root, supplies, this.furniture),
      CARGO_TARGET_DIR: join(this.dir, `build-${user}`, 'cargo'),
      // Runners neither watch nor write new snapshots under CI.
      ...(user === 'judge' ? { CI: env.CI || 'true' } : {}),
    };
  }

  start(launch: Launch): Promise<Exit> {
    return execute({ ...launch, cwd: this.root, owns: this.dir, signal: this.site.signal });
  }

  /** Runs one of the project's own commands: set-up, the suite or a check. */
  shell(
    command: string,
    log?: string,
    env = this.environment('judge'),
    timeoutMs = this.site.config.timeout,
  ): Promise<Exit> {
    const installed = this.site.supplies.shared.map(({ from, to }): [string, string] => [from, to]);
    return this.start({ argv: throughShell(repoint(command, installed, this.root)), env, log, timeoutMs });
  }
}
