import { join } from 'node:path';
import type { Command } from 'commander';
import { GOALS_DIR, isName } from '../../core/plan/paths.ts';
import { homeOf } from '../../git/locate.ts';
import { namesIn } from '../../process/files.ts';
import type { CliContext, Reply } from '../context.ts';

/** Each asks pawl for the words that could come next, and falls back on file names. */
const SCRIPTS = {
  bash: `_pawl() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do COMPREPLY+=("$word"); done < <(pawl completion bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _pawl pawl`,
  zsh: `#compdef pawl
_pawl() {
  local -a found
  found=(\${(f)"$(pawl completion zsh -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  compadd -a found || _files
}
compdef _pawl pawl`,
  fish: `function __pawl_words
  set -l typed (commandline -ct)
  pawl completion fish -- (commandline -opc)[2..] "$typed" 2>/dev/null
end
complete -c pawl -f -n '__pawl_words | string length -q' -a '(__pawl_words)'`,
};

/** What could stand in the place of the last of `words`. Goals come from the folder, so that it needs no ledger. */
function candidates(program: Command, words: readonly string[], dir: string): readonly string[] {
  let [command, given] = [program, 0];
  const options = () => [...command.options, ...(command === program ? [] : program.options)];
  const valued = (word = '') =>
    options().find(({ long, short, required }) => required && (word === long || word === short));
  for (const [at, word] of words.slice(0, -1).entries()) {
    if (word.startsWith('-') || valued(words[at - 1])) continue;
    const sub = given === 0 ? command.commands.find((one) => one.name() === word) : undefined;
    if (sub) command = sub;
    else given++;
  }
  const flag = valued(words.at(-2));
  if (flag) return flag.argChoices ?? [];
  if (words.at(-1)?.startsWith('-')) return [...options().flatMap(({ long }) => long ?? []), '--help'];
  if (command.commands.length > 0) return given === 0 ? command.commands.map((one) => one.name()) : [];
  const argument = command.registeredArguments[given];
  const root = argument?.name() === 'goal' ? homeOf(dir)?.root : undefined;
  return root ? namesIn(join(root, GOALS_DIR)).filter(isName) : (argument?.argChoices ?? []);
}

export async function completion(
  { dir }: CliContext,
  program: Command,
  shell: keyof typeof SCRIPTS,
  words: readonly string[],
): Reply<'completion'> {
  const script = SCRIPTS[shell];
  const found = () => candidates(program, words, dir).filter((word) => word.startsWith(words.at(-1) ?? ''));
  return { json: { shell, script }, text: words.length > 0 ? found().join('\n') : script, verbatim: true };
}
