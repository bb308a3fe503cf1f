// The package as a user gets it: packed, and installed outside the checkout with install scripts off.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { temporal } from '../support/servers.js';
import { LTS, ROOT } from '../support/tools.js';
import { BASE, CHORES, chore, lacks, world } from '../support/world.js';

const prefix = mkdtempSync(join(tmpdir(), 'pawl-install-'));

beforeAll(() => {
  const npm = (...args) =>
    execFileSync('npm', [...args, '--ignore-scripts'], { cwd: prefix, encoding: 'utf8', stdio: 'pipe' });
  // A copy with no scripts, since packing would build again under the other tests.
  const { scripts: _, ...manifest } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  for (const name of manifest.files) cpSync(join(ROOT, name), join(prefix, 'source', name), { recursive: true });
  writeFileSync(join(prefix, 'source/package.json'), JSON.stringify(manifest));
  const [{ filename }] = JSON.parse(npm('pack', './source', '--json'));
  npm('install', '--global', '--prefix', prefix, '--prefer-offline', '--no-audit', `./${filename}`);
});
afterAll(() => rmSync(prefix, { recursive: true }));

const installed = (node, options) =>
  world({ ...options, env: { PATH: [join(prefix, 'bin'), dirname(node), process.env.PATH].join(':') } });

test.for([
  ['the Node that runs the tests', process.execPath],
  ['Node 26', LTS],
])('on %s, demo, check, drift, ui and schema work', async ([, node], { skip }) => {
  skip(node === LTS && lacks('lts'));
  const w = installed(node, { config: null, story: null, files: { ...BASE, 'TODO.md': '- [x] Add `double`\n' } });
  const json = (command) => JSON.parse(w.sh(`TMPDIR=${w.dir} pawl ${command} --json || true`));
  // The demo is slow, so each Node shows it in one of its two forms.
  if (node === LTS) expect(json('demo')).toMatchObject({ state: 'done', proof: 'per-test' });
  else
    expect(w.sh(`TMPDIR=${w.dir} pawl demo 2>&1`)).toMatch(
      /scripted[\s\S]*frozen-tests[\s\S]*dependency[\s\S]*git merge pawl\/csv-export[\s\S]*Pawl-Task: format/,
    );
  expect([json('drift').declarations[0].status, json('schema config').title]).toEqual(['IMPLEMENTED', 'pawl config']);
  w.write({ 'src/old.js': BASE['src/old.js'].replace('* 2', '* 3') });
  expect(json('check').findings).toMatchObject([
    { gate: 'green', message: expect.stringContaining('doubles passed before') },
  ]);

  const ui = spawn('pawl', ['ui', '--no-open', '--json'], { cwd: w.root, env: w.env });
  onTestFinished(() => ui.kill() && once(ui, 'exit'));
  const url = new URL(JSON.parse(await once(ui.stdout, 'data')).url);
  const headers = { authorization: `Bearer ${url.searchParams.get('token')}` };
  expect([
    (await fetch(url)).status,
    await (await fetch(new URL('/api/goals', url), { headers })).json(),
  ]).toMatchObject([200, { goals: [] }]);
});

test('the packages of a fleet are not installed, and whatever needs them prints the one command that does it', () => {
  const w = installed(process.execPath, { config: { ledger: 'postgres' } });
  const home = join(prefix, 'lib/node_modules/pawl');
  const commandOf = (words) =>
    JSON.parse(w.sh(`PAWL_DATABASE_URL=postgres:///none pawl ${words} --json || true`)).error.fix;
  expect(existsSync(join(home, 'node_modules/@temporalio'))).toBe(false);
  for (const words of ['run --fleet', 'worker'])
    expect(commandOf(words)).toMatch(
      new RegExp(`^npm install --ignore-scripts --prefix ${home}/optional '@temporalio/.*'pg@\\S+'$`),
    );
  expect(commandOf('status')).toMatch(/optional 'pg@\S+'$/);
});

test.skipIf(lacks('temporal'))('with those packages where that command puts them, a fleet works', async () => {
  const server = await temporal();
  onTestFinished(() => server.close());
  const optional = join(prefix, 'lib/node_modules/pawl/optional');
  mkdirSync(optional);
  symlinkSync(join(ROOT, 'node_modules'), join(optional, 'node_modules'));
  const w = installed(process.execPath, { story: chore('a'), script: CHORES, config: { test: 'true' } });
  await w.approve();
  const [clone, env] = [w.clone('worker'), { ...w.env, TEMPORAL_ADDRESS: server.address }];
  const worker = spawn('pawl', ['worker'], { cwd: clone.root, env, stdio: 'ignore' });
  onTestFinished(() => worker.kill() && once(worker, 'exit'));
  const [code] = await once(spawn('pawl', ['run', '--fleet'], { cwd: w.root, env, stdio: 'ignore' }), 'exit');
  expect([code, w.landed()]).toEqual([0, ['a']]);
});
