// Relays a reviewer's prompt to a model that is not on this machine's path, and its answer back.
//
// The first run of a bench leaves `prompt.md` and a copy of the worktree in a folder of its own for each case. Give a model with a
// fresh context just those two, and save what it says as `answer.txt` beside them. The next run takes that as the reviewer's words.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from './rig.js';

/** Its name says nothing of the case. */
export const deskFor = (relay, name) => join(relay, createHash('sha256').update(name).digest('hex').slice(0, 5));

export const answerAt = (desk) =>
  existsSync(join(desk, 'answer.txt')) ? readFileSync(join(desk, 'answer.txt'), 'utf8') : undefined;

/** A `command` agent that leaves its question at the desk, and sets no exam. */
export function asking(desk) {
  mkdirSync(desk, { recursive: true });
  const run = `cat > ${quote(desk)}/prompt.md; rm -rf ${quote(desk)}/folder; cp -a . ${quote(desk)}/folder; echo '{"approve": true}'`;
  return { host: 'command', run, state: desk };
}

/** A `command` agent that says what is in a file. */
export const saying = (file) => ({ host: 'command', run: `cat ${quote(file)}` });
