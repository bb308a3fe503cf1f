// Claude Code writes a prompt to its transcript only after the hook has ended. So the hook leaves this process behind, to
// make the grant if the transcript then says that a person typed it. Its first line of output is why it won't, or empty.
import { readFileSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Stop } from '../core/stop.ts';
import { personInChat } from '../project/person.ts';
import { openProject } from '../project/project.ts';
import { approve } from '../usecases/approve/approval.ts';
import type { Payload } from './payload.ts';
import { APPROVAL } from './prompt.ts';
import { sourceOf } from './transcript.ts';

const PATIENCE_MS = 30_000;

const payload: Payload = JSON.parse(readFileSync(0, 'utf8'));
const [, goal = '', code = ''] = APPROVAL.exec(payload.prompt.trim()) ?? [];
const project = openProject(payload.cwd, process.env);

async function typed(): Promise<boolean> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline && !sourceOf(payload); ) await sleep(25);
  return sourceOf(payload) === 'typed';
}

const person = project instanceof Stop ? project.message : personInChat(project, payload, typed);
writeSync(1, `${typeof person === 'string' ? person : ''}\n`);
if (typeof person !== 'string' && !(project instanceof Stop))
  person.then(async (vouched) => vouched && (await approve(project, goal, vouched, code, 'review')));
