import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../env.ts';

/** An address on this machine that something listens at. */
export interface Listener {
  address: string;
  port: number;
}

/** A network that is closed, but for a proxy and some of this machine's own services. */
export interface ClosedNetwork {
  /** The port on loopback at which the command finds the proxy. */
  proxyPort: number;
  allowedServices: readonly Listener[];
  blockedServices: readonly Listener[];
}

/** What a confined command may touch. All else is readable and not writable. Later lists win over earlier ones. */
export interface Confinement {
  /** Stands in for /tmp. */
  temp: string;
  /** Paths that it must be able to read, even in /tmp. */
  needs: readonly string[];
  hidden: readonly string[];
  /** Paths that it may read though they are inside a hidden one. */
  readable: readonly string[];
  writable: readonly string[];
  readOnly: readonly string[];
  network?: ClosedNetwork;
}

export interface Sandbox {
  name: 'bubblewrap' | 'seatbelt' | 'landlock';
  /** Whether writes to the home folder succeed and are thrown away, which lets tools use their caches. */
  shadowsHome: boolean;
  /** Whether the command finds its temp folder at /tmp, and so sees little of the machine's own. */
  hasOwnTmp: boolean;
  /** Whether a closed network is a namespace of its own, from which only a socket file leads out. */
  hasNetworkNamespace: boolean;
  /** Why it can't close the network on this machine, if it can't. */
  networkTrouble(): NoSandbox | undefined;
  wrap(argv: readonly string[], env: Env, confinement: Confinement): { argv: string[]; env: Env };
}

/** Why there is no sandbox, or no closed network, and the cure. */
export interface NoSandbox {
  cause: string;
  fix: string;
}

/** In a command's temp folder, the socket of its proxy. */
export const PROXY_SOCKET = '.pawl-proxy';

/** Those of the paths that exist, with their links followed. */
export const realPaths = (paths: readonly string[]): string[] => [
  ...new Set(
    paths.flatMap((path) => {
      try {
        return realpathSync(path);
      } catch {
        // To ask first whether it is there would not do: an entry of /tmp may go at any moment.
        return [];
      }
    }),
  ),
];

/** Claude Code's shell tool and zsh don't follow TMPDIR, and would write to /tmp. */
export const tempVariables = (temp: string): Env => ({
  TMPDIR: temp,
  CLAUDE_CODE_TMPDIR: temp,
  TMPPREFIX: join(temp, 'zsh'),
});

/** Every Java virtual machine reads this variable, whichever tool starts it. */
export const withJavaOption = (env: Env, option: string): Env => ({
  ...env,
  JAVA_TOOL_OPTIONS: `${env.JAVA_TOOL_OPTIONS ?? ''} "${option}"`.trim(),
});
