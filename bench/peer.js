import { execFileSync, spawnSync } from 'node:child_process';

export const peerOption = { peer: { type: 'string' } };

/** Whether another tool refuses a change. Its command gets the diff of `revisions` on stdin, and exits 1 to refuse. */
export function askPeer(command, cwd, ...revisions) {
  const input = execFileSync('git', ['diff', ...revisions], { cwd, maxBuffer: 1 << 28 });
  return spawnSync(command, { cwd, input, shell: true, stdio: ['pipe', 'ignore', 'inherit'] }).status === 1;
}
