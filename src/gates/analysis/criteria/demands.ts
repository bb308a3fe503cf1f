// Whether a test uses what a criterion spells.
import { plainName } from '../../../core/prose/words.ts';
import { escapeRegExp } from '../../../core/text.ts';
import { isLiteralToken } from '../../../syntax/shapes.ts';
import { isStringToken, literalsOf, spells, tokensIn } from './literals.ts';
import type { Demand } from './spellings.ts';
import type { TaskTest } from './task-tests.ts';

type Call = Extract<Demand, { is: 'call' }>;

const EXPECTS_AN_ERROR =
  /throw|raises|reject|panic|recover|catch|except|err\w* == nil|(want|expect|should)\w*(err|fail)|errors \. (Is|As)|Error\w* \( t\b|is_err|unwrap_err|\bErr \(|stderr|status|exit_?code|returncode/i;

/** Something that stands for an argument which is not given. */
const ABSENT = /^(undefined|null|None|nil|0|""|\{|=|\.\.\.|\*|\*\*)$/;

export const usesName = ({ tokens }: Pick<TaskTest, 'tokens'>, name: string): boolean =>
  tokens.some((token) => plainName(token) === plainName(name) || (/^\W/.test(token) && token.includes(name)));

/** The arguments of each call of `name`, as tokens. */
function callsOf(tokens: readonly string[], name: string): string[][][] {
  return tokens.flatMap((token, start) => {
    if (token !== name || tokens[start + 1] !== '(') return [];
    const given: string[][] = [[]];
    for (let [at, depth] = [start + 2, 0]; at < tokens.length; at++) {
      const next = tokens[at] ?? '';
      if (/^[)\]}]$/.test(next) && depth-- === 0) break;
      if (/^[([{]$/.test(next)) depth++;
      if (next === ',' && depth === 0) given.push([]);
      else given.at(-1)?.push(next);
    }
    return [given.filter((argument) => argument.length > 0)];
  });
}

/** Whether a test calls one of the functions with an argument left out. One that calls none of them may, for all pawl knows. */
function leavesOut({ routine }: TaskTest, arities: ReadonlyMap<string, number>): boolean {
  const tokens = tokensIn(routine?.node.text ?? '');
  const calls = [...arities].flatMap(([name, arity]) => callsOf(tokens, name).map((given) => ({ given, arity })));
  const mayBeAbsent = (argument: string[]) =>
    argument.some((token) => ABSENT.test(token)) ||
    !argument.every((token) => isLiteralToken(token) || /^\W$/.test(token));
  return (
    calls.length === 0 || calls.some(({ given, arity }) => given.length < arity || mayBeAbsent(given.at(-1) ?? []))
  );
}

/** An assertion that makes the criterion's very call, and expects another result. */
export function contradicts({ routine }: TaskTest, { name, inputs, result }: Call): boolean {
  if (result === undefined) return false;
  const valuesOf = (code: string) => {
    const tokens = tokensIn(code);
    const truths = tokens.filter((token) => /^(true|false)$/i.test(token)).map((token) => token.toLowerCase());
    const keyless = tokens.filter((_, at) => tokens[at + 1] !== ':');
    return JSON.stringify([...literalsOf(keyless), ...truths, tokens[0] === '-']);
  };
  const isTheCall = (code: string) =>
    new RegExp(`^(await )?([\\w$]+\\.)*${escapeRegExp(name)}\\([^()]*\\)$`).test(code) &&
    JSON.stringify(literalsOf(tokensIn(code))) === JSON.stringify(inputs);
  const isSingleValue = (code: string) => /^-? ?[\d.]+$|^(true|false)$/i.test(code) || isStringToken(code);
  const claims =
    routine?.assertions.filter(({ kind, operands }) => kind === 'exact' && operands.slice(0, 2).some(isTheCall)) ?? [];
  const expected = claims.flatMap(({ operands }) => operands.slice(0, 2).filter(isSingleValue));
  const isComparable = isSingleValue(tokensIn(result).join(''));
  return isComparable && expected.length > 0 && expected.every((code) => valuesOf(code) !== valuesOf(result));
}

function makesCall(test: TaskTest, call: Call): boolean {
  const hasAll = (tokens: readonly string[], literals: Call['inputs']) => literals.every((one) => spells(tokens, one));
  const whole = [...call.inputs, ...call.outputs];
  const rows = test.rows.filter((row) => call.inputs.length > 0 && hasAll(row, call.inputs));
  const isInRow = rows.length === 0 || rows.some((row) => hasAll(row, whole));
  return hasAll(test.tokens, whole) && isInRow && !contradicts(test, call);
}

const errorNamesIn = ({ tokens }: TaskTest): string[] =>
  tokens.filter((token) => /^[A-Z]\w+(Error|Exception)$/.test(token) && token !== 'AssertionError');

function expectsError(test: TaskTest, name: string | undefined): boolean {
  if (test.example) return /^\[[1-9]\d*\]$|error/im.test(test.text);
  const raises = test.routine?.assertions.some(({ kind }) => kind === 'raises');
  const isAnother = name !== undefined && errorNamesIn(test).length > 0 && !usesName(test, name);
  return (raises || !test.routine || EXPECTS_AN_ERROR.test(test.tokens.join(' '))) && !isAnother;
}

/** `arities` has the number of parameters of each function that the task is about. */
export function meets(test: TaskTest, demand: Demand, arities: ReadonlyMap<string, number>): boolean {
  switch (demand.is) {
    case 'call':
      return makesCall(test, demand);
    case 'name':
      return usesName(test, demand.name);
    case 'value':
      return spells(test.tokens, demand.value);
    case 'error':
      return expectsError(test, demand.name);
    case 'default':
      return leavesOut(test, arities);
    case 'input':
      return !(test.routine || test.example) || demand.kind.isTriedBy(test);
    case 'operation':
      return demand.kind.shown.test(test.titles);
  }
}
