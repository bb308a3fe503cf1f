// The only way out of a closed network. Each command has a proxy of its own, so what it was refused is known.

import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { RequestError, Server } from 'proxy-chain';
import { getProxyForUrl } from 'proxy-from-env';
import { entryFor, isLoopback, networkAllows, parseEntry } from '../../core/plan/network.ts';
import type { Env } from '../env.ts';
import { listeningPorts } from './listeners.ts';
import { type ClosedNetwork, PROXY_SOCKET, type Sandbox } from './sandbox.ts';

/** Above the ports that Linux hands out by itself, and one that no known service takes. */
const PORT_IN_NAMESPACE = 61_380;

export interface NetworkPolicy {
  allowed: readonly string[];
  /** Closed on every host, listed or not. */
  closedPorts: readonly number[];
}

export interface Proxy {
  network: ClosedNetwork;
  /** What points programs at it. */
  env: Env;
  /** The config entries that would have let the refused connections through. */
  blocked: Set<string>;
  close(): Promise<void>;
}

function variablesFor(port: number, env: Env): Env {
  const [url, direct] = [`http://127.0.0.1:${port}`, 'localhost,127.0.0.1,::1'];
  const java = ['http', 'https']
    .map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`)
    .join(' ');
  return {
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    http_proxy: url,
    https_proxy: url,
    NO_PROXY: direct,
    no_proxy: direct,
    ALL_PROXY: undefined,
    all_proxy: undefined,
    npm_config_proxy: url,
    npm_config_https_proxy: url,
    NODE_USE_ENV_PROXY: '1',
    YARN_HTTP_PROXY: url,
    YARN_HTTPS_PROXY: url,
    // Java reads no variable for this.
    MAVEN_OPTS: `${env.MAVEN_OPTS ?? ''} ${java} -Daether.connector.http.useSystemProperties=true`,
    GRADLE_OPTS: `${env.GRADLE_OPTS ?? ''} ${java}`,
  };
}

/** Listens at a socket file in `dir`. Such a path may have only 107 bytes, so it goes through the open folder. */
async function listenIn({ server }: Server, dir: string): Promise<number> {
  const folder = openSync(dir, 'r');
  // The library hangs up on a client with no address, and one that comes through a socket file has none.
  server.prependListener('connection', (client) =>
    Object.defineProperty(client, 'remoteAddress', { value: '127.0.0.1' }),
  );
  server.once('close', () => closeSync(folder));
  await once(server.listen(`/proc/self/fd/${folder}/${PROXY_SOCKET}`), 'listening');
  return PORT_IN_NAMESPACE;
}

export async function openProxy(
  { allowed, closedPorts }: NetworkPolicy,
  sandbox: Sandbox,
  temp: string,
  env: Env,
): Promise<Proxy> {
  const allows = (host: string, port: number) => networkAllows(allowed, host, port) && !closedPorts.includes(port);
  const running = listeningPorts();
  const listed = allowed
    .map(parseEntry)
    .flatMap(({ host, port }) => (isLoopback(host) && port ? { address: host, port } : []));
  const blocked = new Set<string>();
  const proxy = new Server({
    host: '127.0.0.1',
    port: 0,
    prepareRequestFunction({ hostname, port, isHttp }) {
      // The user's own proxy, if they have one, is still the way to the outside.
      const upstream = isLoopback(hostname) ? '' : getProxyForUrl(`${isHttp ? 'http' : 'https'}://${hostname}:${port}`);
      if (allows(hostname, Number(port))) return { upstreamProxyUrl: upstream || undefined };
      blocked.add(entryFor(hostname, Number(port)));
      throw new RequestError(`pawl's sandbox blocked ${hostname}, which "network" in its config doesn't list.`, 403);
    },
  });
  const proxyPort = sandbox.hasNetworkNamespace
    ? await listenIn(proxy, temp)
    : await proxy.listen().then(() => proxy.port);
  return {
    network: {
      proxyPort,
      allowedServices: [...listed, ...running].filter(({ address, port }) => allows(address, port)),
      blockedServices: running.filter(({ address, port }) => !allows(address, port)),
    },
    env: variablesFor(proxyPort, env),
    blocked,
    close: () => proxy.close(true),
  };
}
