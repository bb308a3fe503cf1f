// The profile for macOS is made here on any system. Only the public workflow's macOS job runs it.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { claude } from '../../src/hosts/claude.ts';
import { tempVariables } from '../../src/process/sandbox/sandbox.ts';
import { seatbeltProfile } from '../../src/process/sandbox/seatbelt.ts';

const home = realpathSync(mkdtempSync(join(tmpdir(), 'pawl-test-')));
afterAll(() => rmSync(home, { recursive: true }));
const made = (path) => mkdirSync(join(home, path), { recursive: true }) && join(home, path);
const [cache, worktree, temp, checkout, keychain] = [
  'cache',
  'cache/1/work',
  'cache/1/temp',
  'repo',
  'Library/Keychains',
].map(made);
const confinement = {
  temp,
  needs: [],
  hidden: [cache, keychain],
  readable: [],
  writable: [worktree],
  readOnly: [checkout],
};

/** The verdict of the last rule that matches, as macOS decides. */
function verdict(profile, operation, path) {
  const matching = [...profile.matchAll(/^\((allow|deny) ([^(]+)(.*)\)$/gm)].filter(
    ([, , operations, filters]) =>
      operations
        .trim()
        .split(' ')
        .some((named) =>
          named.startsWith('file-read') ? named.startsWith(operation) : operation.startsWith(named.replace('*', '')),
        ) &&
      [...filters.matchAll(/\((subpath|literal) "(.*?)"\)/g)].some(
        ([, kind, named]) => path === named || (kind === 'subpath' && path.startsWith(`${named}/`)),
      ),
  );
  return matching.at(-1)?.[1] ?? (operation === 'file-write' ? 'deny' : 'allow');
}

test.each([
  ['file-write', '/private/var/folders/x/T/cc.o', 'allow'],
  ['file-write', join(worktree, 'a'), 'allow'],
  ['file-write', join(checkout, 'a'), 'deny'],
  ['file-read', join(cache, '1'), 'allow'],
  ['file-read', cache, 'allow'],
  ['file-read', join(cache, '2/work/a'), 'deny'],
  ['file-read', join(keychain, 'login'), 'deny'],
  ['file-write-unlink', join(home, 'Library'), 'deny'],
  ['file-write-unlink', join(worktree, 'a'), 'allow'],
  ['network-outbound', join(cache, 'daemon.sock'), 'deny'],
  ['network-outbound', join(worktree, 'own.sock'), 'allow'],
])('%s of %s: %s', (operation, path, wanted) => {
  expect(verdict(seatbeltProfile(confinement), operation, path)).toBe(wanted);
});

test('Claude Code can save a refreshed token, and its shell and zsh have a temp folder that they may write', () => {
  const profile = seatbeltProfile({ ...confinement, writable: claude.state({ HOME: home }).writable });
  const { CLAUDE_CODE_TMPDIR, TMPPREFIX } = tempVariables(temp);
  const paths = [join(keychain, 'login'), CLAUDE_CODE_TMPDIR, TMPPREFIX];
  expect(paths.map((path) => verdict(profile, 'file-write', path))).toEqual(['allow', 'allow', 'allow']);
});

test("a closed network leaves loopback open, but for the machine's own services", () => {
  const network = { proxyPort: 9, allowedServices: [], blockedServices: [{ address: '127.0.0.1', port: 5432 }] };
  expect(seatbeltProfile({ ...confinement, network })).toMatch(
    /\(deny network\*\)[\s\S]*allow network-outbound \(remote ip "localhost:\*"[\s\S]*deny network-outbound \(remote ip "localhost:5432"/,
  );
  expect(seatbeltProfile(confinement)).not.toContain('(deny network*)');
});

test.each(['job-creation', 'lsopen', 'appleevent-send', 'file-mount', 'file-unmount'])(
  '%s is denied everywhere',
  (operation) => {
    expect(seatbeltProfile(confinement)).toMatch(new RegExp(`^\\(deny [^(]*${operation}[^(]*\\)$`, 'm'));
  },
);
