import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pawl, scratch, target, write } from './rig.js';
import { featuresIn } from './tasks.js';

/** A `git` that stands first on the PATH notes each start. */
function gitStartsFor(tasks) {
  const dir = scratch();
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  write(dir, { 'bin/git': `#!/bin/sh\necho >> ${dir}/starts\nexec ${git} "$@"\n` });
  chmodSync(join(dir, 'bin/git'), 0o755);
  const { root, env } = featuresIn(dir, tasks, { test: 'node --test' });
  const run = pawl(root, ['run'], { ...env, PATH: `${dir}/bin:${env.PATH}` });
  if (run.status !== 0) throw new Error(run.stderr);
  return readFileSync(join(dir, 'starts')).length;
}

export default function processes() {
  const [one, six] = [gitStartsFor(1), gitStartsFor(6)];
  const each = (six - one) / 5;
  target('git processes for each further task', `${each.toFixed(0)}, and ${one} for a run of one`, each <= 40, '40');
}
