// A `command` agent that leaves its prompt and a copy of its folder at a desk, and waits for a model to work there.
//
// Give a model with a fresh context the desk's `prompt.md` and `folder/`, and save its last words as `answer.txt` beside them.
// A desk is named after the prompt and the files, so a later run takes the same answer only where it would ask the very same thing.
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { answerAt, deskFor } from '../relay.js';
import { git } from '../rig.js';

const [relay, calls] = process.argv.slice(2);
const prompt = readFileSync(0, 'utf8');
const desk = deskFor(relay, [prompt, git('.', 'rev-parse', 'HEAD^{tree}'), git('.', 'diff', 'HEAD')].join('\n'));
const folder = join(desk, 'folder');
const copy = (from, to, ...more) =>
  execFileSync('rsync', ['-ac', '--delete', '--exclude=/.git', ...more, `${from}/`, `${to}/`]);

if (!existsSync(join(desk, 'prompt.md'))) {
  mkdirSync(desk, { recursive: true });
  git('.', 'clone', '-q', '--depth=1', `file://${process.cwd()}`, folder);
  git(folder, 'remote', 'remove', 'origin');
  copy('.', folder);
  writeFileSync(join(desk, 'prompt.md'), prompt);
}
appendFileSync(calls, `${JSON.stringify({ role: process.env.PAWL_ROLE, characters: prompt.length, desk })}\n`);
while (!answerAt(desk)) await sleep(1000);
// The config names the folders of the run that first asked.
copy(folder, '.', '--exclude=/.pawl/config.yaml', '--exclude=/node_modules', '--filter=:- .gitignore');
console.log(answerAt(desk));
