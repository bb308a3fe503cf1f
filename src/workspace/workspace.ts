import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, statfsSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { hashOf } from '../core/hash.ts';
import type { Judged } from '../core/outcome.ts';
import type { Config } from '../core/plan/config.ts';
import { withoutSecrets } from '../core/secrets.ts';
import { Fault, MAKE_ROOM } from '../core/stop.ts';
import type { Turns } from '../core/turns.ts';
import type { Repository } from '../git/git.ts';
import { Worktree, type Written } from '../git/worktree.ts';
import { type Env, throughShell } from '../process/env.ts';
import { type Command, type Exit, execute } from '../process/execute.ts';
import { emptyDir, isInside, removeTree } from '../process/files.ts';
import { splitAtBuild } from '../runners/detect/generators.ts';
import { type Confined, confine, type Mounts, type SandboxPolicy } from './confinement.ts';
import { environmentFor } from './environment.ts';
import { Mirror, repoint } from './mirror.ts';
import { withheldVariablesNote } from './obstacles.ts';
import type { Provisioning, Supplies } from './supplies.ts';
import { toolCaches } from './tool-caches.ts';

/** The sandbox in which code that pawl has altered runs, which is none on a disposable machine, or why it may not run. */
export type ExperimentPolicy = { policy: SandboxPolicy | undefined } | { refusal: string };

/** What holds for every command in a workspace. */
export interface Rules extends Pick<WorkspaceSettings, 'policy' | 'withheld'> {
  /** The memory at which a command is ended. */
  mostBytes?: number;
}

export interface WorkspaceSettings {
  repository: Repository;
  env: Env;
  config: Pick<Config, 'setup' | 'test' | 'junit' | 'timeout'>;
  supplies: Supplies;
  /** Shared by all the workspaces of a pool, for the project's commands. */
  turns: Turns;
  signal: AbortSignal;
  policy?: SandboxPolicy;
  experimentPolicy(): Promise<ExperimentPolicy>;
  /** The names of the variables that commands don't get. */
  withheld: readonly string[];
  /** The texts that are blotted out of all that a command prints or reports. */
  secrets: readonly string[];
  /** The names of the files that show which build tools the project uses. */
  buildFiles: readonly string[];
  /** Tells a person what the sandbox kept from a command. */
  warn(text: string): void;
  /** The name of the fleet's worker that this is on. */
  worker?: string;
}

const LEAST_ROOM = 1 << 20;

/** The next `prepare` mends it. */
export class Vanished extends Fault {}

type Edits = ReadonlyMap<string, string | null>;
type FailedStep = Exit & { command: string };

export type Launch = Omit<Command, 'cwd' | 'owns' | 'signal'>;

export interface ShellOptions extends Partial<Pick<Launch, 'log' | 'env' | 'timeoutMs'>> {
  /** Waits until no other workspace runs one of the project's commands, and keeps them waiting. */
  alone?: boolean;
}

/** What a suite's result depends on, beside the commit. */
export const environmentStamp = ({ config, env, supplies, policy, withheld }: WorkspaceSettings): string =>
  hashOf([
    ...[config.test, config.junit, config.setup, policy?.sandbox.name, process.version, env.PATH],
    supplies.shared.map(({ from, to }) => [to, supplies.changedAt(from)]),
    ...(policy?.network || policy?.credentials ? [policy.network, policy.credentials, policy.readable] : []),
    ...withheld,
  ]);

/** A worktree that is ready to work in, with the means to run things there. It serves one attempt after another. */
export class Workspace {
  readonly root: string;
  readonly reports: string;
  private readonly worktree: Worktree;
  private readonly mirror: Mirror;
  /** What pawl put here beside the commit. */
  provisionedPaths: string[] = [];
  /** The files that git would commit, and that the generator wrote otherwise than the commit has them. */
  regenerated: string[] = [];
  private checkedOut?: { commit: string; provisioning: Provisioning };
  /** The commit that it was last made to hold. */
  commit?: string;
  /** Stops whatever runs here. */
  signal: AbortSignal;
  /** The most memory that one of the project's commands has held here, on code that pawl had not altered. */
  peakBytes = 0;
  private rules: Rules;

  constructor(
    readonly settings: WorkspaceSettings,
    private readonly dir: string,
    /** Where its build caches are. By default they go when it does. */
    private readonly cachesDir = dir,
  ) {
    // Named as the checkout is, since some tools take a project's name from its folder.
    this.root = join(emptyDir(dir), 'work', basename(settings.repository.root));
    this.signal = settings.signal;
    this.rules = settings;
    this.reports = join(dir, 'reports');

    this.worktree = new Worktree(settings.repository, this.root, dir);
    this.mirror = new Mirror(this.root);
  }

