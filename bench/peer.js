import { spawnSync } from 'node:child_process';

export const peerOption = { peer: { type: 'string' } };

/** Whether another tool refuses a change. Its command gets the diff on stdin, and exits 1 to refuse. */
export function askPeer(command, cwd, diff) {
  const { status, stderr } = spawnSync(command, {
    cwd,
    input: `${diff}\n`,
    shell: true,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  if (status !== 0 && status !== 1) throw new Error(`The peer exited ${status}: ${stderr}`);
  return status === 1;
}
