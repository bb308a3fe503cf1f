import * as z from 'zod';
import { messageOf, Stop } from '../../core/stop.ts';
import { lineAt, lineOf } from '../../core/text.ts';
import { type Declaration, idOf } from './declaration.ts';
import { declarationsIn } from './markdown.ts';

const user = z.object({ login: z.string() });
const issue = z.object({
  title: z.string(),
  body: z.string().nullish(),
  state: z.string().optional(),
  stateReason: z.string().nullish(),
  assignees: z.array(user).optional(),
  author: user.nullish(),
});

export const looksLikeIssues = (source: string, text: string): boolean =>
  /\.json$/i.test(source) || /^\s*(\[\s*(\{|\]\s*$)|\{\s*")/.test(text);

/** The JSON of `gh issue list`: each title is a promise, as is each checkbox of its body. A closed issue is a claim. */
export function issuesIn(source: string, text: string): Declaration[] | Stop {
  const fix = 'Make it with: gh issue list --json number,title,body,state,assignees';
  const unreadable = (message: string, line = 1) =>
    new Stop('input', `${source} is not a list of issues.`, fix, [{ file: source, line, message, fix }]);
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (error) {
    return unreadable(
      `Not valid JSON: ${messageOf(error)}`,
      lineAt(text, Number(/position (\d+)/.exec(messageOf(error))?.[1] ?? text.length)),
    );
  }
  const parsed = z.array(issue).safeParse([data].flat());
  if (!parsed.success)
    return unreadable(
      `Issue ${parsed.error.issues[0]?.path.map((step) => (typeof step === 'number' ? step + 1 : step)).join(', ')}: ${parsed.error.issues[0]?.message}.`,
    );

  return parsed.data.flatMap(({ title, body, state, stateReason, assignees, author }) => {
    if (/not_planned|duplicate/i.test(stateReason ?? '')) return [];
    const login = (assignees?.[0] ?? author)?.login;
    const own = { source, line: lineOf(text, JSON.stringify(title)) ?? 1, assignee: login && `@${login}` };
    const ticked = state?.toLowerCase() === 'closed';
    const plain = (body ?? '').replace(/\r\n?/g, '\n');
    const boxes = declarationsIn(source, plain, 'spec').filter(({ line }) =>
      /\[[ xX]\]/.test(plain.split('\n')[line - 1] ?? ''),
    );
    return [
      { ...own, id: idOf(title), text: title.trim(), ticked, context: [plain.split('\n\n')[0] ?? ''].filter(Boolean) },
      ...boxes.map((box) => ({ ...box, ...own, context: [title, ...box.context] })),
    ];
  });
}
