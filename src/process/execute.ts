import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { tail } from '../core/text.ts';
import { Capture } from './capture.ts';
import type { Env } from './env.ts';
import { FIRST_TO_GO, watchMemory } from './memory.ts';
import { kill, markFor, markingLimit, processIds, reap } from './reap.ts';

export interface Command {
  argv: readonly string[];
  cwd: string;
  env: Env;
  timeoutMs: number;
  /** Ends the command once it has printed nothing for this long. */
  idleMs?: number;
  input?: string;
  log?: string;
  signal?: AbortSignal;
  /** A folder that is this command's alone. Whatever it leaves running there is ended with it. */
  owns?: string;
  /** Ends a command that `owns` a folder once its processes hold more memory than this. `Infinity` only measures it. */
  mostBytes?: number;
  /** Texts that are blotted out of the output and the log. */
  secrets?: readonly string[];
  /** Sees each line of stdout. Returning true says that the work is over: it may linger only for `GRACE_MS`. */
  onLine?: (line: string) => boolean;
  /** Talks with it, in place of `input`. Once this ends, so does its input, and it may linger only for `GRACE_MS`. */
  converse?: (stdin: Writable, stdout: Readable) => Promise<void>;
  onOutput?: (chunk: Buffer) => void;
}

export interface Exit {
  ended: 'exit' | 'signal' | 'timeout' | 'memory' | 'idle' | 'cancelled' | 'lingered' | 'unstarted';
  /** 128 and the signal's number stand for a signal, as in a shell. */
  code: number;
  durationMs: number;
  /** stdout and stderr, as they came. */
  output: string;
  outputSha256: string;
  truncated: boolean;
  stdout: string;
  /** The most memory that it was seen to hold, where `mostBytes` was given. */
  peakBytes?: number;
  /** Another of the project's commands ran at the same time. */
  crowded?: boolean;
  /** What the sandbox kept from it, in words for a person. */
  obstacles?: string[];
}

const GRACE_MS = 3000;
const MAX_LINE = 16 << 20;
const MAX_TIMER = 2 ** 31 - 1;

// The watcher holds a pipe to pawl, and ends the process group when it closes. That covers `kill -9` of pawl itself.
const WATCHED = '( (trap "" TERM; read _ <&3; kill -KILL 0) >/dev/null 2>&1 & ); exec "$@" 3<&-';

/** What a shell or a sandbox exits with when its child died of a signal. */
const SIGNAL_CODES = new Set(
  Object.entries(constants.signals)
    .filter(([name]) =>
      /^SIG(HUP|INT|QUIT|ILL|TRAP|ABRT|BUS|FPE|KILL|USR[12]|SEGV|PIPE|ALRM|TERM|XCPU|XFSZ|SYS)$/.test(name),
    )
    .map(([, number]) => 128 + number),
);

function lineSplitter(onLine: (line: string) => void): (chunk: Buffer) => void {
  const decoder = new StringDecoder();
  let partial = '';
  return (chunk) => {
    const [first = '', ...more] = decoder.write(chunk).split('\n');
    const lines = [partial.length < MAX_LINE ? partial + first : partial, ...more];
    partial = lines.pop() ?? '';
    lines.forEach(onLine);
  };
}

