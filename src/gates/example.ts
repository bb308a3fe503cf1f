import { holds } from '../core/plan/examples.ts';
import { tail } from '../core/text.ts';
import { defineGate } from './gate.ts';

const FIX = 'Make the command do what the approved example shows.';

const messages = {
  output: { says: 'Example {id}: `{command}` should print\n{expected}\nand it printed\n{printed}', fix: FIX },
  exit: { says: 'Example {id}: `{command}` should exit {expected}, and it exited {code}.\n{printed}', fix: FIX },
} as const;

export const example = defineGate({
  id: 'example',
  summary: "Each command of the story's examples prints what the example shows, and exits as it shows.",
  messages,
  judgeRuns(_facts, { examples = [] }, report) {
    const indented = (text: string) => (text.trimEnd() || '(nothing)').replace(/^/gm, '  ');
    for (const { example: id, step, record, output } of examples.filter((run) => !holds(run))) {
      const values = { id, command: step.command, printed: indented(tail(output, 1500)) };
      if (record.exitCode === step.exitCode)
        report('output', { ...values, expected: indented(step.output.join('\n')) });
      else report('exit', { ...values, expected: step.exitCode, code: record.exitCode });
    }
  },
});
