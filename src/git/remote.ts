import { setTimeout } from 'node:timers/promises';
import { Fault, messageOf } from '../core/stop.ts';
import type { Git } from './git.ts';

const REMOTE = 'origin';
const TIMEOUT_MS = 10 * 60_000;
/** The waits before a transfer is tried again. Pushes that meet at a remote's locks fail, and so does a network. */
const WAITS_MS = [100, 1000, 4000];

export const remoteUrl = (git: Git, remote = REMOTE): Promise<string | undefined> =>
  git.tryRun(['config', `remote.${remote}.url`]);

export const hasRemote = async (git: Git): Promise<boolean> =>
  (await git.tryRun(['remote', 'get-url', REMOTE])) !== undefined;

async function transfer(git: Git, args: string[], waits = WAITS_MS): Promise<string> {
  try {
    return await git.run(args, { timeoutMs: TIMEOUT_MS });
  } catch (error) {
    const [wait, ...later] = waits;
    if (wait !== undefined) return setTimeout(wait).then(() => transfer(git, args, later));
    const fix = `Check that this clone can fetch from "${REMOTE}", and push there, without being asked for a password.`;
    throw new Fault(messageOf(error).replace(/\/\/[^/\s]+@/g, '//'), fix);
  }
}

/** Sets refs in the remote, and deletes others. */
export async function push(
  git: Git,
  set: Readonly<Record<string, string>>,
  drop: readonly string[] = [],
): Promise<void> {
  const specs = [...Object.entries(set).map(([ref, commit]) => `${commit}:${ref}`), ...drop.map((ref) => `:${ref}`)];
  if (specs.length > 0)
    await transfer(git, [
      'push',
      '--quiet',
      '--no-follow-tags',
      '--no-signed',
      '--recurse-submodules=no',
      REMOTE,
      ...specs,
    ]);
}

/** Sets a ref in the remote only if that is still at `expected`, so that nothing which came meanwhile is overwritten. */
export async function pushOver(git: Git, ref: string, commit: string, expected: string | undefined): Promise<void> {
  const flags = [
    '--quiet',
    '--no-follow-tags',
    '--recurse-submodules=no',
    `--force-with-lease=${ref}:${expected ?? ''}`,
  ];
  await transfer(git, ['push', ...flags, REMOTE, `${commit}:${ref}`], []);
}

/** Brings the objects of a ref, or of a refspec. It writes no FETCH_HEAD, which is the user's. */
export async function fetch(git: Git, spec: string, remote = REMOTE): Promise<void> {
  const quietly = [
    '--quiet',
    '--no-tags',
    '--no-write-fetch-head',
    '--no-recurse-submodules',
    '--no-auto-gc',
    '--refmap=',
  ];
  await transfer(git, ['fetch', ...quietly, '--', remote, spec]);
}

/** The commit of each of the remote's refs that match. */
export async function remoteRefs(git: Git, pattern: string, remote = REMOTE): Promise<Map<string, string>> {
  const rows = (await transfer(git, ['ls-remote', '--', remote, pattern])).split('\n').filter(Boolean);
  return new Map(rows.map((row) => [row.slice(row.indexOf('\t') + 1), row.slice(0, row.indexOf('\t'))]));
}

/** A remote's host, and its project's path there. A folder on this machine has neither. */
export function addressOf(url = ''): { host: string; path: string } {
  const [, host = '', path = ''] =
    /^(?:\w+:\/\/)?(?:[^@/]+@)?([\w-][\w.-]*)(?::\d+\/|[:/])(.+?)(?:\.git)?\/?$/.exec(url) ?? [];
  return { host, path };
}

/** The paths of a fork and of the project that it was made from, such as `me/shop` and `team/shop`. */
export interface Fork {
  own: string;
  upstream: string;
}

/** `origin` is a fork where `upstream` is another project of the same forge, unless gh or glab has been told that `origin` is the base. */
export async function forkIn(git: Git): Promise<Fork | undefined> {
  const upstream = addressOf(await remoteUrl(git, 'upstream'));
  if (
    !upstream.path ||
    (await git.tryRun(['config', '--get-regexp', '^remote\\.origin\\.(gh|glab)-resolved$', '^base$']))
  )
    return undefined;
  const own = addressOf(await remoteUrl(git));
  // SSH's settings give a host other names, such as `work` or `github.com-work`.
  const isSameHost = !own.host.includes('.') || own.host.includes(upstream.host);
  const isOther = own.path !== '' && own.path.toLowerCase() !== upstream.path.toLowerCase();
  return isSameHost && isOther ? { own: own.path, upstream: upstream.path } : undefined;
}

/** Whether a push reached the remote, which then said no. git tells that only in words. */
export const wasRejected = (error: unknown): boolean => messageOf(error).includes('[remote rejected]');

/** A pack of those `objects`, and of all that they hold, that `base` lacks. */
export function packObjects(git: Git, objects: readonly string[], base: string): Promise<Buffer> {
  const input = `${[...objects, `^${base}`, `^${base}^{tree}`].join('\n')}\n`;
  return git.bytes(['pack-objects', '--quiet', '--revs', '--stdout'], { input });
}

export const unpackObjects = (git: Git, input: Buffer): Promise<string> => git.run(['unpack-objects', '-q'], { input });
