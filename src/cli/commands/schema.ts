import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { asset } from '../../assets.ts';
import { Stop } from '../../core/stop.ts';
import { suggest } from '../../core/text.ts';
import { namesIn } from '../../process/files.ts';
import type { Reply } from '../context.ts';

export async function schema(words: readonly string[]): Reply<'schema'> {
  const dir = asset('../schemas');
  const names = namesIn(dir).map((file) => file.replace(/\.json$/, ''));
  const name = words.join('-');
  if (name === '') return { json: { names }, text: names.join('\n') };
  if (!names.includes(name)) return new Stop('input', `There is no schema "${name}".`, suggest(name, names));
  const text = readFileSync(join(dir, `${name}.json`), 'utf8').trimEnd();
  return { json: JSON.parse(text), text, verbatim: true };
}
