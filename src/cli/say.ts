import { createInterface } from 'node:readline/promises';
import type { Door } from './door.ts';
import { write } from './render/write.ts';

const streamOf = ({ json }: Door): NodeJS.WriteStream => (json ? process.stderr : process.stdout);

/** Prints something ahead of a command's answer. */
export function say(door: Door, text: string): void {
  write(streamOf(door), text);
}

/** Anything but a yes is a no, the end of input too. */
export async function confirm(door: Door, question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: streamOf(door) });
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const answer = await Promise.race([terminal.question(`${question} [y/N] `).catch(() => ''), closed]);
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
