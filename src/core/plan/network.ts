// The config's `network`: the hosts that a sandboxed command may reach.

import * as z from 'zod';

/** A name or an address, which may begin with `*.` and may end with a port. */
const ENTRY = /^(\*\.)?([\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])(?::(\d{1,5}))?$/;

/** People paste addresses, so a scheme and a path are dropped. */
export const networkEntry = z.coerce
  .string()
  .transform((written) =>
    written
      .trim()
      .toLowerCase()
      .replace(/^\w+:\/\/([^/]*).*/, '$1'),
  )
  .refine((entry) => ENTRY.test(entry), {
    message: 'This is not a host.',
    params: {
      fix: 'Write a name such as example.com or "*.example.com", or a name and a port such as localhost:5432.',
    },
  });

/** The names of this machine's own loopback address are all one. */
const canonicalHost = (host: string): string =>
  /^(localhost|\[?::1\]?)$/i.test(host) ? '127.0.0.1' : host.toLowerCase().replace(/\.$/, '');

export const isLoopback = (host: string): boolean => /^127(\.\d+){3}$/.test(canonicalHost(host));

export function parseEntry(entry: string): { host: string; port?: number; subdomains: boolean } {
  const [, star, host = '', port] = ENTRY.exec(entry) ?? [];
  return {
    host: canonicalHost(host),
    port: port === undefined ? undefined : Number(port),
    subdomains: star !== undefined,
  };
}

export function networkAllows(network: readonly string[], host: string, port: number): boolean {
  const wanted = canonicalHost(host);
  return network.map(parseEntry).some((entry) => {
    const isNamed = entry.subdomains ? wanted.endsWith(`.${entry.host}`) : wanted === entry.host;
    return isNamed && (entry.port ?? port) === port;
  });
}

/** The narrowest entry that is natural for a host and a port. */
export const entryFor = (host: string, port?: number): string =>
  port === undefined || (!isLoopback(host) && (port === 80 || port === 443)) ? host : `${host}:${port}`;

/** The config's line for a list of hosts. */
export const networkLine = (network: readonly string[]): string =>
  `network: [${network.map((entry) => (/^[*[]/.test(entry) ? `"${entry}"` : entry)).join(', ')}]`;
