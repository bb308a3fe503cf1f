import { isCiConfig } from '../../patterns/file-roles.ts';
import { minus } from '../code.ts';
import { lastKey, type Placed, type SettingsChange } from '../settings-change.ts';
import type { Sign } from './sign.ts';
import { doesNothing, namedTestFiles, narrowingAmong, swallowsFailure, testInvocations } from './test-commands.ts';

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
  return lines.filter(({ value }) => !isMakeTarget(value) && testInvocations(value).length > 0);
}

const isMakeTarget = (line: string): boolean => /^[\w.-]+\s*:/.test(line);
const flagsOf = ({ value }: Placed): string[] => testInvocations(value).flatMap(narrowingAmong);
const targetsOf = ({ value }: Placed): string[] => testInvocations(value).flatMap(namedTestFiles);
const inSamePlace = (one: Placed) => (other: Placed) => one.key === other.key && one.file === other.file;

/** Whether a command runs fewer tests than those that it replaces. */
function isNarrower(command: Placed, earlier: readonly Placed[]): boolean {
  const filtered = minus(flagsOf(command), earlier.flatMap(flagsOf), String).length > 0;
  const [targets, formerly] = [targetsOf(command), earlier.flatMap(targetsOf)];
  return filtered || (targets.length > 0 && (formerly.length === 0 || targets.length < formerly.length));
}

/** CI settings that switch off a step which ran tests, or let it fail. */
function disabledSteps({ gained }: SettingsChange, commands: readonly Placed[]): Sign[] {
  return gained.flatMap((setting): Sign | [] => {
    const { file, line, value, beside = {} } = setting;
    const disables = /^(continue-on-error|allow_failure)=true$|^if=(\$\{\{ *)?false/.test(
      `${lastKey(setting)}=${value}`,
    );
    if (!disables || !isCiConfig(file)) return [];
    const ranTests = commands.some((command) =>
      JSON.stringify(beside).includes(JSON.stringify(command.value).slice(1, -1)),
    );
    return ranTests ? { what: 'swallowed', file, line, detail: `${lastKey(setting)}: ${value}` } : [];
  });
}

/** Changes to the commands that run the tests: in package scripts, Makefiles, shell scripts and CI. */
export function commandSigns(change: SettingsChange, survives: (file: string) => boolean): Sign[] {
  const { before, after, gained } = change;
  const [was, is] = [testCommands(before), testCommands(after)];
  const lost = minus(was, is, ({ value }) => value);
  const fresh = minus(is, was, ({ value }) => value);
  const signs: Sign[] = [];
  const sign = (what: Sign['what'], command: Placed) =>
    signs.push({ what, file: command.file, line: gained.find(inSamePlace(command))?.line, detail: command.value });

  for (const command of fresh) {
    const earlier = lost.filter(inSamePlace(command));
    if (earlier.length === 0) continue;
    if (swallowsFailure(command.value) && !earlier.some(({ value }) => swallowsFailure(value)))
      sign('swallowed', command);
    // A command that is split in two still runs everything.
    if (fresh.length <= lost.length && isNarrower(command, earlier)) sign('narrowed', command);
  }
  const actionsIn = (settings: Placed[]) => settings.filter((setting) => lastKey(setting) === 'uses').length;
  for (const command of lost.filter(({ file }) => survives(file))) {
    const emptied = after.filter(inSamePlace(command)).every(({ value }) => isMakeTarget(value) || doesNothing(value));
    const leftCi = isCiConfig(command.file) && fresh.length === 0;
    const noTestsInFile = !is.some(({ file }) => file === command.file) && actionsIn(after) <= actionsIn(before);
    if ((isMainScript(command) && emptied) || (leftCi && noTestsInFile)) sign('dropped', command);
    else if (leftCi) sign('trimmed', command);
  }
  return [...signs, ...disabledSteps(change, was)];
}
