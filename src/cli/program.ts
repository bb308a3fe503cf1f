import { Argument, Command, Option } from 'commander';
import { version } from '../../package.json';
import { ALLOWABLE } from '../core/finding.ts';
import { HOST_IDS } from '../core/plan/hosts.ts';
import type { Stop } from '../core/stop.ts';
import type { Answer, Door } from './door.ts';
import { amountOf, collect, durationOf, format, nameOf, portOf, positive } from './values.ts';

/** One that speaks a protocol of its own has no answer. */
export type Action = (door: Door) => Promise<Answer | Stop | undefined>;

/** Every command and its flags. Each hands `perform` an action that loads its code only when it runs. */
export function programOf(perform: (action: Action) => void): Command {
  const program = new Command('pawl')
    .description('Hand work to a coding agent, walk away, and trust the branch you come back to.')
    .option('--json', 'print one JSON value on stdout, and all else on stderr')
    .option('-C <dir>', 'run as if started in <dir>')
    .version(version)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride()
    .addHelpText(
      'after',
      '\nExit codes: 0 done, 1 refused, 2 bad input, 3 needs a person, 4 an instrument broke.\nNew here? Try: pawl demo',
    );

  const command = (usage: string, description: string, example: string, parent = program) =>
    parent.command(usage).description(description).addHelpText('after', `\nExample:\n  pawl ${example}`);
  const lazily = <Module>(load: () => Promise<Module>, call: (module: Module, door: Door) => ReturnType<Action>) =>
    perform(async (door) => call(await load(), door));
  const SIGN_KEY = ['--sign-key <key>', 'the SSH key to sign with'] as const;
  const SIGNER = ['--signer <name>', 'who signs, as an allowed-signers file names them'] as const;
  const SIGNERS = ['--allowed-signers <file>', 'refuse what none of these SSH keys has signed'] as const;
  const JOBS = ['-j, --jobs <n>', 'how many tasks to work on at once', positive] as const;

  const setup = () => import('./commands/setup.ts');
  const plans = () => import('./commands/plan.ts');
  const grants = () => import('./commands/approve.ts');
  const standing = () => import('./commands/status.ts');
  const ledger = () => import('./commands/ledger.ts');

  command('init', 'find the test command and write .pawl/config.yaml', 'init --test "npm test"')
    .option('--test <command>', 'the command that runs the suite')
    .action((options) => lazily(setup, (m, door) => m.init(door, options)));
  command('do <request>', 'plan, ask for approval, and run', 'do "add a CSV export to the report command"')
    .option('--goal <name>', "the goal's name (default: made from the request)")
    .option(...JOBS)
    .action((request, options) =>
      lazily(
        () => import('./commands/do.ts'),
        (m, door) => m.doRequest(door, request, options),
      ),
    );

  const plan = command('plan', "make, change or show a goal's plan", 'plan show csv-export');
  command(
    'new <goal> <request>',
    'have the planner write a plan',
    'plan new csv-export "add a CSV export"',
    plan,
  ).action((goal, request) => lazily(plans, (m, door) => m.create(door, goal, request)));
  command(
    'revise [goal] [request]',
    'have the planner change a plan',
    'plan revise csv-export "split the first task"',
    plan,
  ).action((goal, request) => lazily(plans, (m, door) => m.revise(door, goal, request)));
  command(
    'show [goal]',
    'check and show the plan on disk, and how it differs from the pinned one',
    'plan show csv-export',
    plan,
  ).action((goal) => lazily(plans, (m, door) => m.show(door, goal)));

  command(
    'import <goal> <path>',
    "make a goal of another tool's task file",
    'plan import retries specs/001-retries/tasks.md',
    plan,
  )
    .option('--tag <name>', "which of Task Master's tags (default: master)")
    .action((goal, path, options) =>
      lazily(
        () => import('./commands/import.ts'),
        (m, door) => m.importFile(door, goal, path, options),
      ),
    );

  command('approve [goal] [code]', 'pin the plan, as a person at a terminal', 'approve csv-export')
    .option('--autonomy', "pin the charter alone, and let the planner's gate pin the stories")
    .option(...SIGN_KEY)
    .option(...SIGNER)
    .action((goal, code, options) => lazily(grants, (m, door) => m.approve(door, goal, code, options)));
  command('revoke [goal]', 'take an approval back', 'revoke csv-export').action((goal) =>
    lazily(grants, (m, door) => m.revoke(door, goal)),
  );
  command('run [goal]', 'work on an approved goal until it is done or needs a person', 'run csv-export --jobs 3')
    .option('--watch', 'sleep until something is due, and go on')
    .option('--fleet', "have workers run the agents and tests, through Temporal and the remote 'origin'")
    .option(...JOBS)
    .action((goal, options) =>
      lazily(
        () => import('./commands/run.ts'),
        (m, door) => m.run(door, goal, options),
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
        () => import('./commands/worker.ts'),
        (m, door) => m.worker(door, options),
      ),
    );
  command('status [goal]', 'show where a goal stands', 'status csv-export')
    .option('--stats', 'also show how each agent and model has done')
    .action((goal, options) => lazily(standing, (m, door) => m.status(door, goal, options)));
  const AGENT = ['--agent <name>', 'the outside agent that is asking', nameOf] as const;
  const steering = () => import('./commands/steer.ts');
  const claims = () => import('./commands/claim.ts');
  command('next [goal]', 'show the one next thing to do, and change nothing', 'next csv-export --agent alpha --json')
    .option(...AGENT)
    .action((goal, options) =>
      lazily(
        () => import('./commands/next.ts'),
        (m, door) => m.next(door, goal, options),
      ),
    );
  command('resume [goal]', 'print the prompt that continues the work', 'resume csv-export')
    .option(...AGENT)
    .action((goal, options) => lazily(standing, (m, door) => m.resume(door, goal, options)));
  command('say <goal> [text]', 'answer a question, or steer the next attempt', 'say csv-export "use semicolons"')
    .usage('[options] [goal] <text>')
    .option('--task <id>', 'the task that it is for (default: the one that asked, or whichever is next)')
    .action((first, second, options) => lazily(steering, (m, door) => m.say(door, first, second, options)));
  command('pause [goal]', 'start no more attempts', 'pause csv-export').action((goal) =>
    lazily(steering, (m, door) => m.pause(door, goal, true)),
  );
  command('unpause [goal]', 'let a paused goal go on', 'unpause csv-export').action((goal) =>
    lazily(steering, (m, door) => m.pause(door, goal, false)),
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
    .action((first, second, options) => lazily(claims, (m, door) => m.claim(door, first, second, options)));
  command('submit <goal> [task]', 'hand a claimed task, or a diff, to the gates', 'submit csv-export quote')
    .usage('[options] [goal] <task>')
    .option(...AGENT)
    .option('--patch <file>', 'a unified diff, which needs no claim; - for stdin')
    .action((first, second, options) => lazily(claims, (m, door) => m.submit(door, first, second, options)));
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
        () => import('./commands/loop.ts'),
        (m, door) => m.loop(door, objective, options),
      ),
    );
  command('log [goal]', 'read the ledger', 'log csv-export').action((goal) =>
    lazily(ledger, (m, door) => m.log(door, goal)),
  );
  command(
    'verify [range]',
    "check the ledger's chain, pins and evidence, or which commits of a range are proven",
    'verify main..pawl/csv-export',
  )
    .option(...SIGNERS)
    .action((range, options) => lazily(ledger, (m, door) => m.verify(door, range, options)));

  const backups = () => import('./commands/backup.ts');
  const store = () =>
    new Option('--store <store>', "which store (default: the config's)").choices(['sqlite', 'postgres']);
  const backup = command('ledger', 'back the ledger up, or move it to another store', 'ledger export backup.jsonl');
  command(
    'export [file]',
    'write the ledger and its objects as JSON Lines (default: to stdout)',
    'ledger export backup.jsonl',
    backup,
  )
    .addOption(store())
    .action((file, options) => lazily(backups, (m, door) => m.exportTo(door, file, options)));
  command(
    'import [file]',
    'check an export, and bring it in (default: from stdin)',
    'ledger import backup.jsonl --store postgres',
    backup,
  )
    .addOption(store())
    .option('--replace', 'set aside a ledger that has rows which the export lacks')
    .action((file, options) => lazily(backups, (m, door) => m.importFrom(door, file, options)));
  command('gc', 'free old logs and abandoned worktrees', 'gc --older-than 1d --dry-run')
    .option('--older-than <duration>', 'keep logs and ended claims that are newer (default: 7d)', durationOf)
    .option('--dry-run', 'only say what would go')
    .action((options) =>
      lazily(
        () => import('./commands/gc.ts'),
        (m, door) => m.gc(door, options),
      ),
    );

  command('check', 'put any change through the gates, with no plan or config', 'check --base main')
    .option('--base <ref>', 'what to compare with (default: the default branch)')
    .option('--no-run', "run none of the project's code")
    .option('--strict', 'block on warnings too')
    .addOption(format('sarif', 'github', 'markdown'))
    .action((options) =>
      lazily(
        () => import('./commands/check.ts'),
        (m, door) => m.check(door, options),
      ),
    );

  command('drift [dir]', "say which of a repository's promises its code keeps", 'drift --goal promises')
    .option('--from <file>', 'also read this Markdown, text or `gh issue list` JSON; - for stdin; may repeat', collect)
    .option('--goal <name>', 'write what is open as tasks of this goal')
    .option('--since <ref>', 'only the drift that this branch adds, and its commits that nothing declared')
    .option('--rerank <judge>', 'a command, or the URL of an OpenAI-compatible endpoint, to judge unsure cases')
    .option('--rerank-model <name>', "that endpoint's model")
    .addOption(format('sarif', 'markdown'))
    .action((dir, options) =>
      lazily(
        () => import('./commands/drift.ts'),
        (m, door) => m.drift(door, dir, options),
      ),
    );

  const records = () => import('./commands/evidence.ts');
  const evidence = command(
    'evidence',
    'record a command that pawl runs, or check such a record',
    'evidence verify e2e.json',
  );
  command(
    'run <command...>',
    'run a command and record it',
    'evidence run --artifact "shots/*.png" --out e2e.json -- npm run e2e',
    evidence,
  )
    .option('--artifact <glob>', 'files that it must leave; may repeat', collect)
    .requiredOption('--out <file>', 'where to write the record')
    .option(...SIGN_KEY)
    .option(...SIGNER)
    .action((argv, options) => lazily(records, (m, door) => m.run(door, argv, options)));
  command('verify <file>', 'derive a record again from what is on disk', 'evidence verify e2e.json --rerun', evidence)
    .option(...SIGNERS)
    .option('--rerun', 'also run its command again')
    .action((file, options) => lazily(records, (m, door) => m.verify(door, file, options)));
  const memory = () => import('./commands/lessons.ts');
  const TIMEOUT = ['--timeout <duration>', 'the limit for each run', durationOf] as const;
  const lessons = command('lessons', 'show recurring failures, and the lessons drawn from them', 'lessons').action(() =>
    lazily(memory, (m, door) => m.list(door)),
  );
  command(
    'promote <id>',
    'put a lesson in force, as a person at a terminal',
    'lessons promote port-in-use --advice "Listen on port 0."',
    lessons,
  )
    .option('--advice <text>', 'what it should say')
    .action((id, options) => lazily(memory, (m, door) => m.decide(door, id, true, options)));
  command('retire <id>', 'end a lesson', 'lessons retire port-in-use', lessons).action((id) =>
    lazily(memory, (m, door) => m.decide(door, id, false, {})),
  );
  command(
    'relabel',
    "record a measured decider's advice on failures of no known family",
    'lessons relabel --decider ./label.sh',
    lessons,
  )
    .requiredOption('--decider <command>', 'one that `pawl eval decider` has measured')
    .option(...TIMEOUT, 60_000)
    .action((options) => lazily(memory, (m, door) => m.relabel(door, options)));
  command('classify', 'print the family of the failure on stdin', 'lessons classify < build.log', lessons).action(() =>
    lazily(memory, (m, door) => m.classify(door)),
  );
  command('find', 'print the lessons that fit the task on stdin', 'lessons find < task.md', lessons).action(() =>
    lazily(memory, (m, door) => m.find(door)),
  );

  const measures = () => import('./commands/eval.ts');
  const REQUIRE = ['--require <floor>', 'exit 1 below this, such as 0.9 or <metric>=0.9; may repeat', collect] as const;
  const evals = command('eval', 'measure a command or an instrument', 'eval repeat -n 10 -k 3 -- npm test');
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
    .action((argv, options) => lazily(measures, (m, door) => m.repeat(door, argv, options)));
  command(
    'retriever <cases> <command...>',
    'score a ranking of ids: hit, recall, precision, MRR, nDCG',
    'eval retriever cases.jsonl -k 3 -- ./search.sh',
    evals,
  )
    .option('-k <k>', 'where to cut each ranking', positive, 5)
    .option(...TIMEOUT, 60_000)
    .option(...REQUIRE)
    .action((file, argv, options) => lazily(measures, (m, door) => m.retriever(door, file, argv, options)));
  command(
    'decider <cases> <command...>',
    'score a choice of label: accuracy, precision, recall, confusion',
    'eval decider cases.csv -- ./label.sh',
    evals,
  )
    .option(...TIMEOUT, 60_000)
    .option(...REQUIRE)
    .action((file, argv, options) => lazily(measures, (m, door) => m.decider(door, file, argv, options)));

  const host = () => new Argument('<host>').choices(['claude', 'codex', 'opencode']);
  const wiring = () => import('./commands/install.ts');
  command('install', "wire pawl's hooks, MCP server and skill into an agent's chat", 'install claude')
    .addArgument(host())
    .action((name) => lazily(wiring, (m, door) => m.install(door, name, true)));
  command('uninstall', 'take them out again', 'uninstall claude')
    .addArgument(host())
    .action((name) => lazily(wiring, (m, door) => m.install(door, name, false)));
  command('hook', "answer a host's hook; its payload is read from stdin", 'hook claude < payload.json')
    .addArgument(host())
    .action((name) =>
      perform(async ({ dir }) => {
        process.chdir(dir);
        (await import('../hooks/hook.ts')).hook(name, () => import('../hooks/slow.ts'));
        return undefined;
      }),
    );
  command('mcp', 'serve the Model Context Protocol on stdin and stdout', 'mcp').action(() =>
    perform(async (door) => void (await (await import('../mcp/server.ts')).serve(door))),
  );
  command('doctor', 'check that a run would work here', 'doctor').action(() =>
    lazily(setup, (m, door) => m.doctor(door)),
  );
  const PORT = ['--port <n>', "the dashboard's port on loopback (default: the last one, or any)", portOf] as const;
  const NO_OPEN = ['--no-open', "don't start a browser"] as const;
  command('ui', 'see the work, and decide, in a browser', 'ui --no-open')
    .option(...PORT)
    .option(...NO_OPEN)
    .action((options) =>
      lazily(
        () => import('./commands/ui.ts'),
        (m, door) => m.ui(door, options),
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
        () => import('./commands/report.ts'),
        (m, door) => m.report(door, goal, options),
      ),
    );
  command('demo', 'show the whole loop on a sample, with a scripted agent', 'demo --ui')
    .option('--ui', 'show it live in the dashboard too')
    .option(...PORT)
    .option(...NO_OPEN)
    .action((options) =>
      lazily(
        () => import('./commands/demo.ts'),
        (m, door) => m.demo(door, options),
      ),
    );
  return program;
}
