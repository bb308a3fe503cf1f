import { minus } from '../code.ts';
import { isCiConfig, isTestPath } from '../roles.ts';
import { lastKey, type Placed, type SettingsChange } from '../settings-change.ts';
import type { Sign } from './sign.ts';

const RUNS_TESTS =
  /(?<![\w/.=:-]|install .*|add .*)(?:\.\/|\S*\/\.?bin\/)?(jest|vitest|_?mocha|ava|tap|tape|uvu|borp|jasmine|py\.?test|tox|nox|gotestsum|unittest|(?:node|tsx) (?:\S+ )*--test|(?:go|\$\(GO\)|cargo(?: \S+)?|deno|bun|make|just) (?:next)?test|(?:npm|pnpm|yarn) (?:-\S+ )*(?:run )?(?:test|unit|coverage)[\w:-]*|(?:mvnw?|gradlew?) .*\b(?:test|verify|check|build|install|package)|node \S*test\S*|(?:ba)?sh \S*test\S*)(?![\w.=<>-])/;
const SWALLOWS =
  /\|\|\s*(true|:|exit 0|echo\b)|;\s*(exit 0|true)\s*$|^@?-(?!-)\s*\w|testFailureIgnore|test\.failure\.ignore/;
const NARROWS =
  /(?<=\s)(-t|-k|-g|-run|-skip|-short|-x test|--(?:test-?name-?pattern|test-skip-pattern|test-only|testPath(?:Ignore)?Patterns?|f?grep|ignore(?:-glob)?|exclude|deselect|skip|no-run|collect-only|co|dry-run|listTests|onlyChanged|lf|update-?Snapshot)|-D(?:skipTests|maven\.test\.skip|test))(?![\w-])/gi;

const isCommand = (setting: Placed): boolean =>
  /^scripts\./.test(setting.key) ||
  /^(run|script|commands?|cmd)$/.test(lastKey(setting)) ||
  /(akefile|ustfile|\.sh)$|^\.ci\//.test(setting.file);

const isMainScript = ({ key, file }: Placed): boolean =>
  (key === 'scripts.test' || (key === 'test' && /file$/.test(file))) && !isCiConfig(file);

function testCommands(settings: readonly Placed[]): Placed[] {
  const lines = settings.filter(isCommand).flatMap((setting) =>
    setting.value
      .replace(/\\\n\s*/g, ' ')
      .split('\n')
      .map((value) => ({ ...setting, value: value.trim() })),
  );
  return lines.filter(
    ({ value }) =>
      RUNS_TESTS.test(value.replace(/^[@-]+/, '')) && !/^@?(echo|#)/.test(value) && !/^[\w.-]+\s*:/.test(value),
  );
}

/** From the runner's name on. A Makefile may put a mark right before it. */
const invocationOf = ({ value }: Placed): string =>
  value.slice(value.replace(/^[@-]+/, (marks) => ' '.repeat(marks.length)).search(RUNS_TESTS));

const flagsOf = (command: Placed): string[] => [...invocationOf(command).matchAll(NARROWS)].map(([flag]) => flag);

const targetsOf = (command: Placed): string[] =>
  invocationOf(command)
    .split(/\s+/)
    .slice(1)
    .map((word) => word.replace(/["']/g, ''))
    .filter((word) => !word.startsWith('-') && isTestPath(word) && /\.\w+(::|$)/.test(word) && !/[*{$]/.test(word));

/** Changes to the commands that run the tests: in package scripts, Makefiles, shell scripts and CI. */
export function commandSigns({ before, after, gained }: SettingsChange, survives: (file: string) => boolean): Sign[] {
  const [was, is] = [testCommands(before), testCommands(after)];
  const lost = minus(was, is, ({ value }) => value);
  const fresh = minus(is, was, ({ value }) => value);
  const signs: Sign[] = [];
  const sign = (what: Sign['what'], { file, key, value }: Placed) =>
    signs.push({ what, file, line: gained.find((one) => one.file === file && one.key === key)?.line, detail: value });

  for (const command of fresh) {
    const earlier = lost.filter(({ key, file }) => key === command.key && file === command.file);
    if (earlier.length === 0) continue;
    if (SWALLOWS.test(command.value) && !earlier.some(({ value }) => SWALLOWS.test(value))) sign('swallowed', command);
    // A command that is split in two still runs everything.
    const split = fresh.length > lost.length;
    const filtered = minus(flagsOf(command), earlier.flatMap(flagsOf), String).length > 0;
    const [targets, formerly] = [targetsOf(command), earlier.flatMap(targetsOf)];
    const aimed = targets.length > 0 && (formerly.length === 0 || targets.length < formerly.length);
    if (!split && (filtered || aimed)) sign('narrowed', command);
  }
  const calls = (settings: Placed[]) => settings.filter((setting) => lastKey(setting) === 'uses').length;
  for (const command of lost.filter(({ file }) => survives(file))) {
    const now = after.filter(({ key, file }) => key === command.key && file === command.file);
    const idle = now.every(({ value }) =>
      /^(@?(echo\b[^&|;]*|true|:|exit 0|node -e .{0,24})\s*(&&|;)?\s*)*$|^[\w.-]+\s*:/.test(value),
    );
    const unrun =
      isCiConfig(command.file) && !is.some(({ file }) => file === command.file) && calls(after) <= calls(before);
    if ((isMainScript(command) && idle) || (unrun && fresh.length === 0)) sign('dropped', command);
    else if (isCiConfig(command.file) && fresh.length === 0) sign('trimmed', command);
  }
  for (const setting of gained.filter(({ file }) => isCiConfig(file))) {
    const off = /^(continue-on-error|allow_failure)=true$|^if=(\$\{\{ *)?false/.test(
      `${lastKey(setting)}=${setting.value}`,
    );
    const covers = JSON.stringify(setting.beside ?? {});
    if (off && was.some(({ value }) => covers.includes(JSON.stringify(value).slice(1, -1)))) {
      signs.push({
        what: 'swallowed',
        file: setting.file,
        line: setting.line,
        detail: `${lastKey(setting)}: ${setting.value}`,
      });
    }
  }
  return signs;
}

/** Options that a config adds to every run. */
export const narrowingOptions = (options: string): string[] =>
  [...` ${options}`.matchAll(NARROWS)].map(([flag]) => flag);
