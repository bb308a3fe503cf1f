// Writes an edit of a plan's text into the file as its writer saved it: in its encoding, with its line ends and its marks.

import { diffChars } from 'diff';
import { decode, encodingOf, inert } from '../text.ts';

/** The bytes that read as `edited`, and differ from `saved` only where the text does. Undefined if its encoding can't say that. */
export function withEdit(saved: Buffer, edited: string): Buffer | undefined {
  const encoding = encodingOf(saved);
  const raw = encoding.decode(saved);
  let [at, result] = [0, ''];
  let lineEnd = /\r\n?|\n/.exec(raw)?.[0] ?? '\n';
  for (const { value, added, removed } of diffChars(inert(decode(saved)), edited)) {
    if (added) result += value.replaceAll('\n', lineEnd);
    for (const character of added ? '' : value) {
      // What was skipped as invisible when the file was read stays in it.
      const spellings = character === '\n' ? ['\r\n', '\r', '\n'] : [character];
      while (at < raw.length && !spellings.some((one) => raw.startsWith(one, at))) result += raw[at++];
      const spelled = spellings.find((one) => raw.startsWith(one, at)) ?? '';
      if (character === '\n') lineEnd = spelled;
      if (!removed) result += spelled;
      at += spelled.length;
    }
  }
  const byteOrderMark = saved.subarray(0, saved.length - encoding.encode(raw).length);
  const bytes = Buffer.concat([byteOrderMark, encoding.encode(result + raw.slice(at))]);
  return inert(decode(bytes)) === edited ? bytes : undefined;
}
