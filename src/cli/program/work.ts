import { Option } from 'commander';
import { ALLOWABLE } from '../../core/finding.ts';
import { HOST_IDS } from '../../core/plan/hosts.ts';
import { amountOf, collect, durationOf, nameOf, positive } from '../values.ts';
import type { Definer } from './define.ts';
import { AGENT, JOBS, PULL_REQUEST } from './define.ts';

export function workCommands({ command, lazily }: Definer): void {
  const standing = () => import('../commands/status.ts');
  command('run [goal]', 'work on an approved goal until it is done or needs a person', 'run csv-export --jobs 3')
    .option('--watch', 'sleep until something is due, and go on')
    .option('--fleet', "have workers run the agents and tests, through Temporal and the remote 'origin'")
    .option(...PULL_REQUEST)
    .option(...JOBS)
    .action((goal, options) =>
      lazily(
        () => import('../commands/run.ts'),
        (m, context) => m.run(context, goal, options),
      ),
    );
  command('worker', "run a fleet's agents and tests in this clone, until stopped", 'worker --jobs 4')
    .option('-j, --jobs <n>', 'how many attempts of each host, and test runs, at once (default: the cores)', positive)
    .option('--name <name>', 'what evidence calls it (default: the machine and the process id)', nameOf)
    .addOption(
      new Option('--host <host...>', 'the hosts to serve (default: those that are installed)').choices(HOST_IDS),
    )
    .action((options) =>
      lazily(
        () => import('../commands/worker.ts'),
        (m, context) => m.worker(context, options),
      ),
    );
  command('status [goal]', 'show where a goal stands, or each of several', 'status csv-export')
    .option('--stats', 'also show how each agent and model has done')
    .action((goal, options) => lazily(standing, (m, context) => m.status(context, goal, options)));
  const steering = () => import('../commands/steer.ts');
  const claims = () => import('../commands/claim.ts');
  command('next [goal]', 'show the one next thing to do, and change nothing', 'next csv-export --agent alpha --json')
    .option(...AGENT)
    .action((goal, options) =>
      lazily(
        () => import('../commands/next.ts'),
        (m, context) => m.next(context, goal, options),
      ),
    );
  command('resume [goal]', 'print the prompt that continues the work', 'resume csv-export')
    .option(...AGENT)
    .action((goal, options) => lazily(standing, (m, context) => m.resume(context, goal, options)));
  command('say <goal> [text]', 'answer a question, or steer the next attempt', 'say csv-export "use semicolons"')
    .usage('[options] [goal] <text>')
    .option('--task <id>', 'the task that it is for (default: the one that asked, or whichever is next)')
    .action((first, second, options) => lazily(steering, (m, context) => m.say(context, first, second, options)));
  command('pause [goal]', 'start no more attempts', 'pause csv-export').action((goal) =>
    lazily(steering, (m, context) => m.pause(context, goal, true)),
  );
  command('unpause [goal]', 'let a paused goal go on', 'unpause csv-export').action((goal) =>
    lazily(steering, (m, context) => m.pause(context, goal, false)),
  );
  command(
    'claim <goal> [task]',
    'take a task as an outside agent, and get a worktree for it',
    'claim csv-export quote --agent alpha',
  )
    .usage('[options] [goal] <task>')
    .option(...AGENT)
    .option('--lease <duration>', 'how long to hold it (default: 1h); claiming again renews it', durationOf)
    .option('--release', 'give it back')
    .action((first, second, options) => lazily(claims, (m, context) => m.claim(context, first, second, options)));
  command('submit <goal> [task]', 'hand a claimed task, or a diff, to the gates', 'submit csv-export quote')
    .usage('[options] [goal] <task>')
    .option(...AGENT)
    .option('--patch <file>', 'a unified diff, which needs no claim; - for stdin')
    .action((first, second, options) => lazily(claims, (m, context) => m.submit(context, first, second, options)));
  command(
    'loop <objective>',
    'repeat an agent until a command passes, with no plan',
    'loop "fix the type errors" --until "npx tsc"',
  )
    .requiredOption('--until <command>', 'what must exit 0 when pawl runs it')
    .option('--max-iterations <n>', 'the most rounds', positive, 10)
    .option('--max-minutes <n>', 'the most time', positive, 240)
    .option('--max-usd <amount>', 'the most cost', amountOf)
    .option('--here', "let this chat's agent make the rounds, and its stop hook judge them")
    .option('--protect <glob>', 'more files that the agent may not change; may repeat', collect)
    .addOption(new Option('--allow <gate...>', 'gates whose findings only warn').choices(ALLOWABLE))
    .action((objective, options) =>
      lazily(
        () => import('../commands/loop.ts'),
        (m, context) => m.loop(context, objective, options),
      ),
    );
}
