import { Option } from 'commander';
import { positive } from '../values.ts';
import type { Definer } from './define.ts';

export function deliveryCommands({ command, lazily }: Definer): void {
  command(
    'diff [goal] [task]',
    "print the goal's change, or an attempt's, as a patch",
    'diff csv-export quote --attempt 1',
  )
    .option('--attempt <n>', "which of the builder's attempts (default: the task's latest)", positive)
    .addOption(new Option('--role <role>', 'whose attempt').choices(['tester', 'builder']))
    .action((goal, task, options) =>
      lazily(
        () => import('../commands/diff.ts'),
        (m, context) => m.diff(context, goal, task, options),
      ),
    );
  command(
    'sync [goal]',
    "put the goal's branch on a new base, and prove it there",
    'sync csv-export --onto origin/main',
  )
    .option('--onto <ref>', 'the new base (default: the default branch, as last fetched)')
    .addOption(new Option('--abort', 'give up a sync that is under way').conflicts('onto'))
    .action((goal, options) =>
      lazily(
        () => import('../commands/run.ts'),
        (m, context) => m.sync(context, goal, options),
      ),
    );
  command('pr [goal]', 'push the branch with its proof, and open or update its pull request', 'pr csv-export')
    .option('--push-only', 'push, and leave the pull request alone')
    .option('--new', 'open another pull request, though the last was merged or closed')
    .addOption(
      new Option(
        '--comments',
        'have the planner propose a follow-up to unresolved comments and failed checks',
      ).conflicts('pushOnly'),
    )
    .action((goal, options) =>
      lazily(
        () => import('../commands/pull-request.ts'),
        (m, context) => m.pr(context, goal, options),
      ),
    );
}
