import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf, Stop } from '../core/stop.ts';
import { decode } from '../core/text.ts';
import type { CliContext } from './context.ts';

/** The bytes of a file that the user named, or of standard input for `-`. Reading stops at the limit. */
export async function readBytes({ dir }: CliContext, name: string, mostMiB: number): Promise<Buffer | Stop> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of name === '-' ? process.stdin : createReadStream(resolve(dir, name))) {
      size += chunk.length;
      if (size > mostMiB << 20)
        return new Stop('input', `${name} is over the limit of ${mostMiB} MiB.`, 'Split it into smaller files.');
      chunks.push(chunk);
    }
  } catch (error) {
    return new Stop('input', `${name} can't be read: ${messageOf(error)}.`, 'Name a file, or - for standard input.');
  }
  return Buffer.concat(chunks);
}

export async function readText(context: CliContext, name: string, mostMiB: number): Promise<string | Stop> {
  const bytes = await readBytes(context, name, mostMiB);
  const text = bytes instanceof Stop ? bytes : decode(bytes);
  return typeof text === 'string' && text.includes('\0')
    ? new Stop('input', `${name} is not text.`, 'Save it as UTF-8.')
    : text;
}
