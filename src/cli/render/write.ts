import wrapAnsi from 'wrap-ansi';
import { indent, paint } from './style.ts';

/** A command must stay one line, so that it can be copied. */
const COMMAND = /\b(pawl|git|npm) [a-z]/;

/** Breaks a line that is too long between its words, and keeps its indentation. */
function fitted(line: string, width: number): string {
  const margin = line.search(/\S/);
  if (line.length <= width || COMMAND.test(line) || margin < 0 || margin > width / 2) return line;
  const [first = '', ...more] = wrapAnsi(line.slice(margin), width - margin - 2).split('\n');
  return [line.slice(0, margin) + first, ...more.map((rest) => indent(rest, margin + 2))].join('\n');
}

/** Prints marked text as a line. On a terminal it is fitted to the width, unless it is `verbatim`. */
export function write(stream: NodeJS.WriteStream, marked: string, verbatim = false): void {
  const text = paint(marked, stream);
  const width = stream.isTTY && !verbatim ? stream.columns : 0;
  stream.write(`${width >= 20 ? text.replace(/.+/g, (line) => fitted(line, width)) : text}\n`);
}
