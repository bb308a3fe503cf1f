// Makes a function do nothing, by putting a return in front of its body. The body stays, so its imports are still used.

import { isString, type Node } from './node.ts';
import type { Source } from './parse.ts';
import { statementsOf } from './shapes.ts';

export const CONSTANTS = ['number', 'text', 'true', 'false', 'list', 'object'] as const;

/** What a gutted function gives back. With `throw` it fails, which shows whether it is run at all. */
export type Gutting = 'nothing' | 'argument' | 'throw' | (typeof CONSTANTS)[number];

/** Text to put in place of a range of a file. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** Values that no honest test expects, so that one which accepts them accepts anything. */
const NUMBER = '113';
const TEXT = '"gutted by pawl"';

function parametersOf(routine: Node): Node[] {
  const single = routine.get('parameter');
  const all = single ? [single] : (routine.get('parameters')?.parts ?? []);
  return all.filter(({ type, text }) => type !== 'self_parameter' && !/^(self|cls|this)\b/.test(text));
}

/** The first parameter's name and type, unless it is a pattern or a list of the rest. */
function firstParameter(routine: Node): { name: string; type?: string } | undefined {
  const [first] = parametersOf(routine);
  const name = first?.get('name') ?? first?.get('pattern') ?? first?.get('left') ?? first?.parts[0] ?? first;
  if (!first || name?.type !== 'identifier' || /^(\*|\.\.\.)/.test(first.text) || name.text === '_') return undefined;
  return { name: name.text, type: first.get('type')?.text };
}

function dynamicValue(routine: Node, gutting: Gutting, python: boolean): string | undefined {
  if (gutting === 'argument') return firstParameter(routine)?.name;
  const [nothing, yes, no] = python ? ['None', 'True', 'False'] : ['undefined', 'true', 'false'];
  return { nothing, true: yes, false: no, number: NUMBER, text: TEXT, list: '[]', object: '{}', throw: undefined }[
    gutting
  ];
}

/** The value of a declared type that a gutting calls for, if that type has one. */
function typedValue(routine: Node, gutting: Gutting, type: string): string | undefined {
  const first = firstParameter(routine);
  if (gutting === 'argument') return first?.type === type ? first.name : undefined;
  if (gutting === 'true') return /^bool(ean)?$/i.test(type) ? 'true' : undefined;
  if (gutting === 'text') return /^string$/i.test(type) ? TEXT : undefined;
  if (gutting !== 'number') return undefined;
  if (/^f(32|64)$/.test(type)) return `${NUMBER}.0`;
  return /^(u?int\d*|float\d*|long|short|double|[iu](\d+|size))$/.test(type) ? NUMBER : undefined;
}

function goExit(routine: Node, gutting: Gutting): string | undefined {
  if (gutting === 'throw') return `panic(${TEXT})`;
  const result = routine.get('result');
  const types =
    result?.type === 'parameter_list'
      ? result.parts.flatMap((part) => {
          const names = part.children.filter(({ field }) => field === 'name');
          return Array.from({ length: Math.max(1, names.length) }, () => part.get('type')?.text ?? '');
        })
      : [result?.text ?? []].flat();
  const values = types.map((type) => `*new(${type})`);
  if (gutting === 'nothing') return `return ${values.join(', ')}`;
  const [first = ''] = types;
  // An error that wraps no error is not nil, and needs no import.
  const value = first === 'error' && gutting === 'text' ? '&struct{ error }{}' : typedValue(routine, gutting, first);
  return value && `return ${[value, ...values.slice(1)].join(', ')}`;
}

function rustExit(routine: Node, gutting: Gutting): string | undefined {
  if (gutting === 'throw') return `panic!(${TEXT})`;
  const type = routine.get('return_type')?.text ?? '()';
  if (gutting === 'nothing') return `return ${/Result\b/.test(type) ? 'Ok(Default::default())' : 'Default::default()'}`;
  const value = typedValue(routine, gutting, type);
  return value && `return ${gutting === 'text' ? `${value}.into()` : value}`;
}

