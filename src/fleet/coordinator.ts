import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { asset } from '../assets.ts';
import { hashOf } from '../core/hash.ts';
import { Stop } from '../core/stop.ts';
import type { Perform } from '../jobs/registry.ts';
import type { Env } from '../process/env.ts';
import { cacheHome } from '../process/env.ts';
import { writeWhole } from '../process/files.ts';
import { pathOf } from '../process/optional.ts';
import type { Session } from '../session/session.ts';
import { Dispatcher } from './dispatch.ts';
import type { Fleet } from './temporal.ts';
import { joinFleet } from './temporal.ts';

/** The SDK must bundle a workflow with its own runtime, which takes seconds, so the bundle is kept. */
async function bundled({ sdk }: Fleet, env: Env): Promise<string> {
  const [source, runtime = ''] = [asset('workflow.js'), pathOf('@temporalio/workflow')];
  const stamp = [readFileSync(source, 'utf8'), runtime, statSync(runtime).ctimeMs];
  const file = join(cacheHome(env), `workflow-${hashOf(stamp).slice(0, 12)}.js`);
  if (existsSync(file)) return readFileSync(file, 'utf8');
  const { code } = await sdk.worker.bundleWorkflowCode({
    workflowsPath: source,
    logger: new sdk.worker.DefaultLogger('ERROR', () => {}),
    // The optional packages are not where a search from the workflow's own file would find them.
    webpackConfigHook: (config) => ({
      ...config,
      resolve: {
        ...config.resolve,
        modules: ['node_modules', runtime.slice(0, runtime.lastIndexOf('/@temporalio/'))],
      },
    }),
  });
  writeWhole(file, code);
  return code;
}

/** Runs `work` with the means to have its session's jobs done by workers. The ledger stays with this process. */
export async function coordinate<T>(session: Session, work: (perform: Perform) => Promise<T>): Promise<T | Stop> {
  const { git, env } = session.project;
  const fleet = await joinFleet(git, env);
  if (fleet instanceof Stop) return fleet;
  const { sdk, options, namespace, connection } = fleet;
  const client = new sdk.client.Client({ connection: sdk.client.Connection.lazy(options), namespace });
  const taskQueue = fleet.queueOf(`coordinator-${randomUUID()}`);
  const dispatcher = new Dispatcher(session, fleet, client, taskQueue, await session.state());
  try {
    await dispatcher.sweep();
    const workflowBundle = { code: await bundled(fleet, env) };
    const workflows = await sdk.worker.Worker.create({
      connection,
      namespace,
      taskQueue,
      workflowBundle,
      shutdownForceTime: 5000,
    });
    const result = await workflows.runUntil(work(dispatcher.perform));
    await dispatcher.sweep();
    return result;
  } finally {
    await Promise.allSettled([client.connection.close(), connection.close()]);
  }
}
