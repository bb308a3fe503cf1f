import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT } from '../support/tools.js';
import { webServer } from '../support/web.js';
import { BASE, CHORES, CONFIG, chore, lacks, quickWorld } from '../support/world.js';

const evidenceOf = (w) => JSON.parse(w.git('notes', '--ref', 'pawl', 'show', 'pawl/g')).predicate;
const get = (url, flags = '') => `curl -sSf --max-time 20 ${flags} ${url}`;

describe.skipIf(lacks('sandbox'))('with a closed network', () => {
  test('an agent reaches the listed services and no other, by the proxy, directly or by a socket file', async () => {
    const [listed, other, far] = [await webServer(), await webServer(), await webServer({ address: '127.0.0.2' })];
    const socket = join(ROOT, `.cache/service-${process.pid}.sock`);
    let connections = 0;
    const service = createServer((client) => client.end(`${++connections}`)).listen(socket);
    onTestFinished(() => service.close());
    const tries = [
      get(listed.url),
      get(`localhost:${listed.port}`),
      get(listed.url, "--noproxy ''"),
      get(other.url),
      get(other.url, "--noproxy ''"),
      get(far.url),
      get(far.url, "--noproxy '*'"),
      get('localhost', `--unix-socket ${socket}`),
    ];
    const w = quickWorld({
      guards: {},
      story: chore('a'),
      config: { test: 'true', network: [`localhost:${listed.port}`] },
      script: { builder: { sh: `{ ${tries.join('; ')}; true; } > a.txt` } },
    });
    const { code, stderr } = await w.approveAndRun();
    expect([code, w.git('show', 'pawl/g:a.txt'), other.requests, far.requests, connections], stderr).toEqual([
      0,
      'hellohellohello',
      [],
      [],
      0,
    ]);
    expect(stderr).toContain(`network: [localhost:${listed.port}, ${other.host}, ${far.host}]`);
    expect(evidenceOf(w)).toMatchObject({ network: [`localhost:${listed.port}`], secrets: 'readable' });
  });

  test('a socket file in a folder that the agent may read or write is closed, also in /tmp, unless it is listed itself', async () => {
    const w = quickWorld({ story: chore('a') });
    const sockets = ['repo/a b.sock', 'out/own.sock', 'home/near.sock', 'home/listed.sock'].map((name) =>
      join(w.dir, name),
    );
    const reached = [];
    for (const socket of sockets) {
      const service = createServer((client) => client.end(`${reached.push(socket)}`)).listen(socket);
      onTestFinished(() => service.close());
    }
    w.script({
      builder: { sh: `${sockets.map((path) => get('localhost', `--unix-socket '${path}'`)).join('; ')}; touch a.txt` },
    });
    w.configure({ test: 'true', network: [], readable: ['~', '~/listed.sock'] });
    expect([(await w.approveAndRun()).code, reached]).toEqual([0, sockets.slice(-1)]);
  });

  test("a suite's own server works, even on a port that the machine has taken", async () => {
    const taken = await webServer();
    const own = `require('http').createServer((_, r) => r.end('mine')).listen(${taken.port}, '127.0.0.1', async () =>
      process.exit((await (await fetch('${taken.url}')).text()) === 'mine' ? 0 : 1));`;
    const w = quickWorld({
      files: { 'own.cjs': own },
      story: chore('a'),
      script: CHORES,
      config: { test: 'node own.cjs', network: [] },
    });
    expect([(await w.approveAndRun()).code, taken.requests]).toEqual([0, []]);
  });

  test('a suite that fails for want of a service is told the line that allows it, and that line works', async () => {
    const database = await webServer();
    const suite = `node -e "require('net').connect(${database.port}, '127.0.0.1', () => process.exit())"`;
    const w = quickWorld({ story: chore('a'), script: CHORES, config: { test: suite, network: [] } });
    const [, line] = /`(network: .*?)`/.exec((await w.pawl('doctor')).out);
    w.configure({ test: suite, ...parse(line) });
    expect([line, (await w.approveAndRun()).code]).toEqual([`network: [${database.host}]`, 0]);
  });

  test.each([
    ['auto', 0],
    ['require', 4],
  ])('where it cannot be closed, sandbox: %s says so and exits %i', async (sandbox, exit) => {
    const w = quickWorld({ story: chore('a'), script: CHORES, config: { test: 'true', sandbox, network: [] } });
    w.write({
      '../bin/bwrap': `#!/bin/sh\ncase "$*" in *--unshare-net*) echo no namespace >&2; exit 1;; esac\nexec ${w.sh('command -v bwrap')} "$@"\n`,
    });
    w.env.PATH = `${w.dir}/bin:${w.env.PATH}`;
    const { code, out } = await w.approveAndRun();
    expect([code, out]).toEqual([exit, expect.stringMatching(/network.*no namespace/)]);
    if (exit === 0) expect(evidenceOf(w).network).toBe('open');
  });
});

test("init hides secrets, and lists the host's API and the project's registries", async () => {
  const files = { ...BASE, 'go.mod': 'module m\n', '.npmrc': 'registry=https://npm.example.com/all/\n' };
  const w = quickWorld({ files, config: null, story: null, env: { ANTHROPIC_BASE_URL: 'http://127.0.0.1:9999' } });
  await w.pawl('init', '--test', 'true');
  const { secrets, network } = parse(w.read(CONFIG));
  const wanted = ['api.anthropic.com', '127.0.0.1:9999', 'registry.npmjs.org', 'npm.example.com', 'proxy.golang.org'];
  expect([secrets, network, network.includes('pypi.org')]).toEqual(['hidden', expect.arrayContaining(wanted), false]);
});
