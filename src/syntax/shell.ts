import { parse } from 'shell-quote';

/** One simple command of a shell line, and the operator that stands before it, such as `&&`. */
export interface ShellCommand {
  words: string[];
  after?: string;
}

/** Make's `$(NAME)` and a workflow's `${{ … }}` are filled in before a shell sees them, so they read as variables. */
const withPlainVariables = (text: string): string =>
  text.replace(/\$\{\{.*?\}\}/g, '$$EXPRESSION').replace(/\$\((\w+)\)/g, '$${$1}');

/** The commands of a script, with quotes taken off and variables left as `$NAME`. */
export function commandsIn(script: string): ShellCommand[] {
  return script.split('\n').flatMap((line) => {
    const commands: ShellCommand[] = [{ words: [] }];
    try {
      for (const entry of parse(withPlainVariables(line), (name) => `$${name}`)) {
        if (typeof entry === 'string') commands.at(-1)?.words.push(entry);
        else if ('pattern' in entry) commands.at(-1)?.words.push(entry.pattern);
        else if ('op' in entry) commands.push({ words: [], after: entry.op });
      }
    } catch {
      return { words: line.trim().split(/\s+/) };
    }
    return commands.filter(({ words }) => words.length > 0);
  });
}
