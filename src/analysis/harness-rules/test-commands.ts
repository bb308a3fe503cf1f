// What a line of shell says about running tests.

import { isTestPath } from '../../patterns/file-roles.ts';
import { commandsIn } from '../../syntax/shell.ts';

const RUNNER = /^(jest|vitest|_?mocha|ava|tap|tape|uvu|borp|jasmine|py\.?test|tox|nox|gotestsum|unittest)$/;
const TEST_SCRIPT = /^(test|unit|coverage)[\w:-]*$/;
const TESTING_PHASE = /\b(test|verify|check|build|install|package)$/;

const isTestVerb = (word = ''): boolean => /^(next)?test$/.test(word);
const scriptOf = (args: readonly string[]): string =>
  args.find((word) => !word.startsWith('-') && word !== 'run') ?? '';

/** Programs that run tests only when their arguments say so. */
const LAUNCHERS: [program: RegExp, runsTests: (args: readonly string[]) => boolean][] = [
  [/^(node|tsx)$/, (args) => args.includes('--test')],
  [/^(node|sh|bash)$/, ([script = '']) => script.includes('test')],
  [/^(go|\$GO|deno|bun|make|just)$/, ([verb]) => isTestVerb(verb)],
  [/^cargo$/, (args) => args.slice(0, 2).some(isTestVerb)],
  [/^(npm|pnpm|yarn)$/, (args) => TEST_SCRIPT.test(scriptOf(args))],
  [/^(mvnw?|gradlew?)$/, (args) => args.some((word) => TESTING_PHASE.test(word))],
];

function startsRunner([word = '', ...args]: readonly string[]): boolean {
  const program = word.replace(/^\.\/(?!.*bin\/)|^.*\/\.?bin\//, '');
  return RUNNER.test(program) || LAUNCHERS.some(([name, runsTests]) => name.test(program) && runsTests(args));
}

/** The arguments of each command in a line that runs tests. A wrapper may stand before the runner, or take it in quotes. */
export function testInvocations(line: string): string[][] {
  // A Makefile may put a mark before a command.
  return commandsIn(line.replace(/^[@-]+/, '')).flatMap(({ words }) => {
    const installs = words.findIndex((word) => word === 'install' || word === 'add');
    const at = words.findIndex((_, index) => startsRunner(words.slice(index)));
    if (words[0] === 'echo' || (installs >= 0 && at > installs)) return [];
    if (at >= 0) return [words.slice(at + 1)];
    return words.filter((word) => word.includes(' ') && word.length < line.length).flatMap(testInvocations);
  });
}

/** Options that choose some of the tests, run none, or accept whatever they give. */
const NARROWING = new Set(
  [
    '-t -k -g --grep --fgrep --testNamePattern --test-name-pattern --test-skip-pattern --test-only -run -skip -short',
    '--testPathPattern --testPathPatterns --testPathIgnorePatterns --ignore --ignore-glob --exclude --deselect --skip',
    '--no-run --collect-only --co --dry-run --listTests --onlyChanged --lf --updateSnapshot --update-snapshot',
    '-DskipTests -Dmaven.test.skip -Dtest',
  ].flatMap((group) => group.toLowerCase().split(' ')),
);

export function narrowingAmong(args: readonly string[]): string[] {
  return args.flatMap((word, at) => {
    if (word === '-x' && args[at + 1] === 'test') return '-x test';
    const [option = ''] = word.split('=');
    return NARROWING.has(option.toLowerCase()) ? option : [];
  });
}

/** Options that a config adds to every run. */
export const narrowingOptions = (options: string): string[] =>
  narrowingAmong(commandsIn(options).flatMap(({ words }) => words));

/** The test files that are named one by one, as opposed to a folder or a glob. */
export const namedTestFiles = (args: readonly string[]): string[] =>
  args.filter((word) => !word.startsWith('-') && isTestPath(word) && /\.\w+(::|$)/.test(word) && !/[*{$]/.test(word));

const alwaysSucceeds = (words: readonly string[]): boolean => /^(true|:|exit 0)$/.test(words.join(' '));

/** Whether a failure of the tests in this line would not fail the line. */
export function swallowsFailure(line: string): boolean {
  const ignoredByMake = /^@?-(?!-)\s*\w/.test(line);
  if (ignoredByMake || /testFailureIgnore|test\.failure\.ignore/.test(line)) return true;
  return commandsIn(line).some(({ words, after }, at, all) =>
    after === '||'
      ? alwaysSucceeds(words) || words[0] === 'echo'
      : after === ';' && at === all.length - 1 && alwaysSucceeds(words),
  );
}

/** Whether a line only prints or exits. */
export const doesNothing = (line: string): boolean =>
  commandsIn(line.replace(/^@/, '')).every(({ words }) => {
    const [program, option, script = ''] = words;
    return (
      program === 'echo' || alwaysSucceeds(words) || (program === 'node' && option === '-e' && script.length <= 24)
    );
  });
