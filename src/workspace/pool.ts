import { randomUUID } from 'node:crypto';
import { realpathSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Turns } from '../core/turns.ts';
import { emptyDir, namesIn, removeLargeTree } from '../process/files.ts';
import { reap } from '../process/reap.ts';
import { type BuildCache, takeBuildCache } from './build-caches.ts';
import { Supplies } from './supplies.ts';
import { buildFilesOf } from './tool-caches.ts';
import { Workspace, type WorkspaceSettings } from './workspace.ts';

/** Ends what runs in the workspaces under `dir`, and removes them. */
export async function sweep(dir: string): Promise<void> {
  for (const name of namesIn(dir)) await reap(realpathSync(join(dir, name)));
  await removeLargeTree(dir);
}

/** Workspaces are reused, since copying packages into a new one is the slow part. The caller must own `dir` alone. */
export class Pool {
  private readonly free: Workspace[] = [];
  private readonly caches: BuildCache[] = [];
  private made = 0;

  private constructor(
    readonly settings: WorkspaceSettings,
    private readonly dir: string,
    /** Where build caches outlive it, if the project has any worth keeping. */
    private readonly cachesDir: string | undefined,
  ) {}

  /** Also clears whatever a killed run left in `dir`. */
  static async open(
    settings: Omit<WorkspaceSettings, 'supplies' | 'turns' | 'buildFiles'>,
    dir: string,
    installed: string,
    cachesDir: string,
  ): Promise<Pool> {
    const [buildFiles] = await Promise.all([buildFilesOf(settings.repository.git), sweep(dir)]);
    const real = realpathSync(emptyDir(dir));
    const supplies = await Supplies.find(
      settings.repository,
      settings.config,
      settings.env,
      join(real, 'supplies'),
      installed,
    );
    return new Pool(
      { ...settings, supplies, buildFiles, turns: new Turns() },
      real,
      buildFiles.length > 0 ? cachesDir : undefined,
    );
  }

  private newWorkspace(): Workspace {
    const cache = this.cachesDir === undefined ? undefined : takeBuildCache(this.cachesDir);
    if (cache) this.caches.push(cache);
    return new Workspace(this.settings, join(this.dir, `${++this.made}`), cache && realpathSync(cache.dir));
  }

  async use<T>(
    work: (workspace: Workspace) => Promise<T>,
    signal = this.settings.signal,
    isPreferred: (workspace: Workspace) => boolean = () => false,
  ): Promise<T> {
    // With none preferred the index is -1, which is the one that was freed last.
    const workspace = this.free.splice(this.free.findIndex(isPreferred), 1)[0] ?? this.newWorkspace();
    workspace.signal = signal;
    try {
      return await work(workspace);
    } finally {
      this.free.push(workspace);
    }
  }

  /** A path that nothing else uses, and that goes when the pool does. */
  temporaryFile(): string {
    return join(this.dir, `scratch-${randomUUID()}`);
  }

  async close(): Promise<void> {
    await sweep(this.dir);
    for (const cache of this.caches.splice(0)) cache.release();
    try {
      rmdirSync(dirname(this.dir));
    } catch {
      // Another goal of this repository is running.
    }
  }
}
