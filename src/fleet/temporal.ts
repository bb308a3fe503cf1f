import { randomUUID } from 'node:crypto';
import type * as Activity from '@temporalio/activity';
import type * as Client from '@temporalio/client';
import type * as Envconfig from '@temporalio/envconfig';
import type * as Worker from '@temporalio/worker';
import { version } from '../../package.json';
import { messageOf, Stop } from '../core/stop.ts';
import { head } from '../core/text.ts';
import { commitTree } from '../git/commits.ts';
import type { Git } from '../git/git.ts';
import { hasRemote, push, remoteRefs } from '../git/remote.ts';
import { emptyTree } from '../git/trees.ts';
import type { Env } from '../process/env.ts';
import { installCommand, load, type Optional } from '../process/optional.ts';

const PACKAGES: Optional[] = [
  '@temporalio/activity',
  '@temporalio/client',
  '@temporalio/envconfig',
  '@temporalio/worker',
  '@temporalio/workflow',
  'pg',
];

const NAME_REF = 'refs/pawl/fleet';

/** What a coordinator and a worker both need. */
export interface Fleet {
  sdk: { activity: typeof Activity; client: typeof Client; worker: typeof Worker };
  options: Envconfig.ClientConnectConfig['connectionOptions'];
  namespace: string;
  connection: Worker.NativeConnection;
  /** The task queue of a host's attempts, or of test runs. */
  queueOf(host: string): string;
}

/** The queue of every job that is no agent's. */
export const SUITES = 'suites';

export function lackingPackages(): Stop | undefined {
  const command = installCommand(PACKAGES);
  return command === undefined
    ? undefined
    : new Stop('broken', 'A fleet needs optional packages, which are not installed.', command);
}

/** Clones spell a remote's address in many ways, so the remote itself holds the name by which they find each other. */
async function nameIn(git: Git): Promise<string> {
  const look = async () => (await remoteRefs(git, NAME_REF)).get(NAME_REF);
  const found = await look();
  if (found) return found;
  const made = await commitTree(git, await emptyTree(git), undefined, `The fleet ${randomUUID()}`);
  return push(git, { [NAME_REF]: made }).then(
    () => made,
    async (error) => (await look()) ?? Promise.reject(error),
  );
}

let installed = false;

/** Connects as Temporal's own variables and profiles say: address, namespace, TLS and API key. */
export async function joinFleet(git: Git, env: Env): Promise<Fleet | Stop> {
  const lacking = lackingPackages();
  if (lacking) return lacking;
  if (!(await hasRemote(git))) {
    const fix = 'Add the one that every worker clones: git remote add origin <url>';
    return new Stop('input', 'A fleet passes code through the remote "origin", and this clone has none.', fix);
  }
  const sdk: Fleet['sdk'] = {
    activity: load('@temporalio/activity'),
    client: load('@temporalio/client'),
    worker: load('@temporalio/worker'),
  };
  const { DefaultLogger, NativeConnection, Runtime } = sdk.worker;
  const logger = new DefaultLogger('WARN', ({ message }) => env.PAWL_DEBUG && process.stderr.write(`${message}\n`));
  if (!installed) Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging: { forward: {} } } });
  installed = true;

  let address = env.TEMPORAL_ADDRESS || 'localhost:7233';
  let reached: Omit<Fleet, 'sdk' | 'queueOf'>;
  try {
    const { connectionOptions, namespace = 'default' } =
      load<typeof Envconfig>('@temporalio/envconfig').loadClientConnectConfig();
    address = connectionOptions.address ?? address;
    const options = { ...connectionOptions, address };
    reached = { options, namespace, connection: await NativeConnection.connect(options) };
    await reached.connection.workflowService.describeNamespace({ namespace }).catch(async (error) => {
      await reached.connection.close();
      throw error;
    });
  } catch (error) {
    const fix =
      'Check TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE, TEMPORAL_API_KEY and TEMPORAL_TLS_*. To try it out: temporal server start-dev';
    // The client's native core wraps the system's own words in a dump of its error types.
    const cause = /Os \{.* message: "([^"]+)"/.exec(messageOf(error))?.[1] ?? head(messageOf(error), 300);
    return new Stop('broken', `Temporal at ${address} can't be used: ${cause}`, fix);
  }
  const name = await nameIn(git).catch(async (error) => {
    await reached.connection.close();
    throw error;
  });
  // Another version of pawl has other gates, so it serves other queues.
  return { ...reached, sdk, queueOf: (host) => `pawl-${version}-${name.slice(0, 12)}-${host}` };
}
