import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { asset } from '../assets.ts';
import { codeFault } from '../core/grant.ts';
import { Stop } from '../core/stop.ts';
import { resolveGoal } from '../project/authority.ts';
import { openProject } from '../project/project.ts';
import { propose } from '../usecases/approve/approval.ts';
import { context, type HookReply, type Payload } from './payload.ts';
import { APPROVAL } from './prompt.ts';

/** Starts the process that waits for the transcript, and returns why it won't, if it won't. */
async function witness(payload: Payload): Promise<string | undefined> {
  const child = spawn(process.execPath, [asset('witness.cjs')], { detached: true, stdio: ['pipe', 'pipe', 'ignore'] });
  child.stdin.end(JSON.stringify(payload));
  const [said] = await Promise.race([
    once(child.stdout, 'data'),
    once(child, 'exit').then(() => ['it could not be checked']),
  ]);
  child.stdout.destroy();
  child.unref();
  return `${said}`.trim() || undefined;
}

/** The hook's firing proves nothing, so this grants nothing itself. It checks the code, and leaves the rest to the witness. */
export async function onApproval(payload: Payload): Promise<HookReply> {
  const [, named = '', code = ''] = APPROVAL.exec(payload.prompt.trim()) ?? [];
  const tell = (text: string): HookReply => ({ ...context(payload, `pawl: ${text}`), systemMessage: `pawl: ${text}` });
  const project = openProject(payload.cwd, process.env);
  if (project instanceof Stop) return undefined;
  const goal = await resolveGoal(project, named);
  const proposal = goal instanceof Stop ? goal : await propose(project, goal);
  if (proposal instanceof Stop) return tell(`Nothing was approved. ${proposal.message} ${proposal.fix}`);
  const fault = codeFault(proposal.state, proposal.plan.files, code);
  if (fault) return tell(`Nothing was approved. ${fault} See the plan and its code: pawl plan show ${named}`);

  const inTerminal = `the user must run this in a terminal of their own: pawl approve ${named} ${code}`;
  const doubt =
    payload.host === 'claude'
      ? await witness(payload)
      : "this host doesn't tell a line that a person typed from one that it, or an agent, sent";
  if (doubt) return tell(`Nothing was approved: ${doubt}. So ${inTerminal}`);
  return tell(
    `${named} is approved as soon as this chat's transcript shows that a person typed that line. Go on with: pawl run ${named}\nIf that says it is not approved, ${inTerminal}`,
  );
}
