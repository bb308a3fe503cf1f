import { spawn, spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { Fault, Stop } from '../core/stop.ts';
import { type Env, without } from '../process/env.ts';

/** Set by git for its hooks. Inherited, they would aim a command at the user's own index. */
export const GIT_LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|NAMESPACE)$/;

// The user's hooks and file watchers are for their own work, and replacement refs would let one object pose as another.
const PLAIN = ['--no-replace-objects', '-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false'];

export interface GitOptions {
  input?: string | Buffer;
  env?: Env;
  /** Set for a call that may wait for a server or a passphrase. Only such a call has the terminal, and its Ctrl-C. */
  timeoutMs?: number;
  /** The exit codes with which it has given its answer. By default that is only 0. */
  answers?: readonly number[];
}

/** The real git, aimed at one repository. */
export class Git {
  constructor(
    readonly cwd: string,
    readonly env: Env,
    private readonly flags: readonly string[] = [],
  ) {}

  /** The same repository with more options before each command, or another environment. */
  with(flags: readonly string[], env: Env, cwd = this.cwd): Git {
    return new Git(cwd, { ...this.env, ...env }, [...this.flags, ...flags]);
  }

  /**
   * git gets a process group of its own, so that Ctrl-C reaches pawl alone, which then stops between two calls. A git
   * that could not start or was killed has given no answer, so that is thrown, and never returned as a failure.
   */
  private call(args: readonly string[], options: GitOptions): Promise<Buffer | Fault> {
    const { input, env, timeoutMs: timeout, answers = [0] } = options;
    return new Promise((resolve, reject) => {
      const how = { cwd: this.cwd, env: { ...this.env, ...env }, timeout, detached: timeout === undefined };
      const child = spawn('git', [...PLAIN, ...this.flags, ...args], how);
      const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
      const failure = (why: string) => new Fault(`git ${args[0]} failed: ${why}`);
      child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
      child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
      child.stdin.on('error', () => {}).end(input);
      child.on('error', ({ message }) => reject(failure(message)));
      child.on('exit', (_code, signal) => {
        if (!signal) return;
        // A helper that it started may still have the pipes open.
        for (const pipe of child.stdio) pipe?.destroy();
        reject(failure(child.killed ? 'it took too long' : `it was ended by ${signal}`));
      });
      child.on('close', (code) =>
        resolve(
          answers.includes(code ?? -1)
            ? Buffer.concat(stdout)
            : failure(`${Buffer.concat(stderr)}`.trim() || `exit ${code}`),
        ),
      );
    });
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

  /** For use inside a database transaction, which keeps other processes waiting while it is open. */
  runSync(args: readonly string[], input?: string): string | Fault {
    const { cwd, env } = this;
    const options = { cwd, env, input, encoding: 'utf8', detached: true } as const;
    const result = spawnSync('git', [...PLAIN, ...this.flags, ...args], options);
    if (result.status === 0) return result.stdout.trimEnd();
    return new Fault(`git ${args[0]} failed: ${result.stderr?.trim() || result.error?.message || result.signal}`);
  }

  commitOf(revision: string): Promise<string | undefined> {
    return this.tryRun(['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`]);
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
