// Runs inside a command's network namespace. It carries connections to the proxy outside, which decides on each.

import { connect, createServer, type Socket } from 'node:net';
import type { Listener } from './sandbox.ts';

const [proxySocket = '', proxyPort = '', servicesJson = '[]'] = process.argv.slice(2);
const services: Listener[] = JSON.parse(servicesJson);

function carry(inside: Socket, service?: Listener): void {
  const outside = connect({ path: proxySocket, allowHalfOpen: true });
  inside.on('error', () => outside.destroy());
  outside.on('error', () => inside.destroy());
  const joinUp = () => inside.pipe(outside).pipe(inside);
  if (!service) return void joinUp();
  outside.write(`CONNECT ${service.address}:${service.port} HTTP/1.1\r\n\r\n`);
  outside.once('data', (answer: Buffer) => {
    if (!answer.toString('latin1').startsWith('HTTP/1.1 200')) return void inside.resetAndDestroy();
    inside.write(answer.subarray(answer.indexOf('\r\n\r\n') + 4));
    joinUp();
  });
}

/** An address that can't be had, such as IPv6 where there is none, is left closed. */
const listen = (address: string, port: number, service?: Listener) =>
  new Promise<unknown>((resolve) => {
    const server = createServer({ allowHalfOpen: true }, (inside) => carry(inside, service));
    server.on('error', resolve).listen(port, address, () => resolve(server));
  });

const addressesOf = ({ address }: Listener) => (address === '127.0.0.1' ? [address, '::1'] : [address]);

Promise.all([
  listen('127.0.0.1', Number(proxyPort)),
  ...services.flatMap((service) => addressesOf(service).map((address) => listen(address, service.port, service))),
]).then(() => process.stdout.write('listening\n'));
