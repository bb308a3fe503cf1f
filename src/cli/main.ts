import { resolve } from 'node:path';
import { CommanderError } from 'commander';
import { Fault, MAKE_ROOM, messageOf, Stop } from '../core/stop.ts';
import type { Outputs } from '../outputs/registry.ts';
import { EXIT } from './context.ts';
import type { Action } from './program/define.ts';
import { programOf } from './program/program.ts';
import { renderStop } from './render/findings.ts';
import { write } from './render/write.ts';

const words = process.argv.slice(2);
const json = words.slice(0, words.includes('--') ? words.indexOf('--') : undefined).includes('--json');

function stopFor(error: unknown): Stop | undefined {
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return undefined;
    const message = error.code === 'commander.help' ? 'A command is needed.' : error.message.replace(/^error: /, '');
    return new Stop('input', message, 'See `pawl --help`, or `pawl <command> --help`.');
  }
  if (/ENOSPC|EDQUOT|no space left|disk is full|disk quota/i.test(messageOf(error)))
    return new Stop('broken', messageOf(error), MAKE_ROOM);
  if (error instanceof Fault) return new Stop('broken', error.message, error.fix);
  if (error instanceof Error && 'syscall' in error) {
    return new Stop(
      'broken',
      error.message,
      'Check that the path is there, and readable or writable as it needs to be. Then try again.',
    );
  }
  const detail = process.env.PAWL_DEBUG && error instanceof Error ? `${error.stack}` : messageOf(error);
  return new Stop(
    'broken',
    `pawl failed: ${detail}`,
    'This is a bug. Run it again with PAWL_DEBUG=1, and report what that prints.',
  );
}

async function answer(): ReturnType<Action> {
  try {
    const chosen: Action[] = [];
    const program = programOf((action) => chosen.push(action));
    program.parse(words, { from: 'user' });
    return await chosen[0]?.({ dir: resolve(program.opts().C ?? '.'), env: process.env, json });
  } catch (error) {
    return stopFor(error);
  }
}

// A reader that has gone, as with `pawl log | head`, is no reason to abandon work or to complain.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

function print(result: Awaited<ReturnType<Action>>): void {
  if (result instanceof Stop) {
    const { kind, message, fix, problems } = result;
    write(process.stderr, renderStop(result));
    if (json)
      process.stdout.write(
        `${JSON.stringify({ error: { kind, message, fix, problems } } satisfies Outputs['error'])}\n`,
      );
    process.exitCode ??= EXIT[kind];
  } else if (result) {
    if (json && result.exit) write(process.stderr, result.text, result.verbatim);
    if (json) process.stdout.write(`${JSON.stringify(result.json)}\n`);
    else if (result.text) write(process.stdout, result.text, result.verbatim);
    process.exitCode ??= result.exit ?? 0;
  }
}

answer().then(print);
