// The services that are listening on this machine now.

import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import type { Listener } from './sandbox.ts';

const LISTENING = '0A';
const ACCEPTS_CONNECTIONS = '00010000';

function tableOf(name: string): string[][] {
  const file = `/proc/net/${name}`;
  const rows = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(1) : [];
  return rows.map((row) => row.trim().split(/\s+/));
}

/** Linux gives an IPv4 address as hexadecimal, its last byte first. Any other address is reached as `localhost` is. */
function addressOf(hex: string): string {
  const address = Buffer.from(hex, 'hex').reverse().join('.');
  return hex.length === 8 && address.startsWith('127.') ? address : '127.0.0.1';
}

export function listeningPorts(): Listener[] {
  if (process.platform === 'darwin') {
    const { stdout } = spawnSync('/usr/sbin/netstat', ['-an', '-p', 'tcp'], { encoding: 'utf8' });
    return [...(stdout ?? '').matchAll(/\.(\d+)\s+\*\.\*\s+LISTEN/g)].map(([, port]) => ({
      address: '127.0.0.1',
      port: Number(port),
    }));
  }
  return [...tableOf('tcp'), ...tableOf('tcp6')].flatMap(([, local = '', , state]) => {
    const [address = '', port = ''] = local.split(':');
    return state === LISTENING ? { address: addressOf(address), port: Number.parseInt(port, 16) } : [];
  });
}

export const listeningSocketFiles = (): string[] =>
  tableOf('unix').flatMap(([, , , flags, , , , ...words]) => {
    const path = words.join(' ');
    return flags === ACCEPTS_CONNECTIONS && /^\/(?!proc\/)/.test(path) ? path : [];
  });
