import { Stop } from '../core/stop.ts';
import { knownGoals, situationOf } from '../project/authority.ts';
import { readClaimFiles } from '../project/claim-files.ts';
import { openProject } from '../project/project.ts';
import { resume } from '../usecases/status/resume.ts';
import { context, type HookReply, MAX_CONTEXT, type Payload } from './payload.ts';

const MOST_GOALS = 3;

/** After a restart or a compaction: the work that this chat holds, or else the goals that are under way. */
export async function onStart(payload: Payload): Promise<HookReply> {
  const project = openProject(payload.cwd, process.env);
  if (project instanceof Stop) return undefined;
  const claim = readClaimFiles(project.stateDir, project.clock.now()).find(({ chat }) => chat === payload.chat);
  const loop = claim && (await project.ledger.state(claim.goal)).loop;
  if (claim && loop)
    return context(
      payload,
      `You hold a pawl loop. Work only in ${claim.worktree}, until \`${loop.until}\` passes.\n\n${loop.objective}`,
    );
  if (claim) return context(payload, (await resume(project, claim.goal, { dirs: [claim.worktree] })).prompt);

  const open: { prompt: string }[] = [];
  for (const goal of await knownGoals(project)) {
    if (open.length >= MOST_GOALS || !(await situationOf(project, goal)).authority.holds) continue;
    const resumed = await resume(project, goal, { dirs: [payload.cwd] });
    if (resumed.route !== 'done') open.push(resumed);
  }
  const prompts = open.map(({ prompt }) => prompt.slice(0, MAX_CONTEXT / open.length - 100));
  return open.length > 0
    ? context(
        payload,
        ['pawl has work under way here. Go on with it only if the user wants that.', ...prompts].join('\n\n'),
      )
    : undefined;
}
