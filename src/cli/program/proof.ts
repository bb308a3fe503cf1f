import { Option } from 'commander';
import { amountOf, collect, format } from '../values.ts';
import type { Definer } from './define.ts';
import { SIGN_KEY, SIGNER, SIGNERS } from './define.ts';

export function proofCommands({ command, lazily }: Definer): void {
  const ledger = () => import('../commands/ledger.ts');
  command('check', 'put any change through the gates, with no plan or config', 'check --base main')
    .option('--base <ref>', 'what to compare with (default: the default branch)')
    .option('--no-run', "run none of the project's code")
    .option('--strict', 'block on warnings too')
    .option('--story <file>', "an issue's or pull request's text, whose criteria the change must prove; - for stdin")
    .option('--review', 'have an agent set an exam, in which every objection is a test that fails')
    .option('--run-examples', "also run the commands of the story's examples")
    .addOption(format('sarif', 'github', 'markdown'))
    .action((options) =>
      lazily(
        () => import('../commands/check.ts'),
        (m, context) => m.check(context, options),
      ),
    );
  command('drift [dir]', "say which of a repository's promises its code keeps", 'drift --goal promises')
    .option(
      '--from <file>',
      'also read this task file, Markdown or `gh issue list` JSON; - for stdin; may repeat',
      collect,
    )
    .option('--goal <name>', 'write what is open as tasks of this goal')
    .option('--since <ref>', 'only the drift that this branch adds, and its commits that nothing declared')
    .option('--prove', 'settle promises by running tests, and have the tester write those that are missing')
    .option('--minutes <n>', 'with --prove, the time to spend', amountOf, 30)
    .option('--usd <amount>', 'with --prove, the money to spend', amountOf)
    .option('--rerank <judge>', 'a command, or the URL of an OpenAI-compatible endpoint, to judge unsure cases')
    .option('--rerank-model <name>', "that endpoint's model")
    .addOption(format('sarif', 'markdown'))
    .action((dir, options) =>
      lazily(
        () => import('../commands/drift.ts'),
        (m, context) => m.drift(context, dir, options),
      ),
    );
  command('log [goal]', 'read the ledger', 'log csv-export').action((goal) =>
    lazily(ledger, (m, context) => m.log(context, goal)),
  );
  command(
    'verify [range]',
    "check the ledger's chain, pins and evidence, or which commits of a range are proven",
    'verify main..pawl/csv-export',
  )
    .option(...SIGNERS)
    .addOption(
      new Option('--signed <what>', 'what those keys must have signed (default: approvals)').choices([
        'approvals',
        'landings',
        'both',
      ]),
    )
    .option('--fetch', "first fetch the evidence from the remote 'origin'")
    .option('--fetch-from <remote>', 'first fetch the evidence from another remote or address, such as a fork')
    .action((range, options) => lazily(ledger, (m, context) => m.verify(context, range, options)));
  const records = () => import('../commands/evidence.ts');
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
    .action((argv, options) => lazily(records, (m, context) => m.run(context, argv, options)));
  command('verify <file>', 'derive a record again from what is on disk', 'evidence verify e2e.json --rerun', evidence)
    .option(...SIGNERS)
    .option('--rerun', 'also run its command again')
    .action((file, options) => lazily(records, (m, context) => m.verify(context, file, options)));
}
