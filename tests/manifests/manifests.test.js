import { expect, test } from 'vitest';
import { lockChanges, manifestChanges } from '../../src/manifests/changes.ts';

const added = (path, after) => [{ path, status: 'added', kind: 'file', after }];

const YARN_1 = '"@s/a@^1", "@s/a@^1.1":\n  version "1.2.0"\n  dependencies:\n    b "2"\n\nb@2:\n  version "2.0.0"\n';
const pnpm = (version, a, b) =>
  `lockfileVersion: ${version}\npackages:\n  ${a}:\n    resolution: { integrity: x }\n  ${b}:\n    resolution: { integrity: y }\n`;

test.each([
  ['yarn 1', 'yarn.lock', `# yarn lockfile v1\n\n${YARN_1}`],
  ['yarn 1 without its header', 'yarn.lock', YARN_1],
  [
    'yarn 4',
    'yarn.lock',
    '__metadata:\n  version: 8\n\n"@s/a@npm:^1":\n  version: 1.2.0\n\n"b@npm:2":\n  version: 2.0.0\n',
  ],
  ['pnpm 7', 'pnpm-lock.yaml', pnpm('5.4', '/@s/a/1.2.0_b@2.0.0', '/b/2.0.0')],
  ['pnpm 8', 'pnpm-lock.yaml', pnpm("'6.0'", '/@s/a@1.2.0(b@2.0.0)', '/b@2.0.0')],
  ['pnpm 9', 'pnpm-lock.yaml', pnpm("'9.0'", "'@s/a@1.2.0'", 'b@2.0.0')],
])('a lockfile of %s gives each package with its version', async (_tool, path, text) => {
  const [{ after }] = await lockChanges(added(path, text));
  expect(new Set(after.map(({ name, version }) => `${name} ${version}`))).toEqual(new Set(['@s/a 1.2.0', 'b 2.0.0']));
});

test('setup.py gives the requirements that it lists or names, and none from a comment', async () => {
  const text = `BASE = ["a>=1", 'b[x]']  # not "c"\nsetup(name="mine", install_requires=BASE + ["d"], extras_require={"x": ["e"]})\n`;
  const [{ after }] = await manifestChanges(added('setup.py', text));
  expect(after.dependencies.map(({ name }) => name).sort()).toEqual(['a', 'b', 'd', 'e']);
});
