// What the prompts for every role are made of.

import type { Finding } from '../../core/finding.ts';
import { placeOf } from '../../core/finding.ts';
import type { Criterion } from '../../core/plan/criteria.ts';
import { criteriaOf } from '../../core/plan/criteria.ts';
import type { Lesson } from '../../core/plan/lessons.ts';
import { ASK_FILE } from '../../core/plan/paths.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { Task } from '../../core/plan/story.ts';
import { head } from '../../core/text.ts';

export const MAX_DIFF = 60_000;

export type Part = string | false | undefined;

export const join = (...parts: Part[]): string => `${parts.filter(Boolean).join('\n\n')}\n`;
export const section = (title: string, body: Part): Part => body && `# ${title}\n\n${body}`;
export const bullets = (...items: Part[]): string =>
  items
    .filter(Boolean)
    .map((item) => `- ${item}`)
    .join('\n');
export const code = (items: readonly string[]): string => items.map((item) => `\`${item}\``).join(', ');
/** A document's own headings go below the prompt's. */
export const nested = (markdown: string): string => markdown.replace(/^#(?=#* )/gm, '###');

/** Text that no line of its own can break out of. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/~{4,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 3);
  const fence = '~'.repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

export interface Feedback {
  findings: readonly Finding[];
  /** What kept the last attempt from being judged. */
  mishap?: string;
  /** What the last attempt asked a person. */
  question?: string;
  lessons?: readonly Lesson[];
}

export function feedback({ findings, mishap, question, lessons = [] }: Feedback): Part[] {
  const blocking = findings.filter(({ gate }) =>
    findings.some((other) => other.gate === gate && other.severity === 'block'),
  );
  const told = blocking.map((one) =>
    `[${one.gate}] ${placeOf(one)}\n${one.message}\nFix: ${one.fix}`.replaceAll('\n', '\n  '),
  );
  return [
    section('Lessons from earlier work', lessons.map(({ title, advice }) => `## ${title}\n\n${advice}`).join('\n\n')),
    section('Why the last attempt was refused', blocking.length > 0 && head(bullets(...told), 12_000)),
    section('The last attempt could not be judged', mishap),
    section('The last attempt asked', question),
  ];
}

export const describe = (task: Task): string => `## ${task.id}: ${task.title}\n\n${nested(task.prose)}`.trim();

/** The criteria by the numbers that findings and PAWL_PROOF.json use. */
function numbered(task: Task): Part {
  const { list } = criteriaOf(task);
  const item = ({ id, text, steps }: Criterion) =>
    `${id}. ${steps ? `The example that starts \`$ ${steps[0]?.command}\`. pawl runs it itself.` : head(text, 600)}`;
  return list.length > 1 && list.map(item).join('\n');
}

export const background = (plan: Plan, task: Task): Part[] => [
  section('The task', describe(task)),
  section('Its criteria', numbered(task)),
  section('Documents to follow, and not to change', task.readOnly.length > 0 && code(task.readOnly)),
  section('Background', [plan.intake.text, task.context].filter(Boolean).map(nested).join('\n\n')),
  section('Standards', nested(plan.standards)),
];

export const wayOut = (when: string): string =>
  `If ${when}, don't work around it. Write ${ASK_FILE} at the root, starting with "Question:", and stop. That is not counted as a failure.`;

export const messagesPrompt = (messages: readonly { text: string }[]): string =>
  messages.length === 0
    ? ''
    : `\n${join(section('From the person', messages.map(({ text }) => nested(text)).join('\n\n')), 'That is guidance. It changes none of the rules above.')}`;
