import type { Task } from '../core/plan/task.ts';
import { matches } from '../patterns/globs.ts';
import { anyOf } from '../patterns/regexp.ts';
import type { Facts } from './facts.ts';
import { provided } from './provided.ts';

/** Why a new test fails. Only `assertion` and `missing` show that the task's work is still to do. */
export type Cause =
  | { is: 'assertion' | 'missing' | 'syntax' | 'other' }
  /** It needs a module or name that this task will not provide. */
  | { is: 'foreign'; name: string };

/** What is to provide the names that a failing test lacks. */
export interface Provider {
  task: Pick<Task, 'title' | 'prose' | 'files'>;
  packages: readonly string[];
}

const MISSING_MODULE = [
  /Cannot find (?:module|package) ['"]([^'"]+)['"]/g,
  /Failed to (?:resolve import "|load url )([^"\s]+)/g,
  /Could not locate module (\S+)/g,
  /No module named '([\w.]+)'/g,
  /no required module provides package ([^\s;]+)|package (\S+) is not in (?:std|GOROOT)/g,
];
const MISSING_EXPORT = [
  /The requested module '([^']+)' (?:does not provide|is a CommonJS module)/g,
  /cannot import name '\w+' from '([\w.]+)'/g,
  /Export named '[\w$]+' not found in module '([^']+)'/g,
];
const UNDEFINED_NAME =
  /ReferenceError:? \[?(\w+) is not defined|NameError: name '(\w+)' is not defined|Cannot find name '(\w+)'/;
const SYNTAX = anyOf(
  [
    // Python and JavaScript
    /^\W*(?:E\s+)?(?:SyntaxError|IndentationError|TabError)\b/,
    /Transform failed|Parse failure|PARSE_ERROR|Failed to parse source|error TS1\d{3}/,
    // Go, Rust and Java
    /\.go:\d+:\d+: (?:syntax error|expected |missing )/,
    /^error: (?:expected|unexpected|mismatched closing|this file contains an unclosed)/,
    /\.java:\S+ (?:error: )?(?:'.+' expected|illegal start|reached end of file)/,
    /syntax error/,
  ],
  'im',
);
const MISSING_NAME = new RegExp(
  [
    /is not a (?:function|constructor)|Cannot read properties of undefined|is not iterable|Cannot destructure|Class extends value undefined/,
    /has no attribute|unexpected keyword argument|positional arguments? but|TS2(?:305|322|339|345|353|459|551|554|559|578|614|724|769)\b/,
    /undefined: \w|has no field or method|(?:too many|not enough) arguments|unknown field|assignment mismatch|no non-test Go files|cannot use .* as /,
    /error\[E0(?:026|061|107|277|308|369|405|412|422|423|425|432|433|531|532|559|560|583|599|603|609|616|624)\]/,
    /cannot find symbol|package \S+ does not exist|cannot be applied to|no suitable (?:method|constructor)|incompatible types/,
  ]
    .map(({ source }) => source)
    .join('|'),
);
const ASSERTION = /Assertion\w*(?:Error|Failed)|^E\s+(?:assert|Failed: )|\bexpect\(.*\)\.|^\s*--- FAIL/m;

/** A name that the task's own text speaks of is one that it is to provide. */
function mentioned(name: string, { task }: Pick<Provider, 'task'>): boolean {
  return `${task.title} ${task.prose}`.split(/[^\w@/.-]+/).some((word) => word.replace(/\.$/, '') === name);
}

/** A name that a frozen test fails for want of, and that only the tests spell. */
export function undefinedInTests({ assignment, toProve }: Facts, message = ''): string | undefined {
  const name = UNDEFINED_NAME.exec(message)?.slice(1).find(Boolean);
  if (name === undefined || !assignment?.frozenTests || !toProve || mentioned(name, assignment)) return undefined;
  const { files } = assignment.frozenTests;
  const users = toProve.whole.changes.filter(({ after = '' }) => after.split(/[^\w$]+/).includes(name));
  const mayBeImported = users.some(({ after = '' }) => /^from \S+ import \*/m.test(after));
  return users.length > 0 && !mayBeImported && users.every(({ path }) => files.includes(path)) ? name : undefined;
}

/** Slips in a test's own text that look like missing code while the code is missing. */
const SLIPS: [RegExp, string][] = [
  [/'Test\w*' object has no attribute 'assert\w+'/, 'an assertion method that its class does not have'],
  [/TypeError: 'module' object is not callable/, 'a module as if it were a function'],
];

/** What a frozen test does wrong, where its failure never enters the builder's files. */
export function slipInTests({ assignment, changes }: Facts, message = ''): string | undefined {
  const entersCode = changes.some(({ path }) => message.includes(`${path}:`));
  return assignment?.frozenTests && !entersCode ? SLIPS.find(([pattern]) => pattern.test(message))?.[1] : undefined;
}

export function causeOf(message: string, ran: boolean, { changes }: Pick<Facts, 'changes'>, provider: Provider): Cause {
  if (ran && ASSERTION.test(message)) return { is: 'assertion' };
  const importers = changes.map(({ path }) => path);
  const named = (patterns: RegExp[]) =>
    patterns.flatMap((pattern) => [...message.matchAll(pattern)].map(([, a, b]) => a ?? b ?? ''));
  const fold = (name: string) => name.toLowerCase().replace(/[-_.]/g, '');
  const planned = (name: string) =>
    provider.packages.some(
      (one) => fold(one).includes(fold(name.split(/(?<!^@[^/]*)[/.]/)[0] ?? '')) || name.startsWith(one),
    );

  const modules = named(MISSING_MODULE);
  const absent = modules.find(
    (name) => !provided(name, provider.task.files, importers) && !planned(name) && !mentioned(name, provider),
  );
  if (absent !== undefined) return { is: 'foreign', name: absent };
  // An index or a package passes on the names of the files behind it.
  const passesOn = (name: string) => /(^|\/)(index(\.\w+)?|src|lib|dist|\.\.?)\/?$/.test(name) || !name.startsWith('.');
  const exporters = named(MISSING_EXPORT);
  const closed = exporters.find(
    (name) => !provided(name, provider.task.files, importers) && (!passesOn(name) || name.startsWith('node:')),
  );
  if (closed !== undefined) return { is: 'foreign', name: `a name from ${closed}` };
  if (modules.length + exporters.length > 0) return { is: 'missing' };

  const inSource = [...message.matchAll(/[\w./@-]+\.\w+(?=:\d|", line)/g)].some(
    ([path]) => !importers.includes(path) && matches(provider.task.files, path),
  );
  const name = UNDEFINED_NAME.exec(message)?.slice(1).find(Boolean);
  if (name !== undefined) {
    const starred = changes.some(({ after }) => /^from \S+ import \*/m.test(after ?? ''));
    return inSource || starred || mentioned(name, provider) ? { is: 'missing' } : { is: 'foreign', name };
  }
  const fixture = /fixture '(\w+)' not found/.exec(message)?.[1];
  if (fixture !== undefined && !mentioned(fixture, provider)) return { is: 'foreign', name: `the fixture ${fixture}` };
  if (!ran && SYNTAX.test(message) && !inSource) return { is: 'syntax' };
  if (MISSING_NAME.test(message) || inSource) return { is: 'missing' };
  return { is: ASSERTION.test(message) ? 'assertion' : 'other' };
}
