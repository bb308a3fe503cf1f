import { type Finding, placeOf } from '../core/finding.ts';
import { hashOf } from '../core/hash.ts';
import { isOutcome } from '../core/outcome.ts';
import { Stop } from '../core/stop.ts';
import { inert } from '../core/text.ts';
import { findRepository } from '../git/git.ts';
import { locate } from '../git/locate.ts';
import { treeOf } from '../git/trees.ts';
import { type ClaimFile, readClaimFiles, writeClaimFile } from '../project/claim-files.ts';
import { UNWATCHED } from '../project/progress.ts';
import { openProject, type Project } from '../project/project.ts';
import { judgeChatLoop } from '../usecases/loop/chat-loop.ts';
import { submit } from '../usecases/outside/submit.ts';
import { claimedTree } from '../workspace/claimed.ts';
import { type HookReply, MAX_CONTEXT, type Payload } from './payload.ts';
import { bind } from './tool.ts';

const letGo = (why: string): HookReply => ({ systemMessage: `pawl: ${inert(why)}` });

function sendBack(lead: string, findings: readonly Finding[], fix: string): HookReply {
  const rows = findings
    .filter(({ severity }) => severity === 'block')
    .map((one) => `- [${one.gate}] ${placeOf(one)} ${one.message}\n  ${one.fix}`);
  return {
    decision: 'block',
    reason: inert([`pawl: ${lead}`, rows.join('\n').slice(0, MAX_CONTEXT), fix].filter(Boolean).join('\n')),
  };
}

async function judge(project: Project, claim: ClaimFile): Promise<HookReply> {
  const { goal, task, worktree } = claim;
  if (task === null) {
    const round = await judgeChatLoop(project, claim, UNWATCHED);
    if (round instanceof Stop) return letGo(round.message);
    if (round.over || 'reason' in round.verdict)
      return letGo(round.over ?? ('reason' in round.verdict ? round.verdict.reason : ''));
    return sendBack('The loop is not done.', round.verdict.findings, `Go on in ${worktree}.`);
  }
  const result = await submit(project, goal, task, { dirs: [worktree] }, undefined, UNWATCHED);
  if (result instanceof Stop) return letGo(`${result.message} ${result.fix}`);
  return result.open && (result.verdict === 'refused' || result.verdict === 'passed')
    ? sendBack(result.reason, result.findings, result.fix)
    : letGo(`${result.reason} ${result.fix}`);
}

/** A chat that holds a task or a loop ends its turn on pawl's verdict, and not on its own claim to be done. */
export async function onStop(payload: Payload): Promise<HookReply> {
  const project = openProject(payload.cwd, process.env);
  if (project instanceof Stop) return undefined;
  const { stateDir } = project;
  const all = readClaimFiles(stateDir, project.clock.now());
  bind(
    stateDir,
    all.find(({ lease }) => lease === locate(payload.cwd)?.claim?.lease),
    payload.chat,
  );
  const claim = all.find(({ chat }) => chat === payload.chat);
  const repository = claim && findRepository(claim.repository, process.env);
  if (!claim || !repository || repository instanceof Stop) return undefined;

  // To be sent back again with nothing changed could go on for ever.
  const found = await claimedTree(repository, claim.worktree);
  // Work that is too large to be stored has no tree, and is known again by what was said of it.
  const tree = isOutcome(found) ? hashOf(found) : found;
  const untouched = tree === (await treeOf(repository.git, claim.start));
  const name = claim.task ?? claim.goal;
  if (tree === claim.judged || (untouched && payload.stopActive))
    return letGo(`${name} is not done, and nothing has changed since it was last judged.`);
  writeClaimFile(stateDir, { ...claim, judged: tree });
  return untouched
    ? sendBack(
        `You hold ${name}, and have changed nothing in ${claim.worktree}.`,
        [],
        'Do the work there, or leave a question in PAWL_ASK.md.',
      )
    : judge(project, claim);
}
