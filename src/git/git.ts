import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { Fault, Stop } from '../core/stop.ts';
import { type Env, without } from '../process/env.ts';
import { inTemporaryDir } from '../process/files.ts';
import { GitBatch, type GitCommand, startGit } from './process.ts';

/** Set by git for its hooks. Inherited, they would aim a command at the user's own index. */
export const GIT_LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|NAMESPACE)$/;

// The user's hooks and file watchers are for their own work, and replacement refs would let one object pose as another.
const PLAIN = ['--no-replace-objects', '-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false'];

export interface GitOptions extends Pick<GitCommand, 'timeoutMs' | 'answers'> {
  input?: string | Buffer;
  env?: Env;
}

export interface StoredObject {
  id: string;
  type: string;
  bytes: Buffer;
}

/** The last question of a batch, which no file can have in it. */
export const LAST_QUESTION = `pawl-has-no-more-${randomUUID()}`;

/** The real git, aimed at one repository. Only the files of this folder give it commands. */
export class Git {
  private readonly batches = new Map<string, GitBatch>();
  private knownVersion?: Promise<string>;

  constructor(
    readonly cwd: string,
    readonly env: Env,
    private readonly flags: readonly string[] = [],
  ) {}

  /** The same repository with more options before each command, or another environment. */
  with(flags: readonly string[], env: Env, cwd = this.cwd): Git {
    return new Git(cwd, { ...this.env, ...env }, [...this.flags, ...flags]);
  }

  private commandOf(args: readonly string[], env?: Env): GitCommand {
    const name = args.find((word) => /^[a-z][a-z-]*$/.test(word)) ?? '';
    return { name, argv: [...PLAIN, ...this.flags, ...args], cwd: this.cwd, env: { ...this.env, ...env } };
  }

  /** Its output, or its complaint as a value. */
  call(args: readonly string[], { input, env, ...options }: GitOptions): Promise<Buffer | Fault> {
    const { child, ended } = startGit({ ...this.commandOf(args, env), ...options });
    child.stdin.end(input);
    return ended;
  }

  /** Puts a question to a command that is kept running. Its answer is whole once it ends in `ending`. */
  async ask(args: readonly string[], input: string, ending: string): Promise<Buffer> {
    const answer = await this.batchOf(args).ask(input, ending);
    if (answer instanceof Fault) throw answer;
    return answer;
  }

  private batchOf(args: readonly string[]): GitBatch {
    const batch = this.batches.get(args.join(' ')) ?? new GitBatch(this.commandOf(args));
    this.batches.set(args.join(' '), batch);
    return batch;
  }

  async bytes(args: readonly string[], options: GitOptions = {}): Promise<Buffer> {
    const result = await this.call(args, options);
    if (result instanceof Fault) throw result;
    return result;
  }

