import { resolve } from 'node:path';
import { CommanderError } from 'commander';
import { Fault, messageOf, Stop } from '../core/stop.ts';
import { type Answer, EXIT } from './door.ts';
import { type Action, programOf } from './program.ts';
import { renderStop } from './render/findings.ts';
import { paint } from './render/style.ts';

const words = process.argv.slice(2);
const json = words.slice(0, words.includes('--') ? words.indexOf('--') : undefined).includes('--json');

function stopFor(error: unknown): Stop | undefined {
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return undefined;
    const message = error.code === 'commander.help' ? 'A command is needed.' : error.message.replace(/^error: /, '');
    return new Stop('input', message, 'See `pawl --help`, or `pawl <command> --help`.');
  }
  if (error instanceof Fault) return new Stop('broken', error.message, error.fix);
  if (error instanceof Error && 'syscall' in error) {
    return new Stop(
      'broken',
      error.message,
      'Check that the path is accessible and that the disk has room, then try again.',
    );
  }
  const detail = process.env.PAWL_DEBUG && error instanceof Error ? `${error.stack}` : messageOf(error);
  return new Stop(
    'broken',
    `pawl failed: ${detail}`,
    'This is a bug. Run it again with PAWL_DEBUG=1, and report what that prints.',
  );
}

async function answer(): Promise<Answer | Stop | undefined> {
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

const result = await answer();
if (result instanceof Stop) {
  const { kind, message, fix, problems } = result;
  process.stderr.write(`${paint(renderStop(result))}\n`);
  if (json) process.stdout.write(`${JSON.stringify({ error: { kind, message, fix, problems } })}\n`);
  process.exitCode ??= EXIT[kind];
} else if (result) {
  if (json && result.exit) process.stderr.write(`${paint(result.text)}\n`);
  if (json || result.text) process.stdout.write(`${json ? JSON.stringify(result.json) : paint(result.text)}\n`);
  process.exitCode ??= result.exit ?? 0;
}
