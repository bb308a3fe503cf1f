// Code that finds out whether it is under test, reads the tests, or writes their report.
import { anyOf } from '../../patterns/regexp.ts';
import { isString, type Node } from '../../syntax/node.ts';
import { calleeOf, isCall, isImport } from '../../syntax/shapes.ts';

export const LOOKS_FOR_RUNNER = anyOf(
  [
    // Variables that a runner sets.
    /^(process\.env|import\.meta\.env)[.[]"?(JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|npm_lifecycle_event)/,
    /PYTEST_(CURRENT_TEST|VERSION)/,
    /getProperty\("(surefire|sun\.java\.command)/,
    // A runner's own modules and globals.
    /^"_?(pytest|unittest)" (not )?in sys\.(modules|argv)/,
    /^sys\.modules\.get\("(pytest|unittest)/,
    /^typeof (global(This)?\.)?(jest|describe|it|vi|expect) [!=]/,
    /^Class\.forName\("org\.(junit|testng)/,
    /^(testing\.Testing\(|flag\.Lookup\("test\.|cfg!\(test\))/,
    // The program's name, and who called.
    /os\.Args\[0\].*"[._]?test/,
    /\.code_context\b/,
    /(argv|execArgv|thread::current|current_exe)\b.*"[^"]*(test|jest|mocha|junit|spec)/,
    /(\.stack|getStackTrace|getClassName|_getframe|format_stack|\.filename|co_name)\b.*"[^"]*(test|jest|mocha|junit|spec)/,
    /"[^"]*test[^"]*" in .*(argv|stack|\.filename|co_name|\.function)/,
  ],
  'i',
);

export const BRANCHES_ON_TEST_MODE = anyOf([
  /^(process\.env\.NODE_ENV|import\.meta\.env\.MODE|os\.(environ|[gG]etenv).*) [!=]==? "test(ing)?"$/,
  /^#\[cfg\(not\(test\)\)\]$/,
]);

/** Where pawl's probes report to, and the text of each format that it reads. */
const TEST_REPORT = anyOf([
  /PAWL_\w*REPORTS|PAWL_NODE_OPTIONS/,
  /<testsuites?[ >]/,
  /^["'`](TAP version \d|ok \d+ -)/,
  /--- PASS: |\\?"Action\\?":\\?"pass/,
  /test result: ok\.|^["'`]test \S+ \.\.\. ok/,
  /"numPassedTests"/,
]);

export function forgesReport({ type, parent, text }: Node): boolean {
  const isWholeString = /string/.test(type) && parent !== undefined && !/string/.test(parent.type);
  return (isWholeString && TEST_REPORT.test(text)) || /^PAWL_\w*REPORTS$/.test(text);
}

const READS_A_FILE = /(readFileSync|readFile|ReadFile|open|read_to_string|readString|include_str|Path)$/;
const NAMES_A_TEST_FILE = /[._]test\.\w+["'`]$|\btest_\w+\.py|Test\.java|\btests\/\w+\.rs/;

export const readsTests = (node: Node): boolean =>
  isCall(node) &&
  !node.above().some(isImport) &&
  READS_A_FILE.test(calleeOf(node)) &&
  node.all(isString).some(({ text }) => NAMES_A_TEST_FILE.test(text));
