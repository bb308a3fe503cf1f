// Starts git, for one command or for one question after another.

import { spawn } from 'node:child_process';
import { Socket } from 'node:net';
import { Fault } from '../core/stop.ts';
import { Queue } from '../core/turns.ts';
import type { Env } from '../process/env.ts';

/** A git that is not asked for this long is ended, so that it holds no pack open and reads the settings afresh. */
const IDLE_MS = 5000;

export interface GitCommand {
  name: string;
  argv: string[];
  cwd: string;
  env: Env;
  /** Set for a call that may wait for a server or a passphrase. Only such a call has the terminal, and its Ctrl-C. */
  timeoutMs?: number;
  /** The exit codes with which it has given its answer. By default that is only 0. */
  answers?: readonly number[];
}

/**
 * git gets a process group of its own, so that Ctrl-C reaches pawl alone, which then stops between two calls. A git that
 * could not start or was killed has given no answer, so `ended` is then rejected. Any other failure is its value.
 */
export function startGit({ name, argv, cwd, env, timeoutMs: timeout, answers = [0] }: GitCommand) {
  const child = spawn('git', argv, { cwd, env, timeout, detached: timeout === undefined });
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  const failure = (why: string) => new Fault(`git ${name} failed: ${why}`);
  child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
  child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
  child.stdin.on('error', () => {});
  const ended = new Promise<Buffer | Fault>((resolve, reject) => {
    child.on('error', ({ message }) => reject(failure(message)));
    child.on('exit', (_code, signal) => {
      if (!signal) return;
      // A helper that it started may still have the pipes open.
      for (const pipe of child.stdio) pipe?.destroy();
      reject(failure(child.killed ? 'it took too long' : `it was ended by ${signal}`));
    });
    child.on('close', (code) => {
      const complaint = `${Buffer.concat(stderr)}`.trim() || `exit ${code}`;
      resolve(answers.includes(code ?? -1) ? Buffer.concat(stdout) : failure(complaint));
    });
  });
  return { child, stdout, stderr, ended };
}

/** A git command that reads questions from its input. To start git takes longer than most answers, so it is kept. */
export class GitBatch {
  private readonly queue = new Queue();
  private running?: ReturnType<typeof startGit>;
  private idle?: NodeJS.Timeout;
  private onEnd?: (ended: Promise<Buffer | Fault>) => void;

  constructor(private readonly command: GitCommand) {}

  /** What git prints in answer to `input`, up to and with `ending`. A git that fails is started again for the next question. */
  ask(input: string, ending: string): Promise<Buffer | Fault> {
    return this.queue.run(async () => {
      clearTimeout(this.idle);
      const { child, stdout, stderr } = this.running ?? this.start();
      const handles = [child, ...child.stdio.filter((pipe) => pipe instanceof Socket)];
      let onData = () => {};
      try {
        for (const handle of handles) handle.ref();
        return await new Promise((resolve) => {
          onData = () => {
            const last = Buffer.concat(stdout.slice(-ending.length).map((chunk) => chunk.subarray(-ending.length)));
            if (last.toString('latin1').endsWith(ending)) resolve(Buffer.concat(stdout.splice(0)));
          };
          this.onEnd = resolve;
          stderr.length = 0;
          child.stdout.on('data', onData);
          child.stdin.write(input);
        });
      } finally {
        child.stdout.off('data', onData);
        this.onEnd = undefined;
        // Between two questions it doesn't keep pawl alive, and it ends when pawl does.
        for (const handle of handles) handle.unref();
        this.idle = setTimeout(() => this.stop(), IDLE_MS).unref();
      }
    });
  }

  private start(): ReturnType<typeof startGit> {
    const started = startGit({ ...this.command, answers: [] });
    const forget = () => {
      if (this.running !== started) return;
      this.running = undefined;
      this.onEnd?.(started.ended);
    };
    started.ended.then(forget, forget);
    this.running = started;
    return started;
  }

  private stop(): void {
    this.running?.child.stdin.end();
    this.running = undefined;
  }
}
