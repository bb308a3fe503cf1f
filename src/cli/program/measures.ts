import { collect, durationOf, positive } from '../values.ts';
import type { Definer } from './define.ts';

export function measuresCommands({ command, lazily }: Definer): void {
  const memory = () => import('../commands/lessons.ts');
  const TIMEOUT = ['--timeout <duration>', 'the limit for each run', durationOf] as const;
  const lessons = command('lessons', 'show recurring failures, and the lessons drawn from them', 'lessons').action(() =>
    lazily(memory, (m, context) => m.list(context)),
  );
  command(
    'promote <id>',
    'put a lesson in force, as a person at a terminal',
    'lessons promote port-in-use --advice "Listen on port 0."',
    lessons,
  )
    .option('--advice <text>', 'what it should say')
    .action((id, options) => lazily(memory, (m, context) => m.decide(context, id, true, options)));
  command('retire <id>', 'end a lesson', 'lessons retire port-in-use', lessons).action((id) =>
    lazily(memory, (m, context) => m.decide(context, id, false, {})),
  );
  command(
    'relabel',
    "record a measured decider's advice on failures of no known family",
    'lessons relabel --decider ./label.sh',
    lessons,
  )
    .requiredOption('--decider <command>', 'one that `pawl eval decider` has measured')
    .option(...TIMEOUT, 60_000)
    .action((options) => lazily(memory, (m, context) => m.relabel(context, options)));
  command('classify', 'print the family of the failure on stdin', 'lessons classify < build.log', lessons).action(() =>
    lazily(memory, (m, context) => m.classify(context)),
  );
  command('find', 'print the lessons that fit the task on stdin', 'lessons find < task.md', lessons).action(() =>
    lazily(memory, (m, context) => m.find(context)),
  );
  const measures = () => import('../commands/eval.ts');
  const REQUIRE = ['--require <floor>', 'exit 1 below this, such as 0.9 or <metric>=0.9; may repeat', collect] as const;
  const evals = command(
    'eval',
    'measure how steady a command is, or how accurate a judge is',
    'eval repeat -n 10 -k 3 -- npm test',
  );
  command(
    'repeat [command...]',
    'estimate pass@k and pass^k, from runs in fresh worktrees',
    'eval repeat -n 10 -k 3 --require 0.9 -- npm test',
    evals,
  )
    .option('-n <runs>', 'how many runs', positive, 10)
    .option('-k <k>', 'how many are drawn (default: 3)', positive)
    .option('--cases <file>', 'JSON Lines or CSV, each with a command or an input')
    .option(...TIMEOUT, 1_200_000)
    .option(...REQUIRE)
    .action((argv, options) => lazily(measures, (m, context) => m.repeat(context, argv, options)));
  command(
    'retriever <cases> <command...>',
    'score a ranking of ids: hit, recall, precision, MRR, nDCG',
    'eval retriever cases.jsonl -k 3 -- ./search.sh',
    evals,
  )
    .option('-k <k>', 'where to cut each ranking', positive, 5)
    .option(...TIMEOUT, 60_000)
    .option(...REQUIRE)
    .action((file, argv, options) => lazily(measures, (m, context) => m.retriever(context, file, argv, options)));
  command(
    'decider <cases> <command...>',
    'score a choice of label: accuracy, precision, recall, confusion',
    'eval decider cases.csv -- ./label.sh',
    evals,
  )
    .option(...TIMEOUT, 60_000)
    .option(...REQUIRE)
    .action((file, argv, options) => lazily(measures, (m, context) => m.decider(context, file, argv, options)));
}
