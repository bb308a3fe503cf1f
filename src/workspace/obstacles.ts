// Tells a person when the sandbox is what stood in a command's way, and which line of the config would clear it.

import { relative } from 'node:path';
import { entryFor, networkAllows, networkLine } from '../core/plan/network.ts';
import { CONFIG_FILE } from '../core/plan/paths.ts';
import { inert } from '../core/text.ts';
import { escapeRegExp } from '../patterns/regexp.ts';
import type { Env } from '../process/env.ts';
import { isInside } from '../process/files.ts';
import type { ClosedNetwork } from '../process/sandbox/sandbox.ts';
import { some } from '../prose/phrases.ts';

/** How programs that ignore the proxy say that they could not look a name up. */
const FAILED_LOOKUPS = [
  /(?:ENOTFOUND|EAI_AGAIN) ([\w.-]+)/g,
  /(?:resolve|unknown) host(?:name)?:? '?([\w-]+\.[\w.-]*\w)/gi,
  /(?:lookup|Failed to resolve|UnknownHostException:) '?([\w-]+\.[\w.-]*\w)/g,
];
const REFUSED = /ECONNREFUSED|Connection refused|(Couldn't|Failed to|Unable to) connect|Connection error/i;

/** What a tool says when it finds no login, without naming the file that it looked in. */
const MISSING_LOGIN: [store: RegExp, symptom: RegExp][] = [
  [/\.aws$/, /Unable to locate credentials|Could not load credentials/i],
  [/\.kube$/, /no configuration has been provided|localhost:8080 was refused/],
  [/gcloud$/, /default credentials/i],
  [/\/gh$/, /gh auth login/],
  [
    /(npmrc|yarnrc.*|pip\.conf|settings\.xml|gradle\.properties)$/,
    /\b(E40[134]|ENEEDAUTH|401 Unauthorized|status code:? 401)\b/,
  ],
];

const approveAgain = `in ${CONFIG_FILE}, and approve the goal again`;

export function withheldVariablesNote(output: string, withheld: readonly string[]): string | undefined {
  const wanted = withheld.filter((name) => new RegExp(`\\b${escapeRegExp(name)}\\b`).test(output));
  if (wanted.length === 0) return undefined;
  return `pawl keeps ${some(wanted)} from commands. If this one needs that, list it under \`secret_variables\` ${approveAgain}.`;
}

const hostsMatching = (patterns: readonly RegExp[], output: string): string[] =>
  patterns.flatMap((pattern) => [...output.matchAll(pattern)].map(([, host = '']) => host.toLowerCase()));

/** Names that are kept for tests and examples, and that no machine has. */
const NO_REAL_HOST = /^[^.]*$|\.(invalid|test|example|localhost)$/;

/** The hosts that a failure shows to have been looked up in vain, or refused by the proxy. */
export const blockedHostsIn = (failure: string): string[] =>
  hostsMatching([...FAILED_LOOKUPS, /pawl's sandbox blocked ([\w.-]+),/g], failure).filter(
    (host) => !NO_REAL_HOST.test(host),
  );

/** The hosts that a failed command's output shows it to have tried directly. */
export function triedDirectly(
  output: string,
  { blockedServices }: ClosedNetwork,
  allowed: readonly string[],
): string[] {
  const refused = REFUSED.test(output)
    ? blockedServices.filter(({ port }) => new RegExp(`(:|port[ =:]+)${port}\\b`).test(output))
    : [];
  return [
    ...hostsMatching(FAILED_LOOKUPS, output).filter((host) => !networkAllows(allowed, host, 443)),
    ...refused.map(({ address, port }) => entryFor(address, port)),
  ];
}

export function blockedHostsNote(blocked: readonly string[], allowed: readonly string[]): string | undefined {
  const hosts = [...new Set(blocked)].map(inert).sort().slice(0, 10);
  if (hosts.length === 0) return undefined;
  return `The sandbox blocked ${some(hosts, 10)}. To allow that, write \`${networkLine([...allowed, ...hosts])}\` ${approveAgain}.`;
}

/** `text` is a failed command and its output. */
export function hiddenPathsNote(text: string, stores: readonly string[], { HOME = '/' }: Env): string | undefined {
  const short = (path: string) => (isInside(HOME, path) ? relative(HOME, path) : path);
  const isWanted = (path: string) =>
    new RegExp(`${escapeRegExp(short(path))}(?![\\w-])`).test(text) ||
    MISSING_LOGIN.some(([store, symptom]) => store.test(path) && symptom.test(text));
  const wanted = stores.filter(isWanted).map((path) => (isInside(HOME, path) ? `~/${short(path)}` : path));
  if (wanted.length === 0) return undefined;
  return `The sandbox hides ${some(wanted)} (secrets: hidden). If the command needs that, write \`readable: [${wanted.join(', ')}]\` ${approveAgain}.`;
}
