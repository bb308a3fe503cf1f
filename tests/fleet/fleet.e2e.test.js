import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { certificate, freePort, postgres, temporal } from '../support/servers.js';
import {
  alive,
  BASE,
  CHORES,
  chore,
  codeFor,
  honest,
  lacks,
  monitor,
  quickWorld,
  STORY,
  task,
  testsFor,
  UNSANDBOXED,
  until,
} from '../support/world.js';

const said = (process, text) => until(() => (process.seen.stdout + process.seen.stderr).includes(text));

describe.skipIf(lacks('temporal'))('a fleet', () => {
  let server;
  beforeAll(async () => {
    server = await temporal();
  });
  afterAll(() => server.close());

  /** A committed goal, with a remote. */
  function fleet({ env, ...options }) {
    const w = quickWorld({ ...options, env: { TEMPORAL_ADDRESS: server.address, ...env } });
    w.commit('plan');
    const worker = (name, ...flags) => w.clone(name).pawl('worker', '--name', name, '--host', 'command', ...flags);
    const jobRefs = () => w.git('ls-remote', 'origin', 'refs/pawl/jobs/*');
    return { ...w, worker, jobRefs };
  }

  test.skipIf(lacks('postgres'))(
    'of three workers makes the tree of a local run, landing each of 36 tasks once, whatever is killed, frozen or restarted',
    async () => {
      const database = await postgres();
      onTestFinished(() => database.close());
      const ids = Array.from({ length: 36 }, (_, n) => `t${n}`);
      // Each writes what its predecessor wrote and its own name, so the tree shows that it was built on that one's work.
      const story = ids.map((id, n) => chore(id, n >= 12 ? `- after: t${n - 12}` : '')).join('');
      const run =
        'n=$((${PAWL_TASK#t} - 12)); { cat t$n.txt 2>/dev/null; echo $PAWL_TASK; } > $PAWL_TASK.txt; while [ -e $HOME/hold ]; do touch $HOME/held-$WORKER; sleep 0.1; done';
      const goal = { story, intake: 'waves: flow\nbudget: { attempts: 1 }' };
      const config = { ...UNSANDBOXED, test: 'true', heartbeat: '4s', agents: { default: { host: 'command', run } } };
      const treeIn = (clone) => clone.git('ls-tree', 'pawl/g').replace(/.*\t\.pawl\n/, '');
      const local = quickWorld({ ...goal, config });
      const localRun = local.approveAndRun('--jobs', '2');

      const w = fleet({
        ...goal,
        config: { ...config, ledger: 'postgres' },
        env: { PAWL_DATABASE_URL: await database.database() },
      });
      const hire = (name) =>
        w.pawlWith(
          { cwd: w.clone(name).root, env: { WORKER: name } },
          'worker',
          '--name',
          name,
          '--host',
          'command',
          '--jobs',
          '1',
        );
      const workers = { a: hire('a'), b: hire('b'), c: hire('c') };
      const [elsewhere, third] = [w.clone('elsewhere'), w.clone('third')];
      await w.approve();
      expect((await localRun).code).toBe(0);
      let coordinator = w.run('--fleet', '--jobs', '4');
      const landings = () => coordinator.seen.stderr.split('landed as').length;
      const progress = (more, from = landings()) => until(() => landings() >= from + more);
      /** Does something while that worker's agent is at work. */
      const midAttempt = async (name, act) => {
        w.sh('rm -f ../home/held-*; touch ../home/hold');
        await until(() => existsSync(join(w.dir, `home/held-${name}`)));
        await act();
        w.sh('rm ../home/hold');
      };

      await progress(5);
      await midAttempt('a', () => workers.a.child.kill('SIGKILL'));
      await said(coordinator, 'A worker was lost');
      workers.d = hire('d');

      await midAttempt('b', () => workers.b.child.kill('SIGSTOP'));
      await until(() => coordinator.seen.stderr.split('A worker was lost').length > 2);
      workers.b.child.kill('SIGCONT');

      expect(await third.pawl('run', '--fleet')).toMatchObject({
        code: 1,
        out: expect.stringContaining('already running'),
      });
      await midAttempt('c', async () => {
        coordinator.child.kill('SIGKILL');
        await coordinator;
        coordinator = elsewhere.pawl('run', '--fleet', '--jobs', '4', '--json');
        await said(workers.c, 'was called off');
      });

      await progress(3);
      await server.stop();
      await server.start();
      await progress(3);
      await database.stop();
      await database.start();
      await progress(3);
      expect((await third.pawl('run', '--fleet')).code).toBe(1);

      const { code, json } = await coordinator;
      expect([code, json.tasks.map(({ attempts }) => attempts)]).toEqual([0, ids.map(() => 1)]);
      expect(treeIn(elsewhere)).toBe(treeIn(local));
      const events = await w.events();
      const landed = events.filter(({ type }) => type === 'task.landed').map(({ task: id }) => id);
      expect([landed.toSorted(), elsewhere.git('rev-list', '--count', 'main..pawl/g')]).toEqual([ids.toSorted(), '36']);
      expect([...new Set(events.flatMap(({ worker }) => worker ?? []))].sort()).toEqual(['a', 'b', 'c', 'd']);
      for (const clone of [w, elsewhere, third]) expect((await clone.pawl('verify')).code).toBe(0);
      expect([(await elsewhere.pawl('verify', 'main..pawl/g')).code, w.jobRefs()]).toEqual([0, '']);
    },
    480_000,
  );

  test('on SQLite has the same gates, reviews, monitors and replans, and shows neither Temporal nor the remote any of the work', async () => {
    const heldOut = { 'test/a.heldout.test.js': testsFor('a')['test/a.test.js'].replace('a(1), 2', 'a(4321), 4322') };
    const w = fleet({
      story: task('a').replace('test/a.test.js', 'test/a.*') + monitor('up', 'true'),
      intake: 'replan: { every: 1 }\ndone: [test -f src/a.js]',
      config: { reviewer: true, held_out: true },
      script: {
        ...honest('a'),
        'tester a': { write: { ...testsFor('a'), ...heldOut } },
        'builder a 1': { write: { ...codeFor('a'), 'stray.txt': 'REFUSED-WORK' }, print: 'AGENT-SAID' },
        reviewer: { print: '{"approve": true, "reason": "fine"}' },
        planner: { sh: `printf '${chore('b').replaceAll('\n', '\\n')}' >> ${STORY}` },
      },
    });
    w.worker('far');
    await w.approve();
    const { code, json, out } = await w.run('--fleet');
    expect([code, w.landed(), json.changed, json.monitors[0].state]).toEqual([0, ['a'], [STORY], 'healthy']);
    expect(out).toMatch(/a refused \(attempt 1 of 3\)\s+scope\s+stray.txt/);
    expect(w.calls().map(({ role }) => role)).toEqual(['tester', 'builder', 'builder', 'reviewer', 'planner']);
    expect(w.read('.git/pawl/logs/g/a/builder-1/agent.log')).toContain('AGENT-SAID');
    const { predicate } = JSON.parse(w.git('notes', '--ref', 'pawl', 'show', 'pawl/g'));
    expect([predicate.worker, predicate.red.worker, predicate.heldOut.worker]).toEqual(['far', 'far', 'far']);

    const objectsOf = (repository) => w.sh(`git -C ../${repository} cat-file --batch-all-objects --batch`);
    expect(objectsOf('origin.git')).not.toMatch(/REFUSED-WORK|AGENT-SAID|a\(4321|You are the/);
    expect(objectsOf('far')).not.toContain('4321), 4322');
    const id = /refs\/pawl\/jobs\/[\w/-]+\/agent-[\w-]+/.exec(server.cli('workflow', 'list', '--limit', '8').stdout)[0];
    const payloads = [...server.cli('workflow', 'show', '-w', id, '-o', 'json').stdout.matchAll(/"data": "(.*)"/g)].map(
      ([, data]) => JSON.parse(atob(data)),
    );
    expect([...new Set(payloads.flatMap((one) => (typeof one === 'object' ? Object.keys(one) : [])))].sort()).toEqual([
      'commit',
      'heartbeatMs',
      'key',
      'kind',
      'queue',
      'ref',
      'refs',
      'tries',
    ]);
    expect([w.jobRefs(), w.git('ls-remote', '--heads', 'origin').split('\n').length]).toEqual(['', 1]);
  });

  test('waits for a worker that has the host, and an interrupted run ends the agent there', async () => {
    const w = fleet({
      story: chore('a'),
      config: { ...UNSANDBOXED, test: 'true' },
      script: { builder: { sh: 'echo $$ > $OUT/pid; exec sleep 100' } },
    });
    w.clone('other').pawl('worker', '--host', 'api');
    await w.approve();
    const run = w.run('--fleet');
    await said(run, 'serves the host command yet');
    const worker = w.worker('near');
    await until(() => existsSync(join(w.dir, 'out/pid')));
    run.child.kill('SIGINT');
    expect([(await run).code, w.jobRefs()]).toEqual([130, '']);
    await until(() => !alive(Number(readFileSync(join(w.dir, 'out/pid'), 'utf8'))));
    expect((await w.status()).tasks[0]).toMatchObject({ state: 'ready', attempts: 0 });
    worker.child.kill('SIGTERM');
    expect((await worker).stdout).toMatch(/near did \d jobs?/);
  });

  test.skipIf(lacks('sandbox', 'landlock'))(
    'works through TLS with an API key, and its agents reach neither that, Temporal, nor the credentials of the remote',
    async () => {
      const probe = `node -e "require('net').connect(process.argv[1], '127.0.0.1').on('connect', () => { console.log('open'); process.exit() }).on('error', (e) => console.log(e.code))"`;
      const w = fleet({ story: chore('a'), files: BASE, config: { test: 'true' } });
      const { cert, key } = certificate(w.dir);
      const door = createSecureServer({ cert: readFileSync(cert), key: readFileSync(key) });
      const behind = connect(`http://${server.address}`).on('error', () => {});
      door.on('stream', (stream, headers) => {
        stream.on('error', () => {});
        if (headers.authorization !== 'Bearer SECRET-key')
          return stream.respond(
            { 'content-type': 'application/grpc', 'grpc-status': 16, 'grpc-message': 'wrong API key' },
            { endStream: true },
          );
        const passed = behind.request({ ...headers, ':scheme': 'http' }).on('error', () => {});
        const trailers = {};
        passed.on('trailers', (sent) => Object.assign(trailers, sent));
        passed.on(
          'response',
          (sent) =>
            stream.destroyed ||
            stream.respond(sent, { waitForTrailers: !sent['grpc-status'], endStream: Boolean(sent['grpc-status']) }),
        );
        stream.on('wantTrailers', () => stream.sendTrailers(trailers)).on('close', () => passed.close(8));
        stream.pipe(passed).pipe(stream);
      });
      await once(door.listen(0, '127.0.0.1'), 'listening');
      onTestFinished(() => {
        door.close();
        behind.destroy();
      });
      const { port } = door.address();

      const clone = w.clone('far');
      clone.git('config', 'http.extraHeader', 'Authorization: Bearer SECRET-header');
      writeFileSync(join(w.dir, 'home/.git-credentials'), 'https://me:SECRET-stored@example.com');
      const look = `{ env; cat /proc/*/environ ~/.git-credentials ${clone.root}/.git/config; } 2>&1 | grep -ac 'SECRE[T]-'; ${probe} ${port}; ${probe} ${server.port}`;
      w.configure({
        test: 'true',
        sandbox: 'require',
        agents: { default: { host: 'command', run: `{ ${look}; } > a.txt` } },
      });
      await w.approve();

      const env = {
        TEMPORAL_ADDRESS: `localhost:${port}`,
        TEMPORAL_API_KEY: 'SECRET-key',
        TEMPORAL_TLS_SERVER_CA_CERT_PATH: cert,
      };
      const refused = await w.pawlWith({ env: { ...env, TEMPORAL_API_KEY: 'other' } }, 'run', '--fleet');
      expect(refused).toMatchObject({ code: 4, out: expect.stringContaining('wrong API key') });
      w.pawlWith(
        {
          cwd: clone.root,
          env: { ...env, GITHUB_TOKEN: 'SECRET-token', PAWL_DATABASE_URL: 'postgres://me:SECRET-db@localhost/db' },
        },
        'worker',
      );
      expect((await w.pawlWith({ env }, 'run', '--fleet')).code).toBe(0);
      // The last is a port that the worker was not told of, and shows that the network is otherwise open.
      expect(w.git('show', 'pawl/g:a.txt').split('\n')).toEqual(['0', 'EACCES', 'open']);
    },
  );

  test('says what it lacks: a remote, or a server', async () => {
    const w = fleet({ story: chore('a'), script: CHORES });
    await w.approve();
    expect(await w.run('--fleet')).toMatchObject({ code: 2, out: expect.stringContaining('git remote add origin') });
    const gone = { address: `127.0.0.1:${await freePort()}` };
    w.clone('other');
    expect(await w.pawlWith({ env: { TEMPORAL_ADDRESS: gone.address } }, 'worker')).toMatchObject({
      code: 4,
      out: expect.stringContaining(`Temporal at ${gone.address} can't be used: Connection refused`),
    });
  });
});