/** Runs a command to its end, in bounded time and memory, and leaves none of its processes behind. */
export async function execute(command: Command): Promise<Exit> {
  const { argv, cwd, owns, signal, onLine, mostBytes, secrets } = command;
  const started = performance.now();
  const output = new Capture(secrets, command.log);
  const stdout = new Capture(secrets);
  const env = { ...command.env, PWD: cwd, ...(owns ? { [markFor(owns)]: '1' } : {}) };
  const older = owns ? processIds() : undefined;
  const script = `${owns ? markingLimit(owns) : ''}${Number.isFinite(mostBytes) ? FIRST_TO_GO : ''}${WATCHED}`;
  const child = spawn('/bin/sh', ['-c', script, 'pawl', ...argv], {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });

  let stopped: Exit['ended'] | undefined;
  const timers: NodeJS.Timeout[] = [];
  const later = (ms: number, act: () => void): NodeJS.Timeout => {
    const timer = setTimeout(act, Math.min(ms, MAX_TIMER));
    timers.push(timer);
    return timer;
  };
  const killGroup = (how?: NodeJS.Signals) => child.pid !== undefined && kill(-child.pid, how);
  const stop = (why: Exit['ended']) => () => {
    stopped ??= why;
    killGroup('SIGTERM');
    later(1000, killGroup);
  };
  const cancel = stop('cancelled');
  later(command.timeoutMs, stop('timeout'));
  const idle = command.idleMs === undefined ? undefined : later(command.idleMs, stop('idle'));
  if (signal?.aborted) cancel();
  signal?.addEventListener('abort', cancel);

  let peakBytes: number | undefined;
  const onSample = (bytes: number) => {
    peakBytes = Math.max(peakBytes ?? 0, bytes);
    if (bytes <= (mostBytes ?? Infinity)) return;
    // There is no time to ask it politely.
    stopped ??= 'memory';
    killGroup();
  };
  const memoryWatch =
    owns && older && mostBytes && child.pid
      ? watchMemory(owns, child.pid, older, Number.isFinite(mostBytes), onSample)
      : undefined;

  const take = (chunk: Buffer) => {
    idle?.refresh();
    output.add(chunk);
    command.onOutput?.(chunk);
  };
  child.stderr.on('data', take);
  child.stdout.on('data', take).on('data', (chunk: Buffer) => stdout.add(chunk));
  if (onLine)
    child.stdout.on(
      'data',
      lineSplitter((line) => onLine(line) && later(GRACE_MS, stop('lingered'))),
    );
  child.stdin.on('error', () => {});
  // Through a copy, so that the talk's end doesn't close the pipe on its last output.
  const talk = command.converse?.(child.stdin, child.stdout.pipe(new PassThrough())).then(() => {
    child.stdin.end();
    if (child.exitCode === null && child.signalCode === null) later(GRACE_MS, stop('lingered'));
  });
  if (!talk) child.stdin.end(command.input);
  const drained = Promise.all(
    [child.stdout, child.stderr].map((pipe) => new Promise((done) => pipe.on('close', done))),
  );

  const code = await new Promise<number>((resolve) => {
    child.on('exit', (status, killedBy) => resolve(killedBy ? 128 + constants.signals[killedBy] : (status ?? 1)));
    child.on('error', (error) => {
      take(Buffer.from(error.message));
      resolve(127);
    });
  });
  const durationMs = Math.round(performance.now() - started);
  const natural =
    child.signalCode || SIGNAL_CODES.has(code) ? 'signal' : code === 126 || code === 127 ? 'unstarted' : 'exit';
  const ended = stopped ?? natural;
  clearInterval(memoryWatch);
  killGroup();
  if (owns) await reap(owns, older);
  // A process that got away may hold the pipes open for ever.
  await Promise.race([drained, new Promise<void>((resolve) => later(1000, resolve))]);
  await Promise.race([talk, new Promise<void>((resolve) => later(1000, resolve))]);
  for (const pipe of child.stdio) pipe?.destroy();
  timers.forEach(clearTimeout);
  signal?.removeEventListener('abort', cancel);

  const { text, sha256 } = output.finish();
  const { truncated } = output;
  return {
    ended,
    code,
    durationMs,
    output: text,
    outputSha256: sha256,
    truncated,
    stdout: stdout.finish().text,
    peakBytes,
  };
}

/** Why a command gave no answer, or undefined if it ran to an exit code of its own. */
export function mishap({ ended, code, durationMs }: Exit): string | undefined {
  const seconds = `${Math.round(durationMs / 100) / 10} s`;
  return {
    exit: undefined,
    lingered: undefined,
    signal: `crashed or was killed (exit ${code})`,
    timeout: `timed out after ${seconds}`,
    memory: 'took too much memory, and was ended',
    idle: `fell silent, and was ended after ${seconds}`,
    cancelled: 'was cancelled',
    unstarted: `could not be started (exit ${code})`,
  }[ended];
}

/** The end of a command's output. If it failed, what the sandbox kept from it follows, since that may be the cause. */
export const outputOf = (
  { output, code, obstacles = [] }: Pick<Exit, 'output' | 'code' | 'obstacles'>,
  most: number,
): string => [tail(output, most), ...(code === 0 ? [] : obstacles)].join('\n');
