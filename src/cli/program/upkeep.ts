import { Argument, Option } from 'commander';
import { durationOf } from '../values.ts';
import type { Definer } from './define.ts';

export function upkeepCommands({ command, lazily }: Definer): void {
  const host = () => new Argument('<host>').choices(['claude', 'codex', 'opencode']);
  const wiring = () => import('../commands/install.ts');
  command('install', "wire pawl's hooks, MCP server and skill into an agent's chat", 'install claude')
    .addArgument(host())
    .action((name) => lazily(wiring, (m, context) => m.install(context, name, true)));
  command('uninstall', 'take them out again', 'uninstall claude')
    .addArgument(host())
    .action((name) => lazily(wiring, (m, context) => m.install(context, name, false)));
  command('hook', "answer a host's hook; its payload is read from stdin", 'hook claude < payload.json')
    .addArgument(host())
    .action((name) =>
      lazily(
        () => import('../../hooks/hook.ts'),
        async ({ hook }, { dir }) => {
          process.chdir(dir);
          hook(name, () => import('../../hooks/slow.ts'));
          return undefined;
        },
      ),
    );
  command('mcp', 'serve the Model Context Protocol on stdin and stdout', 'mcp').action(() =>
    lazily(
      () => import('../../mcp/server.ts'),
      async (m, context) => void (await m.serve(context)),
    ),
  );
  const backups = () => import('../commands/backup.ts');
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
    .action((file, options) => lazily(backups, (m, context) => m.exportTo(context, file, options)));
  command(
    'import [file]',
    'check an export, and bring it in (default: from stdin)',
    'ledger import backup.jsonl --store postgres',
    backup,
  )
    .addOption(store())
    .option('--replace', 'set aside a ledger that has rows which the export lacks')
    .action((file, options) => lazily(backups, (m, context) => m.importFrom(context, file, options)));
  command('gc', 'free old logs and abandoned worktrees', 'gc --older-than 1d --dry-run')
    .option('--older-than <duration>', 'keep logs and ended claims that are newer (default: 7d)', durationOf)
    .option('--dry-run', 'only say what would go')
    .action((options) =>
      lazily(
        () => import('../commands/gc.ts'),
        (m, context) => m.gc(context, options),
      ),
    );
  command(
    'schema [name...]',
    "print the JSON Schema of the config, or of a command's --json",
    'schema plan show',
  ).action((words) =>
    lazily(
      () => import('../commands/schema.ts'),
      (m) => m.schema(words),
    ),
  );
  command(
    'completion',
    'print the script that completes commands, flags and goals in a shell',
    'completion bash >> ~/.bashrc',
  )
    .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']))
    .argument('[words...]', 'what has been typed, which the script passes after --')
    .action((shell, words, _, { parent }) =>
      lazily(
        () => import('../commands/completion.ts'),
        (m, context) => m.completion(context, parent, shell, words),
      ),
    );
}
