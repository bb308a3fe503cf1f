// An example is a shell session that a person has approved: commands, and what each must print.

import type { CommandRun } from '../results.ts';

export interface ExampleStep {
  command: string;
  /** The lines that it must print. `...` stands for any text. */
  output: string[];
  exitCode: number;
}

const PROMPT = /^\s*\$ +(\S.*)/;

/** The steps of a fence marked `example`. Text above the first `$ ` line is a remark. */
export function stepsIn(session: string): ExampleStep[] {
  const steps: ExampleStep[] = [];
  for (const line of session.split('\n')) {
    const last = steps.at(-1);
    const [, command] = PROMPT.exec(line) ?? [];
    if (last?.command.endsWith('\\') && last.output.length === 0) last.command += `\n${line.replace(/^> /, '')}`;
    else if (command !== undefined) steps.push({ command: command.trimEnd(), output: [], exitCode: 0 });
    else last?.output.push(line.trimEnd());
  }
  for (const step of steps) {
    while (step.output.at(-1) === '') step.output.pop();
    const [, code] = /^\[(\d{1,3})\]$/.exec(step.output.at(-1) ?? '') ?? [];
    if (code === undefined) continue;
    step.exitCode = Number(code);
    step.output.pop();
  }
  return steps;
}

/** Between two line breaks, with no space at the end of a line, so that a pattern can speak of whole lines. */
const framed = (text: string): string =>
  `\n${text
    .split(/\r?\n/)
    .map((line) => line.trimEnd())
    .join('\n')
    .replace(/^\n+/, '')
    .trimEnd()}\n`;

/** Whether `printed` is what an example's lines say. A line that is only `...` also stands for no line at all. */
export function matchesOutput(expected: readonly string[], printed: string): boolean {
  const [first = '', ...pieces] = framed(expected.join('\n')).split('...');
  const text = framed(printed);
  const last = pieces.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  // Two pieces may share the line break between them.
  const earliest = (piece: string) => (piece.startsWith('\n') && text[at - 1] === '\n' ? at - 1 : at);
  for (const piece of pieces) {
    const found = text.indexOf(piece, earliest(piece));
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.endsWith(last) && text.length - last.length >= earliest(last);
}

/** Text that nobody has approved must not carry a fence that would run once it is pinned. */
export const withoutRunnableExamples = (markdown: string): string =>
  markdown.replace(/(`{3,}|~{3,})[ \t]*example\b/gi, '$1console');

/** One command of an example, as it ran. */
export interface ExampleRun extends CommandRun {
  /** The id of its criterion, after that of its task where several tasks' examples are run together. */
  example: string;
  step: ExampleStep;
  printsRight: boolean;
}

export const holds = (run: ExampleRun): boolean => run.record.exitCode === run.step.exitCode && run.printsRight;
