// Changes to a plan's text that keep the rest of it as its writer left it.
import { parseDocument } from 'yaml';
import { quoteBareValues } from './intake.ts';
import type { Task } from './story.ts';

/** A field's line: what stands before its name, the name with its colon, and its value. */
const FIELD_LINE = /^(\s*(?:(?:[-*+•◦▪‣●·–—]|\d+[.)])\s*)?)(.*?[:：](?:\*\*)?)(.*)$/;

/** Gives a task's field these values. They are added to those that it has, unless they are to `replace` them. */
export function withField(story: string, task: Task, name: string, values: readonly string[], replace = false): string {
  if (values.length === 0) return story;
  const lines = story.split('\n');
  const own = task.lines[name];
  const at = (own ?? task.lines.files ?? Math.min(...Object.values(task.lines))) - 1;
  const [, bullet = '- ', label, value = ''] = FIELD_LINE.exec(lines[at] ?? '') ?? [];
  const isPlainList = /[^\s,\]]\s*$/.test(value);
  if (own && replace) lines[at] = `${bullet}${label} ${values.join(', ')}`;
  else if (own && isPlainList) lines[at] = `${bullet}${label}${value.trimEnd()}, ${values.join(', ')}`;
  else lines.splice(at, 0, `${bullet}${name}: ${values.join(', ')}`);
  return lines.join('\n');
}

/** An intake whose front matter has this scope. It must have front matter, as any with a scope to widen does. */
export function withScope(intake: string, scope: readonly string[]): string {
  return intake.replace(/(?<=^\s*---[ \t]*\n).*?(?=^(?:---|\.\.\.)[ \t]*$)/ms, (matter) => {
    const document = parseDocument(quoteBareValues(matter));
    const key = Object.keys(document.toJS() ?? {}).find((name) => name.toLowerCase() === 'scope') ?? 'scope';
    document.set(key, document.createNode(scope, { flow: true }));
    return document.toString({ lineWidth: 0, flowCollectionPadding: false });
  });
}
