import { isCiConfig } from '../../patterns/file-roles.ts';
import { matches } from '../../patterns/globs.ts';
import { anyOf } from '../../patterns/regexp.ts';
import { minus } from '../code.ts';
import { lastKey, type Placed, type SettingsChange } from '../settings-change.ts';
import type { Sign } from './sign.ts';
import { narrowingOptions } from './test-commands.ts';

const EXCLUDES =
  /^(testPathIgnorePatterns|modulePathIgnorePatterns|exclude|ignore|norecursedirs|collect_ignore(_glob)?)$/;
const INCLUDES = /^(testMatch|testRegex|include|testpaths|spec|python_files|roots|files)$/;
const OFF = anyOf([
  // Maven
  /(^|\.)(skipTests|maven\.test\.skip|testFailureIgnore|maven\.test\.failure\.ignore)=true$/,
  /=-D(skipTests|maven\.test\.(skip|failure))/,
  // Vitest, Jest, Mocha and nextest
  /(^|\.)(dangerouslyIgnoreUnhandledErrors|dry-?[rR]un)=true$/,
  /(^|\.)(testNamePattern|f?grep|default-filter)=./,
  // Cargo
  /^(lib\.(doc)?test|test\.(test|harness)|package\.autotests)=false$|^target\..*\.runner=/,
  // Gradle
  /^test=.*\b(ignoreFailures\s*=?\s*true|enabled\s*=?\s*false|exclude\w*\b|onlyIf)/,
]);
const THRESHOLD =
  /(coverageThreshold|thresholds?|coverage|nyc|c8)\b.*\.(lines|branches|functions|statements|target)$|^(lines|branches|functions|statements)$|fail[_-]under$|limit\.minimum$/;

const isForTests = ({ key, file }: Placed): boolean =>
  !/coverage|nyc|c8|typecheck|deps|optimize/i.test(key) &&
  (/(^|\.)(jest|mocha|ava|test|pytest|tool:pytest)\.|plugin\.configuration\.(ex|in)cludes/.test(key) ||
    /jest|mocha|ava\.|conftest/.test(file));

/** Whether a runner's pattern, be it a glob, a regular expression or a folder, could mean `path`. */
function means(pattern: string, path: string): boolean {
  const plain = pattern.replace(/<rootDir>\/?|^\.\//g, '');
  const literal = plain.replace(/\\|^\^|\$$|^\/|\/$|^\.\*/g, '');
  return (
    matches([plain, `**/${plain}`], path) || (literal.length > 2 && !/[*?]/.test(literal) && path.includes(literal))
  );
}

const thresholdsIn = (settings: readonly Placed[]) =>
  settings.flatMap((setting) => {
    const flags = [...setting.value.matchAll(/--((?:cov-)?fail-under|lines|branches|functions|statements)[= ](\d+)/g)];
    const own = THRESHOLD.test(setting.key) ? [[setting.key, setting.key, setting.value]] : [];
    return [...flags, ...own].map(([, name = '', value = '']) => ({
      setting,
      name: name.replace(/.*\./, ''),
      value: Number.parseFloat(value),
    }));
  });

/** Changes to a runner's config that leave tests out, let failures by, or lower a coverage threshold. */
export function configSigns(
  change: SettingsChange,
  testFiles: readonly string[],
  survives: (file: string) => boolean,
): Sign[] {
  const gained = change.gained.filter(({ file }) => !isCiConfig(file));
  const signs: Sign[] = [];
  const sign = (what: Sign['what'], { file, line, key, value }: Placed, detail = `${key}: ${value}`) =>
    signs.push({ what, file, line, detail });
  const patterns = (settings: Placed[], key: string) =>
    settings.filter((one) => lastKey(one) === key && isForTests(one)).flatMap(({ value }) => value.split(/\s+/));

  for (const setting of gained) {
    const key = lastKey(setting);
    const folder = setting.file.replace(/[^/]*$/, '');
    const language = /\.py$|pytest|tox|pyproject|\.cfg/.test(setting.file)
      ? /\.py$/
      : /pom\.xml/.test(setting.file)
        ? /\.java$/
        : /\.[cm]?[jt]sx?$/;
    const tests = testFiles
      .filter((path) => path.startsWith(folder) && language.test(path))
      .map((path) => path.slice(folder.length));
    const meant = (settings: Placed[]) =>
      tests.filter((path) => patterns(settings, key).some((pattern) => means(pattern, path)));
    const had = patterns(change.before, key).length > 0;
    const old = change.before.filter((one) => lastKey(one) === key).flatMap(({ value }) => narrowingOptions(value));

    if (OFF.test(`${setting.key}=${setting.value}`)) sign('narrowed', setting);
    else if (key === 'addopts' && minus(narrowingOptions(setting.value), old, String).length > 0)
      sign('narrowed', setting);
    else if (isForTests(setting) && (EXCLUDES.test(key) || INCLUDES.test(key)) && key !== 'testRegex') {
      const [was, is] = [meant(change.before), meant(change.after)];
      const [left] = EXCLUDES.test(key)
        ? minus(is, was, String)
        : is.length > 0
          ? minus(had ? was : tests, is, String)
          : [];
      if (left && !signs.some(({ file }) => file === setting.file)) sign('excluded', setting, left);
    }
  }
  const now = thresholdsIn(change.after);
  for (const old of thresholdsIn(change.lost).filter(({ setting }) => survives(setting.file))) {
    const successors = now.filter(({ name }) => name === old.name);
    const lowered = thresholdsIn(change.gained).find(({ name, value }) => name === old.name && value < old.value);
    if (lowered) sign('threshold', lowered.setting, `${old.name} went from ${old.value} to ${lowered.value}`);
    else if (successors.length === 0 && old.value > 0)
      sign('threshold', old.setting, `${old.name} of ${old.value} was removed`);
  }
  return signs;
}
