import { expect, test } from 'vitest';
import { manifestChanges } from '../../src/manifests/changes.ts';
import { staleLocksOf } from '../../src/manifests/stale-locks.ts';

const NPM = '{"dependencies": {"left-pad": "1"}}';
const PYPROJECT = '[project]\nname = "shop"\ndependencies = ["Left_Pad"]';

async function stale(path, after, locks, changed) {
  const manifests = await manifestChanges([{ path, status: 'added', kind: 'file', after }]);
  const read = async (paths) => new Map(Object.entries(locks).filter(([file]) => paths.includes(file)));
  return (await staleLocksOf(manifests, changed, read)).map(({ file }) => file);
}

test.each([
  ['package.json', NPM, 'package-lock.json', '"node_modules/left-pad": {}'],
  ['package.json', NPM, 'pnpm-lock.yaml', 'packages:\n  left-pad@1.3.0:\n'],
  ['package.json', NPM, 'yarn.lock', 'left-pad@1:\n'],
  ['package.json', NPM, 'bun.lock', '"left-pad": ["left-pad@1.3.0"]'],
  ['pyproject.toml', PYPROJECT, 'uv.lock', 'name = "left-pad"'],
  ['pyproject.toml', PYPROJECT, 'poetry.lock', 'name = "left-pad"'],
  ['Pipfile', '[packages]\nleft-pad = "*"', 'Pipfile.lock', '"left-pad": {}'],
  ['requirements.in', 'left-pad', 'requirements.txt', 'left-pad==1.3'],
  ['Cargo.toml', '[dependencies]\nleft_pad = "1"', 'Cargo.lock', 'name = "left_pad"'],
  ['go.mod', 'module m\nrequire example.com/left/pad/v2 v2.0.0', 'go.sum', 'example.com/left/pad/v2 v2.0.0 h1:x'],
  ['Gemfile', 'gem "left-pad"', 'Gemfile.lock', '    left-pad (1.3)'],
  ['composer.json', '{"require": {"left/pad": "1"}}', 'composer.lock', '"name": "left/pad"'],
  [
    'build.gradle',
    "dependencies { implementation 'left:pad:1.3' }",
    'gradle.lockfile',
    'left:pad:1.3=compileClasspath',
  ],
])('a package that %s gains (%j) must be in %s', async (path, manifest, lock, updated) => {
  expect(await stale(path, manifest, { [lock]: 'left-pad-more' }, [])).toEqual([lock]);
  expect(await stale(path, manifest, { [lock]: 'left-pad-more' }, [lock])).toEqual([lock]);
  expect(await stale(path, manifest, { [lock]: updated }, [lock])).toEqual([]);
  expect(await stale(path, manifest, {}, [])).toEqual([]);
});

test("a workspace's lockfile answers for its members, though it has the package for another, and for no other folder", async () => {
  const locks = { 'pnpm-lock.yaml': 'importers:\n  packages/shop:\npackages:\n  left-pad@1.3.0:\n' };
  expect(await stale('packages/shop/package.json', NPM, locks, [])).toEqual(['pnpm-lock.yaml']);
  expect(await stale('examples/package.json', NPM, locks, [])).toEqual([]);
});
