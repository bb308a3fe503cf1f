import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import * as z from 'zod';
import { canonical } from '../core/hash.ts';
import { lineAt } from '../core/text.ts';
import type { Env } from '../process/env.ts';

/** What is wrong with a file of the user's, which is then left as it is. */
export class Unreadable {
  constructor(
    readonly message: string,
    readonly line?: number,
  ) {}
}

/** pawl's part in one of a host's files. Each function takes the file's text, or nothing if there is no file. */
export interface Edit {
  path: string;
  add(text: string): string | Unreadable;
  /** An empty result means that no file is left. */
  remove(text: string): string | Unreadable;
}

export interface Wiring {
  /** `pawl` is the argv that starts this very pawl. */
  edits(env: Env, pawl: readonly string[]): Edit[];
  /** What the person must still do, or know. */
  note: string;
}

export const wholeFile = (path: string, content: string): Edit => ({ path, add: () => content, remove: () => '' });

/** Sets or removes one value, and leaves every other byte as the user wrote it. */
export function withValue(text: string, path: JSONPath, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = {
    insertSpaces: indent[0] === ' ',
    tabSize: indent.length,
    eol: text.includes('\r\n') ? '\r\n' : '\n',
  };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}

export function editJson<T>(
  text: string,
  schema: z.ZodType<T>,
  change: (text: string, data: T) => string,
): string | Unreadable {
  const mark = text.startsWith('\ufeff') ? '\ufeff' : '';
  const body = text.slice(mark.length).trim() ? text.slice(mark.length) : '{}\n';
  const errors: ParseError[] = [];
  const parsed = schema.safeParse(parse(body, errors, { allowTrailingComma: true }));
  if (errors[0])
    return new Unreadable(`Not valid JSON: ${printParseErrorCode(errors[0].error)}.`, lineAt(body, errors[0].offset));
  return parsed.success
    ? mark + change(body, parsed.data)
    : new Unreadable(`${parsed.error.issues[0]?.path.join('.') || 'The file'} is not as the host has it.`);
}

const HOOKS: [event: string, seconds: number, matcher?: string][] = [
  ['SessionStart', 60],
  ['UserPromptSubmit', 60],
  ['PreToolUse', 60, 'Write|Edit|MultiEdit|NotebookEdit|apply_patch'],
  ['PostToolUse', 60, 'mcp__.*pawl__claim'],
  ['Stop', 3600],
];

export const hookGroups = (command: string): Record<string, object[]> =>
  Object.fromEntries(
    HOOKS.map(([event, timeout, matcher]) => [event, [{ matcher, hooks: [{ type: 'command', command, timeout }] }]]),
  );

const group = z.looseObject({ hooks: z.array(z.looseObject({ command: z.string().optional() })).optional() });
const settings = z.object({ hooks: z.record(z.string(), z.array(group)).optional() });
const isOurs = ({ command = '' }: { command?: string }): boolean =>
  /pawl(\.cjs)?['"]? hook (claude|codex)$/.test(command);

/** pawl's hooks in a file that has the user's own. Claude Code and Codex share its shape. */
export function hooksIn(path: string, command: string): Edit {
  const set = (ours: Record<string, object[]>) => (written: string) =>
    editJson(written, settings, (body, { hooks = {} }) => {
      const events = HOOKS.map(([event]) => {
        const others = (hooks[event] ?? []).flatMap((one) => {
          const left = one.hooks?.filter((hook) => !isOurs(hook));
          return left?.length === one.hooks?.length ? one : left?.length ? { ...one, hooks: left } : [];
        });
        return [event, [...others, ...(ours[event] ?? [])]] as const;
      });
      const emptied =
        Object.keys(hooks).every((event) => events.some(([name, groups]) => name === event && groups.length === 0)) &&
        !ours.Stop;
      if (emptied) return Object.keys(hooks).length > 0 ? withValue(body, ['hooks'], undefined) : body;
      const differing = events.filter(([event, groups]) => canonical(groups) !== canonical(hooks[event] ?? []));
      return differing.reduce(
        (text, [event, groups]) => withValue(text, ['hooks', event], groups.length > 0 ? groups : undefined),
        body,
      );
    });
  return { path, add: set(hookGroups(command)), remove: set({}) };
}
