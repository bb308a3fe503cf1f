import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { homeOf, type Location } from '../git/locate.ts';
import { type ClaimFile, readClaimFiles, writeClaimFile } from '../project/claim-files.ts';
import { type HookReply, type Payload, textOf } from './payload.ts';

const EDITS = /^(write|edit|multiedit|notebookedit|apply_patch|patch)$/i;

const real = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(real(dirname(path)), basename(path));
const existing = (path: string): string => (existsSync(path) ? path : existing(dirname(path)));
const under = (dir: string, path: string): boolean => path.startsWith(`${dir}/`);

/** The paths that an edit tool names. The text of a shell command is never read: the gates judge the tree. */
function targetsOf({ tool, input, cwd }: Payload): string[] {
  if (!EDITS.test(tool)) return [];
  const patch = [input.command, input.patchText, input.input].map(textOf).join('\n');
  const patched = [...patch.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm)].map(
    ([, path]) => path,
  );
  return [input.file_path, input.notebook_path, input.filePath, input.path, ...patched]
    .map(textOf)
    .filter(Boolean)
    .map((path) => real(resolve(cwd, path.trim())));
}

/** A claim belongs to the first chat that is seen working on it, and to no other. */
export function bind(stateDir: string, holding: ClaimFile | undefined, chat: string): void {
  if (holding && holding.chat === undefined && chat) writeClaimFile(stateDir, Object.assign(holding, { chat }));
}

function objection(path: string, { commonDir }: Location, chat: string): string | undefined {
  const stateDir = join(commonDir, 'pawl');
  if (
    ['pawl', 'refs/pawl', 'refs/heads/pawl', 'refs/notes/pawl'].some((own) => under(join(commonDir, own), `${path}/`))
  ) {
    return `${path} is pawl's own state, which only pawl writes. Use its commands.`;
  }
  const all = readClaimFiles(stateDir, Date.now());
  const inside = all.find(({ worktree }) => under(worktree, path));
  if (inside) {
    bind(stateDir, inside, chat);
    const file = path.slice(inside.worktree.length + 1);
    if (new RegExp(inside.writable).test(file)) return undefined;
    return `${file} is outside ${inside.task ?? inside.goal}, which may write only ${inside.told}. If it needs more, say so in PAWL_ASK.md.`;
  }
  const claim = all.find((one) => one.chat === chat && under(one.home, path));
  return (
    claim && `You hold ${claim.task ?? claim.goal}, and ${path} is in the user's checkout. Work in ${claim.worktree}.`
  );
}

export function beforeTool(payload: Payload): HookReply {
  for (const path of targetsOf(payload)) {
    const homes = [homeOf(existing(path)), homeOf(payload.cwd)];
    const reason = homes
      .map(
        (home, at) =>
          home && (at === 0 || home.commonDir !== homes[0]?.commonDir) && objection(path, home, payload.chat),
      )
      .find(Boolean);
    if (reason)
      return {
        hookSpecificOutput: {
          hookEventName: payload.event,
          permissionDecision: 'deny',
          permissionDecisionReason: `pawl: ${reason}`,
        },
      };
  }
  return undefined;
}

/** The MCP server doesn't know which chat called it, and this hook does. */
export function afterTool({ tool, response, chat }: Payload, { commonDir }: Location): HookReply {
  const stateDir = join(commonDir, 'pawl');
  const said = tool.endsWith('claim') ? JSON.stringify(response ?? '') : '';
  bind(
    stateDir,
    readClaimFiles(stateDir, Date.now()).find(({ lease }) => said.includes(lease)),
    chat,
  );
  return undefined;
}