function javaExit(routine: Node, gutting: Gutting): string | undefined {
  if (gutting === 'throw') return `throw new Error(${TEXT})`;
  const type = routine.get('type')?.text ?? 'void';
  const zero = { void: '', boolean: 'false' }[type] ?? (/^[a-z]+$/.test(type) ? '0' : 'null');
  const value = gutting === 'nothing' ? zero : typedValue(routine, gutting, type);
  return value === undefined ? undefined : `return ${value}`;
}

const EXITS: Record<string, typeof goExit> = { go: goExit, rust: rustExit, java: javaExit };

function gutJavaScript(routine: Node, body: Node, gutting: Gutting, path: string): Splice | undefined {
  const plain = dynamicValue(routine, gutting, false);
  const value = /\.[cm]?tsx?$/.test(path) ? `(${plain} as never)` : `(${plain})`;
  if (plain === undefined && gutting !== 'throw') return undefined;
  // A condition that is always true, and that no compiler knows for that, keeps the body from being unreachable code.
  const exit = ` if (Date.now()) ${gutting === 'throw' ? `throw new Error(${TEXT})` : `return ${value}`};`;
  return body.type === 'statement_block'
    ? { start: body.start + 1, end: body.start + 1, text: exit }
    : { start: body.start, end: body.end, text: `{${exit} return (${body.text}); }` };
}

function gutPython(routine: Node, body: Node, gutting: Gutting): Splice | undefined {
  const value = dynamicValue(routine, gutting, true);
  if (value === undefined && gutting !== 'throw') return undefined;
  const exit = gutting === 'throw' ? `raise SystemError(${TEXT})` : `return${value === 'None' ? '' : ` ${value}`}`;
  if (routine.type === 'lambda')
    return value === undefined ? undefined : { start: body.start, end: body.end, text: value };
  // A docstring stays first, since it may hold tests.
  const [first, second] = body.parts;
  const isDocstring = first?.parts[0] !== undefined && isString(first.parts[0]);
  const statement = (isDocstring ? second : first) ?? body;
  const before = routine.text.slice(0, statement.start - routine.start);
  const [, indent] = /\n([ \t]*)$/.exec(before) ?? [];
  const text = indent === undefined ? `${exit}; ` : `${exit}\n${indent}`;
  return { start: statement.start, end: statement.start, text };
}

const NOTHING = /^(undefined|None|nil|null|false|0|""|String::new\(\))?$/;

/** Whether all that a function does is to give back what a gutting would. No test can tell the two apart. */
function isAlready(routine: Node, body: Node, gutting: Gutting, isTyped: boolean): boolean {
  const [only, ...more] = statementsOf(body);
  const value = only?.text.replace(/^return\b|;$/g, '').trim() ?? '';
  if (more.length > 0 || !only) return false;
  if (gutting === 'argument') return value === firstParameter(routine)?.name;
  if (gutting === 'nothing') return isTyped ? NOTHING.test(value) : /^(undefined|None)$/.test(value);
  return /^(true|false)$/.test(gutting) && value.toLowerCase() === gutting;
}

/** The edit that guts one function, or undefined if its signature doesn't allow that gutting, or that would change nothing. */
export function gut({ language, path }: Source, routine: Node, gutting: Gutting): Splice | undefined {
  const body = routine.get('body');
  if (!body || isAlready(routine, body, gutting, language.id in EXITS)) return undefined;
  if (language.id === 'javascript') return gutJavaScript(routine, body, gutting, path);
  if (language.id === 'python') return gutPython(routine, body, gutting);
  const exit = EXITS[language.id]?.(routine, gutting);
  if (exit === undefined || body.type !== 'block') return undefined;
  const text = ` if ${language.id === 'java' ? '(true)' : 'true'} { ${exit}; };`;
  return { start: body.start + 1, end: body.start + 1, text };
}

/** Splices must not overlap. One that lies inside an earlier one is left out. */
export function spliced(text: string, splices: readonly Splice[]): string {
  let [result, at] = ['', 0];
  for (const { start, end, text: put } of splices.toSorted((a, b) => a.start - b.start)) {
    if (start < at) continue;
    result += text.slice(at, start) + put;
    at = end;
  }
  return result + text.slice(at);
}
