// Real servers, each a test's own, so that it may restart them.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import pg from 'pg';
import { POSTGRES, TEMPORAL } from './tools.js';

export const PASSWORD = 'a-password-for-tests';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A self-signed certificate for localhost. */
export function certificate(dir) {
  const [cert, key] = ['server.crt', 'server.key'].map((name) => join(dir, name));
  const subject = [
    '-subj',
    '/CN=localhost',
    '-addext',
    'subjectAltName=DNS:localhost',
    '-addext',
    'basicConstraints=CA:FALSE',
  ];
  const kind = ['-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-days', '2'];
  execFileSync('openssl', ['req', ...kind, ...subject, '-out', cert, '-keyout', key], { stdio: 'ignore' });
  return { cert, key };
}

async function server(dir, launch, isUp, signal) {
  let child;
  const start = async () => {
    child = launch();
    while (!(await isUp())) {
      if (child.exitCode !== null) throw new Error(`${child.spawnfile} exited ${child.exitCode}`);
      await setTimeout(100);
    }
  };
  const stop = () => child.exitCode === null && child.signalCode === null && child.kill(signal) && once(child, 'exit');
  await start();
  return {
    start,
    stop,
    async close() {
      await stop();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

/** It takes only TLS and a password, and is stopped as by a crash. */
export async function postgres() {
  const [dir, port] = [mkdtempSync(join(tmpdir(), 'pawl-postgres-')), await freePort()];
  // It refuses to run as root.
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody']));
  const user = process.getuid() === 0 ? { uid: id('-u'), gid: id('-g') } : {};
  const { cert, key } = certificate(dir);
  const [data, password] = [join(dir, 'data'), join(dir, 'password')];
  writeFileSync(password, PASSWORD);
  if (user.uid) for (const path of [dir, cert, key, password]) chownSync(path, user.uid, user.gid);
  const options = { ...user, cwd: dir, stdio: 'ignore' };
  execFileSync(
    join(POSTGRES, 'initdb'),
    ['-D', data, '-U', 'pawl', '-A', 'scram-sha-256', '--pwfile', password, '-E', 'UTF8', '--no-locale', '--no-sync'],
    options,
  );
  writeFileSync(join(data, 'pg_hba.conf'), 'hostssl all all 127.0.0.1/32 scram-sha-256\n');
  const settings = {
    port,
    listen_addresses: '127.0.0.1',
    unix_socket_directories: dir,
    ssl: 'on',
    ssl_cert_file: cert,
    ssl_key_file: key,
  };
  const urlOf = (database) =>
    `postgres://pawl:${PASSWORD}@localhost:${port}/${database}?sslmode=verify-full&sslrootcert=${cert}`;
  const sql = async (url, statement) => {
    const client = new pg.Client(url).on('error', () => {});
    await client.connect();
    return client.query(statement).finally(() => client.end());
  };
  const running = await server(
    dir,
    () =>
      spawn(
        join(POSTGRES, 'postgres'),
        ['-D', data, ...Object.entries(settings).flatMap((pair) => ['-c', pair.join('=')])],
        options,
      ),
    () => sql(urlOf('postgres'), 'SELECT 1').catch(() => false),
    'SIGQUIT',
  );
  let made = 0;
  const database = async () => {
    const name = `test${++made}`;
    await sql(urlOf('postgres'), `CREATE DATABASE ${name}`);
    return urlOf(name);
  };
  return { ...running, port, database, sql };
}

export async function temporal() {
  const [dir, port] = [mkdtempSync(join(tmpdir(), 'pawl-temporal-')), await freePort()];
  const address = `127.0.0.1:${port}`;
  const env = { PATH: process.env.PATH, HOME: dir };
  const cli = (...args) =>
    spawnSync(TEMPORAL, [...args, '--address', address], { env, encoding: 'utf8', maxBuffer: 1 << 28 });
  const args = [
    'server',
    'start-dev',
    '--headless',
    '--ip',
    '127.0.0.1',
    '--port',
    `${port}`,
    '--db-filename',
    join(dir, 'temporal.db'),
  ];
  const running = await server(
    dir,
    () => spawn(TEMPORAL, args, { env, stdio: 'ignore' }),
    () => cli('operator', 'namespace', 'describe', '-n', 'default').status === 0,
    'SIGKILL',
  );
  return { ...running, port, address, cli };
}
