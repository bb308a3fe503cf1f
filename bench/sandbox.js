import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { approve, CLEARED, median, pawl, repository, scratch, target, write } from './rig.js';

const CHECKS = 20;
const SETTINGS = {
  'no sandbox': { sandbox: 'off' },
  'the sandbox': { sandbox: 'require' },
  'the sandbox, a closed network and hidden secrets': {
    sandbox: 'require',
    network: ['example.com'],
    secrets: 'hidden',
  },
};

/** The time from the start of one command to the start of the next, in a run whose commands do nothing else. */
function timePerCommand(settings) {
  const dir = scratch();
  const root = repository(join(dir, 'repo'), { README: '' });
  const checks = Array.from(
    { length: CHECKS },
    (_, n) => `perl -MTime::HiRes=time -e 'print "at ", time, " # ${n}\\n"'`,
  );
  write(root, {
    '.pawl/config.yaml': JSON.stringify({
      test: 'true',
      agents: { default: { host: 'command', run: 'echo > note' } },
      ...settings,
    }),
    '.pawl/goals/g/intake.md': '# Sandbox\n',
    '.pawl/goals/g/stories/s.md': `## a: Note\n- kind: chore\n- files: note\n${checks.map((check) => `- check: ${check}\n`).join('')}`,
  });
  approve(root, 'g');
  const run = pawl(root, ['run', 'g'], { ...CLEARED, XDG_CACHE_HOME: join(dir, 'cache') });
  if (run.status !== 0) throw new Error(run.stderr);
  const log = readFileSync(join(root, '.git/pawl/logs/g/a/builder-1/gates.log'), 'utf8');
  const times = [...log.matchAll(/^at ([\d.]+)/gm)].map(([, seconds]) => seconds * 1000);
  return median(times.slice(1).map((time, at) => time - times[at]));
}

export default function sandbox() {
  const [[, bare], ...confined] = Object.entries(SETTINGS).map(([name, settings]) => [name, timePerCommand(settings)]);
  for (const [name, ms] of confined)
    target(
      `what a command costs with ${name}`,
      `${Math.round(ms - bare)} ms more, ${(ms / bare).toFixed(1)} times the ${Math.round(bare)} ms without`,
      ms - bare < 100,
      'under 100 ms more',
    );
}
