// The events that Claude Code, Codex and OpenCode print, as a person would read them.

import * as z from 'zod';
import { inert, parseJson } from '../core/text.ts';

export interface TranscriptEntry {
  /** `output` is a line that is no event, such as a warning of the host's. */
  kind: 'message' | 'tool' | 'result' | 'cost' | 'error' | 'output';
  /** The tool's name. */
  title?: string;
  text: string;
}

const text = z.string().catch('');
const amount = z.number().catch(0);
const fields = z.record(z.string(), z.unknown()).catch({});
const tokens = z.object({ input_tokens: amount, output_tokens: amount }).catch({ input_tokens: 0, output_tokens: 0 });

const entry = (kind: TranscriptEntry['kind'], said: string, title?: string): TranscriptEntry[] =>
  said.trim() === '' && !title ? [] : [{ kind, title, text: said.trim() }];

/** A tool's arguments: a lone value as it is, and several by name, the short ones first. */
function argumentsText(input: Record<string, unknown>): string {
  const values = Object.entries(input).map(([name, value]) => ({
    name,
    shown: typeof value === 'string' ? value : JSON.stringify(value),
  }));
  if (values.length === 1) return values[0]?.shown ?? '';
  return values
    .toSorted((a, b) => Number(a.shown.includes('\n')) - Number(b.shown.includes('\n')))
    .map(({ name, shown }) => `${name}:${shown.includes('\n') ? '\n' : ' '}${shown}`)
    .join('\n');
}

const cost = (input: number, output: number, usd = 0): TranscriptEntry[] =>
  entry(
    'cost',
    `${input.toLocaleString('en')} tokens in, ${output.toLocaleString('en')} out${usd > 0 ? `, $${usd.toFixed(4)}` : ''}`,
  );

const event = <const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

const claudeResult = z.union([
  z.string(),
  z.array(z.object({ text })).transform((parts) => parts.map((part) => part.text).join('\n')),
]);
const claudeBlock = z
  .union([
    event('text', { text }).transform((block) => entry('message', block.text)),
    event('tool_use', { name: text, input: fields }).transform(({ name, input }) =>
      entry('tool', argumentsText(input), name),
    ),
    event('tool_result', { content: claudeResult.catch(''), is_error: z.boolean().optional() }).transform((block) =>
      entry(block.is_error ? 'error' : 'result', block.content),
    ),
  ])
  .catch([]);
const CLAUDE = [
  z
    .object({ type: z.enum(['assistant', 'user']), message: z.object({ content: z.array(claudeBlock) }) })
    .transform(({ message }) => message.content.flat()),
  event('result', { is_error: z.boolean().optional(), result: text, total_cost_usd: amount, usage: tokens }).transform(
    ({ is_error, result, total_cost_usd, usage }) => [
      ...entry('error', is_error ? result : ''),
      ...cost(usage.input_tokens, usage.output_tokens, total_cost_usd),
    ],
  ),
];

const codexItem = z.union([
  event('agent_message', { text }).transform((item) => entry('message', item.text)),
  event('command_execution', { command: text, aggregated_output: text }).transform((item) => [
    ...entry('tool', item.command, 'shell'),
    ...entry('result', item.aggregated_output),
  ]),
  event('file_change', { changes: z.array(z.object({ path: text, kind: text })) }).transform(({ changes }) =>
    entry('tool', changes.map(({ kind, path }) => `${kind} ${path}`).join('\n'), 'edit'),
  ),
  event('mcp_tool_call', { tool: text, arguments: fields }).transform((item) =>
    entry('tool', argumentsText(item.arguments), item.tool),
  ),
  event('error', { message: text }).transform(({ message }) => entry('error', message)),
]);
const CODEX = [
  event('item.completed', { item: codexItem }).transform(({ item }) => item),
  event('turn.completed', { usage: tokens }).transform(({ usage }) => cost(usage.input_tokens, usage.output_tokens)),
  event('turn.failed', { error: z.object({ message: text }) }).transform(({ error }) => entry('error', error.message)),
];

const OPENCODE = [
  event('text', { part: z.object({ text }) }).transform(({ part }) => entry('message', part.text)),
  event('tool_use', {
    part: z.object({ tool: text, state: z.object({ input: fields, output: text, error: text }) }),
  }).transform(({ part: { tool, state } }) => [
    ...entry('tool', argumentsText(state.input), tool),
    ...entry('result', state.output),
    ...entry('error', state.error),
  ]),
  event('step_finish', {
    part: z.object({ cost: amount, tokens: z.object({ input: amount, output: amount }) }),
  }).transform(({ part }) => cost(part.tokens.input, part.tokens.output, part.cost)),
  event('error', { error: z.object({ message: text, data: z.object({ message: text }).optional() }) }).transform(
    ({ error }) => entry('error', error.data?.message ?? error.message),
  ),
];

// An attempt's log may be of two hosts, where a fallback stood in. Their events share no shape.
const hostEvent = z.union([...CLAUDE, ...CODEX, ...OPENCODE]);
const anyEvent = z.object({ type: z.string() });

/** Undefined where no line is a host's event, as with a plain command. */
export function transcriptOf(log: string): TranscriptEntry[] | undefined {
  const entries = log.split('\n').flatMap((line) => {
    const json = parseJson(line);
    return hostEvent.safeParse(json).data ?? (anyEvent.safeParse(json).success ? [] : entry('output', line));
  });
  const shown = entries.map((one) => ({ ...one, text: inert(one.text) }));
  return shown.some(({ kind }) => kind !== 'output') ? shown : undefined;
}
