// A test that fails only for want of what pawl kept from it must not be excused as one that failed before.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { webServer } from '../support/web.js';
import { BASE, CHORES, chore, lacks, nodeTest, quickWorld } from '../support/world.js';

/** The test swallows the error, so nothing that it prints names what it lacked. */
function needing(expression, { env, files } = {}) {
  const body = `return (async () => ${expression})().catch(() => null).then((got) => assert.equal(got, 'hello'))`;
  const w = quickWorld({
    files: { ...BASE, 'test/needs.test.js': nodeTest("import fs from 'node:fs';", ['gets a greeting', body]) },
    config: { network: [], secrets: 'hidden', secret_variables: [] },
    story: chore('a'),
    script: CHORES,
    env,
  });
  w.commit();
  w.write(files ?? {});
  return w;
}

const fetching = (url) => `(await fetch(${url})).text()`;

describe.skipIf(lacks('sandbox'))('a test that passes in the checkout', () => {
  test('stops a run and a check for want of a closed port, and the line that is named mends it', async () => {
    const { url, host } = await webServer();
    const w = needing(fetching(`'${url}'`));
    const stopped = await w.approveAndRun();
    expect([stopped.code, w.calls(), stopped.json.reason]).toEqual([
      4,
      [],
      expect.stringContaining(`\`network: [${host}]\``),
    ]);
    w.write({ 'README.md': 'new\n' });
    expect((await w.pawl('check', '--base', 'HEAD', '--json')).json).toMatchObject({
      verdict: 'broken',
      reason: expect.stringContaining(`network: [${host}]`),
    });
    w.configure({ network: [host] });
    expect((await w.approveAndRun()).json.state).toBe('done');
  });

  test('names just what it needs of an ignored file, a port, a hidden store, a file in /tmp and a variable', async () => {
    const { url, host } = await webServer();
    const inTmp = mkdtempSync('/tmp/pawl-fixture-');
    onTestFinished(() => rmSync(inTmp, { recursive: true }));
    writeFileSync(`${inTmp}/data`, '');
    const reads = [`process.env.HOME + '/.aws/credentials'`, `'${inTmp}/data'`].map(
      (path) => `fs.readFileSync(${path})`,
    );
    const w = needing(`(${reads}, process.env.DB_PASS.length, ${fetching("fs.readFileSync('url.local', 'utf8')")})`, {
      env: { DB_PASS: 'dummy-4711', OTHER_TOKEN: 'dummy-0815' },
      files: { 'url.local': url, 'other.local': '', '../home/.aws/credentials': '', '../home/.kube/config': '' },
    });
    const { reason } = (await w.approveAndRun()).json;
    expect(reason.match(/`[^`]+`|want of \S+/g)).toEqual([
      'want of url.local,',
      `\`network: [${host}]\``,
      `\`readable: [~/.aws, ${inTmp}]\``,
      '`secret_variables: [DB_PASS]`',
    ]);
  });

  test('stops a run where it skips itself for want of a variable', async () => {
    const w = needing("'hello'", { env: { DATABASE_URL: 'postgres://shop:dummy-4711@db.invalid/shop' } });
    w.write({
      'test/needs.test.js': w
        .read('test/needs.test.js')
        .replace("greeting',", "greeting', { skip: !process.env.DATABASE_URL },"),
    });
    w.commit();
    expect((await w.approveAndRun()).json.reason).toMatch(
      /is skipped for want of.*`secret_variables: \[DATABASE_URL\]`/s,
    );
  });

  test('is told from one that fails there too, which is only reported', async () => {
    const { url } = await webServer();
    const w = needing(`(await ${fetching(`'${url}'`)}).toUpperCase()`);
    const { json, stderr } = await w.approveAndRun();
    expect([json.state, stderr]).toEqual(['done', expect.stringContaining('1 test failed before the goal began')]);
  });
});