  async run(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, '');
  }

  /** For commands whose failure is an answer. */
  async tryRun(args: readonly string[], options: GitOptions = {}): Promise<string | undefined> {
    const result = await this.call(args, options);
    return result instanceof Fault ? undefined : result.toString().replace(/\n$/, '');
  }

  /** The NUL-separated output of a command that was given `-z`. */
  async list(args: readonly string[]): Promise<string[]> {
    return (await this.run(args)).split('\0').filter(Boolean);
  }

  runSync(args: readonly string[]): string | Fault {
    const { cwd, env } = this;
    const options = { cwd, env, encoding: 'utf8', detached: true } as const;
    const result = spawnSync('git', [...PLAIN, ...this.flags, ...args], options);
    if (result.status === 0) return result.stdout.trimEnd();
    return new Fault(`git ${args[0]} failed: ${result.stderr?.trim() || result.error?.message || result.signal}`);
  }

  /** The object of each name that has one. A name is an id, a ref, `tree:path`, or any other revision. */
  async objects(names: readonly string[]): Promise<Map<string, StoredObject>> {
    const found = await this.readObjects(names);
    if (found instanceof Fault) throw found;
    return found;
  }

  private async readObjects(names: readonly string[]): Promise<Map<string, StoredObject> | Fault> {
    const found = new Map<string, StoredObject>();
    const asked = [...new Set(names)].filter((name) => !name.includes('\n'));
    if (asked.length === 0) return found;
    const input = `${[...asked, LAST_QUESTION].join('\n')}\n`;
    const output = await this.batchOf(['cat-file', '--batch']).ask(input, `${LAST_QUESTION} missing\n`);
    if (output instanceof Fault) return output;
    let offset = 0;
    for (const name of asked) {
      const start = output.indexOf('\n', offset) + 1;
      const [, id, type = '', size = 0] =
        /^(\w+) (blob|tree|commit|tag) (\d+)\n$/.exec(output.toString('utf8', offset, start)) ?? [];
      const bytes = output.subarray(start, start + Number(size));
      if (id) found.set(name, { id, type, bytes });
      offset = id ? start + bytes.length + 1 : start;
    }
    return found;
  }

  /** The id of what a revision names. git fails outright at some that name nothing, such as `main@{99}`. */
  async idOf(revision: string): Promise<string | undefined> {
    const found = await this.readObjects([revision]);
    return found instanceof Fault ? undefined : found.get(revision)?.id;
  }

  commitOf(revision: string): Promise<string | undefined> {
    return this.idOf(`${revision}^{commit}`);
  }

  /** As git prints it, such as "git version 2.39.5". */
  version(): Promise<string> {
    this.knownVersion ??= this.run(['version']);
    return this.knownVersion;
  }

  async isAtLeast(version: string): Promise<boolean> {
    return (await this.version()).localeCompare(`git version ${version}`, 'en', { numeric: true }) >= 0;
  }

  async isAncestor(older: string, newer: string): Promise<boolean> {
    return (await this.tryRun(['merge-base', '--is-ancestor', older, newer])) !== undefined;
  }
}

export interface Repository {
  /** The top of the user's checkout. */
  root: string;
  gitDir: string;
  commonDir: string;
  git: Git;
}

export function findRepository(dir: string, inherited: Env): Repository | Stop {
  if (!existsSync(dir)) return new Stop('input', `There is no folder ${dir}.`, 'Check the path given to -C.');
  const env = { ...without(inherited, GIT_LOCATION), GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' };
  const paths = ['--path-format=absolute', '--show-toplevel', '--git-dir', '--git-common-dir'];
  const found = new Git(dir, env).runSync(['rev-parse', ...paths]);
  if (found instanceof Fault) {
    if (found.message.includes('ENOENT'))
      return new Stop('broken', 'git is not on the PATH.', 'Install git 2.32 or later.');
    const outside = /not a git repository|must be run in a work tree/.test(found.message);
    const message = outside ? `${dir} is not in a git repository.` : found.message;
    return new Stop('input', message, 'Run pawl inside a checkout, name one with -C, or make one with `git init`.');
  }
  const [root = '', gitDir = '', commonDir = ''] = found.split('\n').map((path) => realpathSync(path));
  return { root, gitDir, commonDir, git: new Git(root, env) };
}

/** A new repository whose one commit has all that lies in `root`. */
export async function createRepository(root: string, env: Env, user: string, message: string): Promise<void> {
  const git = new Git(root, without(env, GIT_LOCATION));
  await git.run(['init', '--quiet', '--initial-branch=main']);
  const settings = { 'user.name': user, 'user.email': 'pawl@localhost', 'commit.gpgsign': 'false' };
  for (const setting of Object.entries(settings)) await git.run(['config', ...setting]);
  await git.run(['add', '--all', '--force']);
  await git.run(['commit', '--quiet', '--message', message]);
}

/** Reads a folder that is in no repository through a throwaway one, so that its ignore files still hold. */
export function asRepository<T>(root: string, env: Env, work: (git: Git) => Promise<T>): Promise<T> {
  return inTemporaryDir(async (gitDir) => {
    const git = new Git(root, { ...without(env, GIT_LOCATION), GIT_DIR: gitDir });
    await git.run(['init', '--quiet', '--bare', '--template=']);
    return work(git.with(['-c', 'core.bare=false'], { GIT_WORK_TREE: root }));
  });
}
