import { Option } from 'commander';
import { portOf, positive } from '../values.ts';
import { type Definer, JOBS, PULL_REQUEST } from './define.ts';

const PORT = ['--port <n>', "the dashboard's port on loopback (default: the last one, or any)", portOf] as const;
const NO_OPEN = ['--no-open', "don't start a browser"] as const;

export function startCommands({ command, lazily }: Definer): void {
  const setup = () => import('../commands/setup.ts');
  command('init', 'find how the project is tested, try that, and write .pawl/config.yaml', 'init --test "npm test"')
    .option('--test <command>', 'the command that runs the suite')
    .option('--no-trial', 'write the first guess, and run nothing')
    .action((options) => lazily(setup, (m, context) => m.init(context, options)));
  command('do [request]', 'plan, ask for approval, and run', 'do "add a CSV export to the report command"')
    .option('--goal <name>', "the goal's name (default: made from the request)")
    .option('--no-plan', 'for a small change: the request is the one task, and typing it approves it')
    .option('--issue <number>', 'take the request from an issue, through gh or glab', (text) =>
      positive(text.replace(/^#/, '')),
    )
    .option(...PULL_REQUEST)
    .option(...JOBS)
    .action((request, options) =>
      lazily(
        () => import('../commands/do.ts'),
        (m, context) => m.doRequest(context, request, options),
      ),
    );
  command('demo', 'show the whole loop on a sample, with a scripted agent', 'demo --ui')
    .option('--ui', 'show it live in the dashboard too')
    .option('--sample <folder>', 'only make the sample project there, to try pawl on by hand')
    .option(...PORT)
    .option(...NO_OPEN)
    .action((options) =>
      lazily(
        () => import('../commands/demo.ts'),
        (m, context) => m.demo(context, options),
      ),
    );
  command('doctor', 'check that a run would work here', 'doctor').action(() =>
    lazily(setup, (m, context) => m.doctor(context)),
  );
  command('ui', 'see the work, and decide, in a browser', 'ui --no-open')
    .option(...PORT)
    .option(...NO_OPEN)
    .action((options) =>
      lazily(
        () => import('../dashboard.ts'),
        (m, context) => m.ui(context, options),
      ),
    );
  command(
    'report [goal]',
    "write a goal as one HTML file, or as Markdown for a pull request's body",
    'report csv-export --format markdown',
  )
    .addOption(new Option('--format <format>', 'how to write it (default: html)').choices(['html', 'markdown']))
    .option('-o, --out <file>', 'where; - for stdout (default: pawl-<goal>.html, or stdout for Markdown)')
    .action((goal, options) =>
      lazily(
        () => import('../commands/report.ts'),
        (m, context) => m.report(context, goal, options),
      ),
    );
}