  /** The first half of `prepare`, which runs none of the project's code. A caller can have it done while it does other things. */
  async checkOut(commit: string): Promise<Provisioning> {
    this.checkedOut = undefined;
    const planning = this.settings.supplies.plan(commit);
    const supplied = planning.then(({ supplies }) => supplies.map(({ to }) => to));
    await this.worktree.reset(commit, supplied);
    this.commit = commit;
    this.provisionedPaths = await supplied;
    this.checkedOut = { commit, provisioning: await planning };
    return this.checkedOut.provisioning;
  }

  /** Makes it hold `commit`, pristine packages, and no trace of what ran here before. Returns a `setup` that failed. */
  async prepare(commit: string, log?: string, edits: Edits = new Map()): Promise<FailedStep | undefined> {
    const provisioning =
      this.checkedOut?.commit === commit ? this.checkedOut.provisioning : await this.checkOut(commit);
    this.checkedOut = undefined;
    for (const supply of provisioning.supplies) await this.mirror.restore(supply);
    this.edit(edits);
    this.regenerated = [];
    const { supplies } = this.settings;
    const failed = provisioning.steps.length > 0 ? await this.install(commit, provisioning, log, edits) : undefined;
    const { generator } = supplies;
    if (failed || !generator) return failed;

    const { generate, build } = splitAtBuild(generator.command);
    const generated = generate ? await this.shell(generate, { log }) : undefined;
    // A build that is committed is often brought up to date only at a release, so what it rewrites is not stale.
    const written = generated ? await this.changes() : [];
    // A generator that failed may need the build first, so then the command runs as it was written.
    const exit = build ? await this.shell(generated?.code ? generator.command : build, { log }) : generated;
    if (!exit) return undefined;
    if (exit.code !== 0 && generator.isUntried && !this.signal.aborted) {
      // A generator that pawl found itself answers for a change only if it works without that change.
      if (commit !== supplies.head || edits.size > 0) await this.prepare(supplies.head);
      if (supplies.generator?.isUntried && !this.signal.aborted) this.giveUpGenerator();
      return this.prepare(commit, log, edits);
    }
    generator.isUntried = false;
    this.regenerated = written.map(({ path }) => path).filter((path) => !edits.has(path));
    await this.keepWhatWasMade(commit, edits);
    return exit.code === 0 ? undefined : { ...exit, command: generator.command };
  }

  private giveUpGenerator(): void {
    const { supplies, warn } = this.settings;
    warn(
      `\`${supplies.generator?.command}\` fails in a worktree, so generated files are only copies of yours, and may be stale. Name a generator that works under "setup".`,
    );
    supplies.generator = undefined;
  }

  /** Puts the tracked files back after a step of the set-up, and keeps all else that it left. */
  private async keepWhatWasMade(commit: string, edits: Edits): Promise<void> {
    this.provisionedPaths = (await this.worktree.untracked()).filter((path) => !edits.has(path));
    await this.worktree.reset(commit, this.provisionedPaths);
    this.edit(edits);
  }

  private async install(
    commit: string,
    provisioning: Provisioning,
    log: string | undefined,
    edits: Edits,
  ): Promise<FailedStep | undefined> {
    const { supplies } = this.settings;
    let failed: FailedStep | undefined;
    for (const command of provisioning.steps) {
      const exit = await this.shell(command, { log });
      if (exit.code !== 0) failed = { ...exit, command };
    }
    await this.keepWhatWasMade(commit, edits);
    if (!failed && edits.size === 0) await supplies.keep(provisioning, this.root, this.provisionedPaths);
    // An install that pawl thought of itself may fail: the suite will show whether the package was needed.
    return supplies.installer ? failed : undefined;
  }

  /** The tree of what lies here now, less what pawl put here and the untracked paths in `leaveOut`. */
  snapshot(leaveOut: readonly string[] = []): Promise<string | Judged> {
    return this.worktree.snapshot([...this.provisionedPaths, ...leaveOut]);
  }

  /** What has been written here since it was prepared. */
  changes(): Promise<Written[]> {
    return this.worktree.changes(this.provisionedPaths);
  }

  lay(tree: string): Promise<void> {
    return this.worktree.lay(tree);
  }

  /** Does `work` with other rules for its commands. What it leaves here is not used again until it has been prepared afresh. */
  async under<T>(rules: Partial<Rules>, work: () => Promise<T>): Promise<T> {
    this.rules = { ...this.settings, ...rules };
    try {
      return await work();
    } finally {
      this.rules = this.settings;
      this.commit = undefined;
    }
  }

  readonly blot = (text: string): string => withoutSecrets(text, this.settings.secrets);

  get sandbox(): string {
    return this.settings.policy?.sandbox.name ?? 'none';
  }

