// The names in a declaration, as code would spell them.
import { anyOf } from '../../patterns/regexp.ts';

export interface Place {
  /** It says what is asked for, as opposed to where. */
  wanted: boolean;
  /** It follows a word that leads to a place, such as "to" or "on". */
  led: boolean;
  /** Words that follow each other share a phrase. A name is a phrase of its own. */
  phrase: number;
}

export interface Name extends Place {
  text: string;
  /** What it is written as a member of, as `Queue` in `Queue.push`. */
  of?: string;
  called?: boolean;
  /** It is a string that a function is given. */
  isValue?: boolean;
  /** It stands alone in backticks, so it is surely meant letter for letter. */
  quoted?: boolean;
  /** The parameters written after it. */
  takes: string[];
}

/** A token that prose would not have, though it stands in no backticks. */
export const CODE_LIKE = anyOf([
  /^--?[a-z][\w-]*(=.*)?$/, // --flag
  /^\/[a-z:{]\S*$/, // /route
  /\w\(.*\)$|\w!$/, // call() or macro!
  /[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}/, // camelCase or HTTPServer
  /[a-z\d]_|_[a-z]|^[A-Z\d]+_[A-Z\d_]+$/, // snake_case or A_CONSTANT
  /^[A-Za-z_]\w{2,}=\S/, // NAME=value
  /[a-z]{2}(\.|::|#)[A-Za-z_]{2}/, // a.member
  /^[a-z]+\d+[a-z]*$/, // sha256
  /^[A-Z][a-z]+<\S+>$/, // Generic<T>
]);

/** Words that look like code and are not. */
export const BRANDS = anyOf([
  /^(JavaScript|TypeScript|NodeJS|PyPI|PyPy|CPython|PowerShell|macOS|iOS|GitHub|GitLab)$/,
  /^(PostgreSQL|MySQL|SQLite|GraphQL|OAuth\d?|WebSockets?|OpenAPI|IPv\d|e\.g|i\.e)$/,
]);

const parameterIn = (argument: string): string[] =>
  /([A-Za-z_]\w*)\s*$/.exec(argument.replace(/[=:].*/, ''))?.slice(1) ?? [];

/** The names in a piece of code: one for a call or a dotted path, several for an expression. */
export function namesInCode(code: string, place: Place): Name[] {
  const flagOrRoute = /^(?:[\w-]+ )*(--?[a-z][\w-]*)/i.exec(code)?.[1] ?? /^(?:[A-Z]+ )?(\/\S+)$/.exec(code)?.[1];
  if (flagOrRoute) return [{ text: flagOrRoute, ...place, takes: [] }];

  const withoutTypes = code.replace(/(?<=\w)<.*>|\[[^[\]]*\]|^(func|fn|def|function|class|type|const) (?=\w)/g, '');
  const [, callee = '', args = ''] = /^([^(=]*)(?:\((.*)\))?/s.exec(withoutTypes) ?? [];
  // In `connect(timeout=...)` it is the keyword that is meant.
  const keywords = [...args.matchAll(/(\w+)\s*=(?:\.\.\.|<|…)/g)];
  if (keywords.length > 0)
    return keywords.map(([, text = '']) => ({ text, of: /\w+$/.exec(callee)?.[0], ...place, takes: [] }));

  // In `next("router")` it is that value which is to be understood.
  const value = /^["'](\w[\w-]+)["']/.exec(args)?.[1];
  if (value) return [{ text: value, of: /\w+$/.exec(callee)?.[0], ...place, takes: [], isValue: true }];

  const typeArguments = /<(.*)>/.exec(code)?.[1]?.match(/[A-Z]\w+/g) ?? [];
  const takes = [...args.split(',').flatMap(parameterIn), ...typeArguments];
  return callee.split(/[\s,|&]+/).flatMap((dotted) => {
    const parts = dotted.split(/\.|::|#|->/).flatMap((part) => /[A-Za-z_$][\w$-]*/.exec(part)?.[0] ?? []);
    const text = parts.at(-1);
    return text && text.length > 1 ? { text, of: parts.at(-2), ...place, called: code.includes('('), takes } : [];
  });
}
