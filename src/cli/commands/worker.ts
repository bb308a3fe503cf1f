import { availableParallelism, hostname } from 'node:os';
import { Stop } from '../../core/stop.ts';
import { hostsHere, serve } from '../../fleet/worker.ts';
import { withProject } from '../../project/open.ts';
import { count } from '../../prose/phrases.ts';
import type { CliContext, Reply } from '../context.ts';
import { watching } from '../watch.ts';

export const worker = (
  context: CliContext,
  options: { name?: string; host?: string[]; jobs?: number },
): Reply<'worker'> =>
  withProject(context, async (project) => {
    const {
      name = `${hostname()}-${process.pid}`,
      host: hosts = hostsHere(context.env),
      jobs = availableParallelism(),
    } = options;
    const served = await watching(context, (watcher) => serve(project, { name, hosts, jobs }, watcher));
    return served instanceof Stop
      ? served
      : { json: { worker: name, hosts, served }, text: `${name} did ${count(served, 'job')}.` };
  });
