import type { CriterionProof } from '../core/criterion-proof.ts';
import type { Criterion } from '../core/plan/criteria.ts';
import { type ExampleStep, matchesOutput } from '../core/plan/examples.ts';
import type { CommandRun } from '../core/results.ts';
import { tail } from '../core/text.ts';
import { defineGate, type Measured } from './gate.ts';

/** One command of an example, as it ran. */
export interface ExampleRun extends CommandRun {
  /** The id of its criterion, after that of its task where several tasks' examples are run together. */
  example: string;
  step: ExampleStep;
}

const FIX = 'Make the command do what the approved example shows.';

const messages = {
  output: { says: 'Example {id}: `{command}` should print\n{expected}\nand it printed\n{printed}', fix: FIX },
  exit: { says: 'Example {id}: `{command}` should exit {expected}, and it exited {code}.\n{printed}', fix: FIX },
} as const;

/** An example may show what a terminal would, or leave out what goes to stderr. */
const printsRight = ({ step, output, stdout = output }: ExampleRun): boolean =>
  matchesOutput(step.output, output) || matchesOutput(step.output, stdout);

export const holds = (run: ExampleRun): boolean => run.record.exitCode === run.step.exitCode && printsRight(run);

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

export function exampleProof({ id, text, steps = [] }: Criterion, measured: Measured | undefined): CriterionProof {
  const row = { id, text, tests: steps.map(({ command }) => `$ ${command}`) };
  const runs = measured?.examples?.filter((run) => run.example === id) ?? [];
  if (runs.length === 0)
    return measured?.experiments
      ? { ...row, status: 'unproven', reason: 'It was not run.' }
      : { ...row, status: 'pending' };
  return runs.every(holds)
    ? { ...row, status: 'proven', reason: 'pawl ran it.' }
    : { ...row, status: 'unmet', reason: 'pawl ran it, and got something else.' };
}
