import { createInterface } from 'node:readline/promises';
import type { CliContext } from './context.ts';
import { write } from './render/write.ts';

const streamOf = ({ json }: CliContext): NodeJS.WriteStream => (json ? process.stderr : process.stdout);

/** Prints something ahead of a command's answer. */
export function say(context: CliContext, text: string): void {
  write(streamOf(context), text);
}

/** Anything but a yes is a no, the end of input too. */
export async function confirm(context: CliContext, question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: streamOf(context) });
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const answer = await Promise.race([terminal.question(`${question} [y/N] `).catch(() => ''), closed]);
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