  /** Whether the config's `network` is enforced here. */
  get closesNetwork(): boolean {
    return this.settings.policy?.network !== undefined;
  }

  /** A small regular file's bytes. A link is never followed: it could lead to something that the sandbox hides. */
  read(path: string, mostBytes = 64 << 20): Buffer {
    const file = join(this.root, path);
    const stat = lstatSync(file, { throwIfNoEntry: false });
    return stat?.isFile() && stat.size <= mostBytes ? readFileSync(file) : Buffer.alloc(0);
  }

  /** Removes a file that an agent left for pawl, and returns its bytes. */
  take(path: string): Buffer | undefined {
    if (!lstatSync(join(this.root, path), { throwIfNoEntry: false })) return undefined;
    const bytes = this.read(path, 1 << 20);
    removeTree(join(this.root, path));
    return bytes;
  }

  /** Lays files over the worktree without making git objects of them. Null removes one. */
  edit(edits: Edits): void {
    for (const [path, text] of edits) {
      const file = join(this.root, path);
      mkdirSync(dirname(file), { recursive: true });
      if (!isInside(this.root, realpathSync(dirname(file)))) continue;
      const mode = lstatSync(file, { throwIfNoEntry: false })?.mode;
      removeTree(file);
      if (text !== null) writeFileSync(file, text, { mode });
    }
  }

  /** Build output that outlives a reset. Agents have their own, so that none can plant a test binary. */
  environment(user: 'agent' | 'judge'): Env {
    const { env, repository, supplies } = this.settings;
    return {
      ...environmentFor(env, repository.root, this.root, supplies, this.provisionedPaths),
      CARGO_TARGET_DIR: join(this.cachesDir, `build-${user}`, 'cargo'),
      // Runners neither watch nor write new snapshots under CI. Bytecode could outlive an edit made in the same second.
      ...(user === 'judge' ? { CI: env.CI || 'true', PYTHONDONTWRITEBYTECODE: '1' } : {}),
    };
  }

  private async confine({ argv, env }: Launch, host?: Mounts): Promise<Confined | undefined> {
    const { policy } = this.rules;
    if (!policy) return undefined;
    const user = host ? 'agent' : 'judge';
    const dir = join(this.cachesDir, `build-${user}`);
    const caches = await toolCaches(this.settings.buildFiles, {
      dir,
      env: this.settings.env,
      given: env,
      homeIsWritable: policy.sandbox.shadowsHome,
    });
    const writable = [dir, this.root, ...(host ? host.writable : [this.reports])];
    return confine(policy, argv, { ...env, ...caches }, join(this.dir, `temp-${user}`), {
      readOnly: [],
      ...host,
      writable,
    });
  }

  /** Runs an agent, with its host's own state in `host`, or else one of the project's commands. */
  async start(launch: Launch, host?: Mounts): Promise<Exit> {
    const withheld = this.rules.withheld.filter((name) => !host?.keys?.includes(name));
    const env = Object.fromEntries(Object.entries(launch.env).filter(([name]) => !withheld.includes(name)));
    const confined = await this.confine({ ...launch, env }, host);
    const { mostBytes } = this.rules;
    const exit = await execute({
      ...launch,
      env,
      ...confined,
      cwd: this.root,
      owns: this.dir,
      signal: this.signal,
      secrets: this.settings.secrets,
      mostBytes: host ? undefined : (mostBytes ?? Infinity),
    });
    if (mostBytes === undefined) this.peakBytes = Math.max(this.peakBytes, exit.peakBytes ?? 0);
    const wanted = exit.code === 0 ? undefined : withheldVariablesNote(exit.output, withheld);
    const obstacles = [...((await confined?.finish(exit)) ?? []), ...(wanted ? [wanted] : [])];
    if (this.rules === this.settings) obstacles.forEach(this.settings.warn);
    // What a command did with no folder, or no room, says nothing of the work.
    if (!existsSync(this.root)) throw new Vanished('The worktree was deleted while a command ran in it.', 'Try again.');
    const { bavail, bsize } = statfsSync(this.root);
    if (bavail * bsize < LEAST_ROOM) throw new Fault(`The disk is full, under ${this.dir}.`, MAKE_ROOM);
    return { ...exit, obstacles };
  }

  /** Runs one of the project's own commands: set-up, the suite or a check. */
  async shell(
    command: string,
    { log, env = this.environment('judge'), timeoutMs = this.settings.config.timeout, alone }: ShellOptions = {},
  ): Promise<Exit> {
    const installed = this.settings.supplies.shared.map(({ from, to }): [string, string] => [from, to]);
    const argv = throughShell(repoint(command, installed, this.root));
    const { value, crowded } = await this.settings.turns.take(() => this.start({ argv, env, log, timeoutMs }), alone);
    return { ...value, crowded };
  }
}
