import { allowableGates, collect, positive } from '../values.ts';
import type { Definer } from './define.ts';
import { SIGN_KEY, SIGNER } from './define.ts';

export function plansCommands({ command, lazily }: Definer): void {
  const plans = () => import('../commands/plan.ts');
  const grants = () => import('../commands/approve.ts');
  const plan = command('plan', "make, change or show a goal's plan", 'plan show csv-export');
  command(
    'new <goal> <request>',
    'have the planner write a plan',
    'plan new csv-export "add a CSV export"',
    plan,
  ).action((goal, request) => lazily(plans, (m, context) => m.create(context, goal, request)));
  command(
    'revise [goal] [request]',
    'have the planner change a plan',
    'plan revise csv-export "split the first task"',
    plan,
  ).action((goal, request) => lazily(plans, (m, context) => m.revise(context, goal, request)));
  command(
    'show [goal]',
    'check and show the plan on disk, and how it differs from the pinned one',
    'plan show csv-export',
    plan,
  ).action((goal) => lazily(plans, (m, context) => m.show(context, goal)));
  command(
    'import <goal> <path>',
    "make a goal of another tool's task file",
    'plan import retries specs/001-retries/tasks.md',
    plan,
  )
    .option('--tag <name>', "which of Task Master's tags (default: master)")
    .option('--tick', 'tick each task in that file as it lands, in the same commit')
    .action((goal, path, options) =>
      lazily(
        () => import('../commands/import.ts'),
        (m, context) => m.importFile(context, goal, path, options),
      ),
    );
  command('approve [goal] [code]', 'pin the plan, as a person at a terminal', 'approve csv-export')
    .option('--autonomy', "pin the charter alone, and let the planner's gate pin the stories")
    .option(...SIGN_KEY)
    .option(...SIGNER)
    .action((goal, code, options) => lazily(grants, (m, context) => m.approve(context, goal, code, options)));
  command('allow <goal> [task]', 'let one task do more, and pin that', 'allow csv-export quote --file src/index.js')
    .usage('[options] [goal] <task>')
    .option('--file <path>', 'a path or glob that it may write too; may repeat', collect)
    .option('--package <name>', 'a package that its story may add; may repeat', collect)
    .option('--gate <id>', 'a gate whose findings only warn; may repeat', allowableGates)
    .option('--attempts <n>', 'how many more attempts it gets', positive)
    .option('--widen-scope', "also add those files to the goal's scope")
    .option(...SIGN_KEY)
    .option(...SIGNER)
    .action((first, second, options) =>
      lazily(
        () => import('../commands/allow.ts'),
        (m, context) => m.allow(context, first, second, options),
      ),
    );
  command('confirm <goal> [task]', 'say that you have done a manual task', 'confirm retries T030')
    .usage('[options] [goal] <task>')
    .action((first, second) =>
      lazily(
        () => import('../commands/steer.ts'),
        (m, context) => m.confirm(context, first, second),
      ),
    );
  command('revoke [goal]', 'take an approval back', 'revoke csv-export').action((goal) =>
    lazily(grants, (m, context) => m.revoke(context, goal)),
  );
}
