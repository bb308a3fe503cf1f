// Scans pawl's own source, copied with its names changed until it is 50 MB.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLEARED, git, peakOf, repository, scratch, target } from './rig.js';

const BYTES = 50e6;
const ROOT = join(import.meta.dirname, '..');
const PROMISES = [
  'Add a `priority` option to `execute`',
  'Add capped exponential backoff to the retries',
  'Support sandboxed worktree snapshots',
  'Remove `overlap`',
];

export default function scan() {
  const sources = git(ROOT, 'ls-files', 'src/*.ts')
    .split('\n')
    .map((path) => [path, readFileSync(join(ROOT, path), 'utf8')]);
  const files = { 'TODO.md': PROMISES.map((text) => `- [ ] ${text}\n`).join('') };
  let bytes = 0;
  for (let copy = 0; bytes < BYTES; copy++) {
    // Eight files to one, as pawl's own are smaller than most.
    for (let at = 0; at < sources.length; at += 8) {
      const text = sources
        .slice(at, at + 8)
        .map(([, source]) => source.replace(/\b[a-z]+[A-Z]\w+/g, `$&${copy}`))
        .join('\n');
      files[`packages/p${copy}/${sources[at][0]}`] = text;
      bytes += text.length;
    }
  }
  const root = repository(scratch(), files);
  const env = { ...CLEARED, XDG_CACHE_HOME: scratch() };
  const run = () => peakOf(['-C', root, 'drift'], env);
  const [cold, warm] = [run(), run()];
  const rate = bytes / 1e6 / cold.seconds;
  target('cold scan', `${rate.toFixed(2)} MB/s`, rate >= 1, '1 MB/s or more');
  target(
    'warm scan',
    `${(cold.seconds / warm.seconds).toFixed(1)} times faster`,
    cold.seconds >= 10 * warm.seconds,
    '10 times',
  );
  target('memory on 50 MB of source', `${cold.megabytes.toFixed(0)} MB`, cold.megabytes <= 1024, '1 GB');
}
