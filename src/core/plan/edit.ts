// Changes to a plan's text that keep the rest of it as its writer left it.
import { isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml';
import { BARE_VALUE } from './intake.ts';
import type { Task } from './task.ts';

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
  const [, before = '', written = '', after = ''] = /^(\s*)(.*?)(\s*)$/.exec(value) ?? [];
  if (own && replace) lines[at] = `${bullet}${label}${before || ' '}${values.join(', ')}${after}`;
  else if (own && isPlainList) lines[at] = `${bullet}${label}${before}${written}, ${values.join(', ')}${after}`;
  else lines.splice(at, 0, `${bullet}${name}: ${values.join(', ')}`);
  return lines.join('\n');
}

const asYaml = (path: string): string =>
  /^[a-z_][\w -]*[./][\w ./*-]*(?<! )$/i.test(path) ? path : JSON.stringify(path);

/** Where in the front matter's text, from and to, to write what, so that its `scope` has `added` too. */
function scopeEdit(matter: string, scope: readonly string[], added: readonly string[]): [number, number, string] {
  // What YAML would trip over is masked with as many characters, so that the positions hold.
  const masked = matter.replace(BARE_VALUE, (bare) => 'x'.repeat(bare.length)).replace(/[\t\u00a0]/g, ' ');
  const { contents } = parseDocument(masked);
  const value = isMap(contents) ? contents.items.find(({ key }) => /^scope$/i.test(`${key}`))?.value : undefined;
  const last = isSeq(value) ? value.items.at(-1) : value;
  const [start = 0, end = 0] = (isNode(last) && last.range) || [];
  const after = (separator: string, items: readonly string[]) => items.map((item) => separator + item).join('');
  if (isSeq(value) && value.flow && last) return [end, end, after(', ', added.map(asYaml))];
  if (isSeq(value) && last) {
    const [bullet, lineEnd] = [matter.slice(matter.lastIndexOf('\n', start), start), matter.indexOf('\n', end)];
    return [lineEnd, lineEnd, after(bullet, added.map(asYaml))];
  }
  const isOneLine = isScalar(value) && !value.type?.startsWith('BLOCK') && !/^[*@]/.test(matter.slice(start));
  if (isOneLine && added.every((path) => /^[\w./*-]+$/.test(path))) {
    const inside = value.type === 'PLAIN' ? end : end - 1;
    return [inside, inside, after(', ', added)];
  }
  const [from = matter.length, to = from] = value?.range ?? [];
  const list = `[${[...scope, ...added].map(asYaml).join(', ')}]`;
  return [from, matter.slice(0, to).trimEnd().length, list];
}

/** An intake whose scope also has the `added` paths. It must have front matter, as any with a scope to widen does. */
export function withScope(intake: string, scope: readonly string[], added: readonly string[]): string {
  return intake.replace(/(?<=^\s*---[ \t]*\n).*?(?=^(?:---|\.\.\.)[ \t]*$)/ms, (matter) => {
    const [from, to, text] = scopeEdit(matter, scope, added);
    return matter.slice(0, from) + text + matter.slice(to);
  });
}
