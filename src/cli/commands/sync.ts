import type { SyncOptions } from '../../usecases/sync/begin.ts';
import { beginSync } from '../../usecases/sync/begin.ts';
import type { CliContext, Reply } from '../context.ts';
import { changingGoal } from '../open.ts';
import { runToEnd } from './run.ts';

export const sync = (context: CliContext, named: string | undefined, options: SyncOptions): Reply<'sync'> =>
  changingGoal(context, named, (project, goal) =>
    runToEnd(context, project, goal, { sync: (session, plan) => beginSync(session, plan, options) }),
  );
