// Build tools hand their work to a daemon that is already running. The user's runs outside the sandbox, with all their rights.

import { join } from 'node:path';
import type { Env } from '../process/env.ts';
import { without } from '../process/env.ts';
import { namesIn } from '../process/files.ts';
import { fromHome } from './credential-stores.ts';

/** Where daemons leave their addresses, and the tokens that they ask for. */
export const daemonRegistries = (env: Env, checkout: string): string[] => [
  join(env.GRADLE_USER_HOME ?? fromHome(env, '.gradle'), 'daemon'),
  ...['.m2/mvnd/registry', '.sbt/1.0/server', '.sbt/2/server', '.kotlin/daemon', '.local/share/kotlin/daemon'].map(
    (path) => fromHome(env, path),
  ),
  ...bazelServers(join(env.XDG_CACHE_HOME ?? fromHome(env, '.cache'), 'bazel')),
  ...['.nx/workspace-data/d', 'project/target/active.json'].map((path) => join(checkout, path)),
];

/** Bazel has a folder for each user, and in that one for each workspace. */
const bazelServers = (cache: string): string[] =>
  namesIn(cache).flatMap((user) =>
    namesIn(join(cache, user)).map((workspace) => join(cache, user, workspace, 'server')),
  );

/** Variables that lead to a daemon or to a terminal that would run a command. */
const ADDRESSES =
  /^(SSH_AUTH_SOCK|GPG_AGENT_INFO|DBUS_SESSION_BUS_ADDRESS|TMUX|STY|WATCHMAN_SOCK|NX_(DAEMON_)?SOCKET_DIR|SBT_GLOBAL_SERVER_DIR)$/;

/** Gradle then finds no daemon, even one that the user starts meanwhile, and starts its own inside the sandbox. */
export const withOwnDaemons = (env: Env, temp: string): Env => ({
  ...without(env, ADDRESSES),
  GRADLE_OPTS: `${env.GRADLE_OPTS ?? ''} "-Dorg.gradle.daemon.registry.base=${join(temp, '.pawl-gradle')}"`,
  NX_DAEMON: 'false',
});
