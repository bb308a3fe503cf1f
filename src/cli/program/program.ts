import { Command } from 'commander';
import { version } from '../../../package.json';
import type { Action, Definer } from './define.ts';
import { deliveryCommands } from './delivery.ts';
import { measuresCommands } from './measures.ts';
import { plansCommands } from './plans.ts';
import { proofCommands } from './proof.ts';
import { startCommands } from './start.ts';
import { upkeepCommands } from './upkeep.ts';
import { workCommands } from './work.ts';

const GROUPS = {
  'Start:': startCommands,
  'Plan and approve:': plansCommands,
  'Work:': workCommands,
  'Deliver:': deliveryCommands,
  'Check and prove:': proofCommands,
  'Learn and measure:': measuresCommands,
  'Wire in and keep up:': upkeepCommands,
};

/** Every command and its flags. The one that is named hands `perform` its action. */
export function programOf(perform: (action: Action) => void): Command {
  const program = new Command('pawl')
    .description('Hand work to a coding agent, walk away, and trust the branch you come back to.')
    .option('--json', 'print one JSON value on stdout, and all else on stderr')
    .option('-C <dir>', 'run as if started in <dir>')
    .version(version)
    .configureHelp({ showGlobalOptions: true, minWidthToWrap: 12, subcommandTerm: (command) => command.name() })
    .configureOutput({ outputError: () => {} })
    .exitOverride()
    .addHelpText(
      'after',
      '\nExit codes:\n  0 done, 1 refused, 2 bad input,\n  3 needs a person, 4 an agent or tool failed to run\n\nExample:\n  pawl demo',
    );
  const definer: Definer = {
    command: (usage, description, example, parent = program) =>
      parent.command(usage).description(description).addHelpText('after', `\nExample:\n  pawl ${example}`),
    lazily: (load, call) => perform(async (context) => call(await load(), context)),
  };
  for (const [heading, define] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    define(definer);
  }
  return program;
}
