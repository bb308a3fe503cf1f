// An order or a result, with the git objects that it names, as a commit that the remote can carry and can't read.
// Prompts, logs, held-out tests and work that no gate has seen are then safe even in a public remote.

import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { Config } from '../core/plan/config.ts';
import { Fault } from '../core/stop.ts';
import { commitTree } from '../git/commits.ts';
import { treeOfOneFile } from '../git/edit-trees.ts';
import type { Git } from '../git/git.ts';
import { packObjects, unpackObjects } from '../git/remote.ts';
import type { Kind, OrderOf, ResultOf } from '../jobs/registry.ts';

const CIPHER = 'aes-256-gcm';
const [NONCE, TAG] = [12, 16];
const FILE = 'parcel';

export interface Order<Of extends Kind = Kind> {
  kind: Of;
  order: OrderOf<Of>;
  config: Config;
  /** The goal's tip, which the remote has. */
  base: string;
}

export type Result<Of extends Kind = Kind> = { worker: string; log: string; notes: string[] } & (
  | { result: ResultOf<Of> }
  | { broken: string }
);

export const newKey = (): string => randomBytes(32).toString('base64');

/** Returns a commit on top of `base`. It carries those of `objects` that `base` lacks. */
export async function seal(
  git: Git,
  key: string,
  content: Order | Result,
  base: string,
  objects: readonly string[],
): Promise<string> {
  const pack = objects.length > 0 ? await packObjects(git, objects, base) : undefined;
  const plain = await promisify(gzip)(JSON.stringify({ content, pack: pack?.toString('base64') }));
  const nonce = randomBytes(NONCE);
  const cipher = createCipheriv(CIPHER, Buffer.from(key, 'base64'), nonce);
  const sealed = Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
  return commitTree(git, await treeOfOneFile(git, FILE, sealed), base, 'A job of the fleet');
}

/** Adds its objects to the repository. Only the holder of the key can have written its content. */
export async function unseal<Content extends Order | Result>(git: Git, key: string, commit: string): Promise<Content> {
  const sealed = (await git.objects([`${commit}:${FILE}`])).get(`${commit}:${FILE}`)?.bytes;
  if (!sealed) throw new Fault(`The fleet's commit ${commit} has no parcel.`);
  const decipher = createDecipheriv(CIPHER, Buffer.from(key, 'base64'), sealed.subarray(0, NONCE));
  decipher.setAuthTag(sealed.subarray(-TAG));
  const plain = Buffer.concat([decipher.update(sealed.subarray(NONCE, -TAG)), decipher.final()]);
  const { content, pack }: { content: Content; pack?: string } = JSON.parse(
    (await promisify(gunzip)(plain)).toString(),
  );
  if (pack) await unpackObjects(git, Buffer.from(pack, 'base64'));
  return content;
}
