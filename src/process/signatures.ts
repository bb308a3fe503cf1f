import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Signature } from '../core/events.ts';
import { Fault, Stop } from '../core/stop.ts';
import type { Env } from './env.ts';
import { removeTree } from './files.ts';

/** A signature made for one purpose is worthless for the other, and for git's. */
export type Purpose = 'pawl-evidence' | 'pawl-grant';

function keygen(args: string[], input: string, env: Env): { ok: boolean; stdout: string; stderr: string } {
  const { status, stdout, stderr, error } = spawnSync('ssh-keygen', ['-Y', ...args], { input, env, encoding: 'utf8' });
  if (error && status === null)
    throw new Fault(`ssh-keygen could not be run: ${error.message}.`, 'Install OpenSSH 8.2 or later.');
  return { ok: status === 0, stdout, stderr: stderr.trim() };
}

export function sign(text: string, purpose: Purpose, key: string, signer: string, env: Env): Signature | Stop {
  const { ok, stdout, stderr } = keygen(['sign', '-q', '-n', purpose, '-f', key], text, env);
  return ok
    ? { signer, value: stdout }
    : new Stop('input', `Signing with ${key} failed: ${stderr}`, 'Name an SSH private key.');
}

/** Why `allowedSigners` doesn't vouch for `text`, if it doesn't. */
export function signatureFault(
  text: string,
  purpose: Purpose,
  signature: Signature | undefined,
  allowedSigners: string,
  env: Env,
): string | undefined {
  if (!signature) return 'it is not signed';
  if (!existsSync(allowedSigners)) return `there is no allowed-signers file at ${allowedSigners}`;
  const dir = mkdtempSync(join(tmpdir(), 'pawl-signature-'));
  try {
    writeFileSync(join(dir, 'signature'), signature.value);
    const { ok } = keygen(
      ['verify', '-n', purpose, '-f', allowedSigners, '-I', signature.signer, '-s', join(dir, 'signature')],
      text,
      env,
    );
    return ok
      ? undefined
      : `its signature is not one by "${signature.signer}" that ${allowedSigners} accepts for this content`;
  } finally {
    removeTree(dir);
  }
}
