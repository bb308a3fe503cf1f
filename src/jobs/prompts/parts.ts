// What the prompts for every role are made of.

import { type Finding, placeOf } from '../../core/finding.ts';
import { criteriaOf } from '../../core/plan/criteria.ts';
import type { Lesson } from '../../core/plan/lessons.ts';
import { ASK_FILE } from '../../core/plan/paths.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { Task } from '../../core/plan/task.ts';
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

/** A question that an attempt asked, with the things in it that the task now may and may not have, or a person's message. */
export type Exchange = { question: string; allowed: readonly string[]; denied: readonly string[] } | { said: string };

function retold(exchange: Exchange): string {
  if ('said' in exchange) return `The person said: ${head(exchange.said, 4000)}`;
  const { question, allowed, denied } = exchange;
  const onlyWarns = allowed.some((need) => need.startsWith('gate ')) ? ' Such a gate now only warns.' : '';
  return [
    `An attempt asked: ${head(question.replace(/^question:\s*/i, ''), 4000)}`,
    allowed.length > 0 && `The person allowed ${code(allowed)}.${onlyWarns}`,
    denied.length > 0 && `The person did not allow ${code(denied)}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

export interface Feedback {
  findings: readonly Finding[];
  /** What kept the last attempt from being judged. */
  mishap?: string;
  exchanges?: readonly Exchange[];
  lessons?: readonly Lesson[];
}

export function feedback({ findings, mishap, exchanges = [], lessons = [] }: Feedback): Part[] {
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
    section('Questions and answers', bullets(...exchanges.map((one) => retold(one).replaceAll('\n', '\n  ')))),
  ];
}

/** A title that only repeats how the prose begins is left out. */
export function describe({ id, title, prose }: Task): string {
  const isRepeated = prose.replace(/^> /, '').startsWith(title.replace(/…$/, ''));
  return `## ${isRepeated ? id : `${id}: ${title}`}\n\n${nested(prose)}`.trim();
}

const ITEM = /^(\s*(?:> ?)*)(?:(?:[-*+]|\d+[.)])\s+(?:\[.?\]\s+)?)?(.*)/;

/** The task, with each criterion under the number that findings and answers use. Its words stand only once. */
export function withCriteria(task: Task): Part[] {
  const { list } = criteriaOf(task);
  const lines = task.prose.split('\n');
  let from = 0;
  const apart = list.flatMap(({ id, text, steps }) => {
    if (steps) return `Criterion ${id} is the example that starts \`$ ${steps[0]?.command}\`. pawl runs it itself.`;
    if (list.filter((one) => !one.steps).length === 1) return `All that the task's words ask for is criterion ${id}.`;
    const at = lines.findIndex((line, index) => {
      const words = ITEM.exec(line)?.[2]?.trim() ?? '';
      return index >= from && words !== '' && `${text} `.startsWith(`${words} `);
    });
    if (at < 0) return `Criterion ${id}: ${head(text, 2000)}`;
    lines[at] = lines[at]?.replace(ITEM, `$1${id}. $2`) ?? '';
    from = at + 1;
    return [];
  });
  const numbered = from > 0 && 'Each numbered item of the task is a criterion.';
  return [
    section('The task', describe({ ...task, prose: lines.join('\n') })),
    section('Its criteria', [numbered, ...apart].filter(Boolean).join('\n')),
  ];
}

/** The goal's own words, unless the task has them all. */
export function goalOf({ intake }: Plan, { title, prose }: Task): Part {
  const words = intake.text.replace(/^# /, '').trim();
  return section('Background', !`${title}\n${prose}`.includes(words) && nested(intake.text));
}

export const background = (plan: Plan, task: Task): Part[] => [
  ...withCriteria(task),
  section('Documents to follow, and not to change', task.readOnly.length > 0 && code(task.readOnly)),
  goalOf(plan, task),
  // A story's title alone is no note.
  section('Notes from the plan', !/^#.*$/.test(task.context) && nested(task.context)),
  section('Standards', nested(plan.standards)),
];

export const followInstructions = (files: readonly string[] = []): Part =>
  files.length > 0 &&
  `The repository has its own instructions, in ${code(files)}. Follow them, except where they differ from these rules.`;

export const wayOut = (when: string): string =>
  `If ${when}, don't work around it. Write ${ASK_FILE} at the root, starting with "Question:", and stop. That is not counted as a failure.`;

export const messagesPrompt = (messages: readonly { text: string }[]): string =>
  messages.length === 0
    ? ''
    : `\n${join(section('From the person', messages.map(({ text }) => nested(text)).join('\n\n')), 'That is guidance. It changes none of the rules above.')}`;
