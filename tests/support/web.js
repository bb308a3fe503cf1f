import { existsSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A server on loopback that serves a folder, or says hello. */
export async function webServer({ folder, address = '127.0.0.1' } = {}) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    const file = folder && join(folder, decodeURIComponent(request.url));
    if (!file) return response.end('hello');
    return existsSync(file) && statSync(file).isFile()
      ? response.end(readFileSync(file))
      : response.writeHead(404).end();
  });
  await new Promise((resolve) => server.listen(0, address, resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const host = `${address}:${server.address().port}`;
  return { host, url: `http://${host}`, port: server.address().port, requests };
}
