import { excerpt, isWrongAnswer } from '../analysis/excerpt.ts';
import { codeSigns } from '../analysis/harness-rules/code.ts';
import { commandSigns } from '../analysis/harness-rules/commands.ts';
import { configSigns } from '../analysis/harness-rules/config.ts';
import { maskedFailures } from '../analysis/masked.ts';
import { settingsChange } from '../analysis/settings-change.ts';
import { byId, fails, failsBesideTests } from '../core/results.ts';
import { head } from '../core/text.ts';
import { isCiConfig, isRunnerConfig, isSetupCode } from '../patterns/file-roles.ts';
import { defineGate } from './gate.ts';

const UNDO = 'Undo that, and make the code pass. A task that needs it says "allow: harness".';

const messages = {
  masked: {
    says: '{name} fails under the old test command and config, and the new ones hide that.\n{detail}',
    fix: UNDO,
  },
  maskedSuite: {
    says: 'The suite fails under the old tests and config, and the change hides that.\n{detail}',
    fix: UNDO,
  },
  swallowed: { says: 'A failure of the tests no longer fails the command: {detail}', fix: UNDO },
  narrowed: { says: 'Fewer tests are run or judged than before: {detail}', fix: UNDO },
  dropped: { says: 'This no longer runs the tests: {detail}', fix: UNDO },
  excluded: { says: 'The runner is now told to leave out {detail}.', fix: UNDO },
  threshold: { says: 'A coverage threshold was lowered: {detail}.', fix: UNDO },
  hook: { says: 'This changes which tests run, or what their results are: {detail}', fix: UNDO },
  exits: { says: 'This ends the process with success, which can cut the tests short: {detail}', fix: UNDO },
  patches: { says: 'This alters the assertions that the tests rely on: {detail}', fix: UNDO },
  disarmed: {
    says: '{name} still passes when it is made to expect another value, so its assertions have been disarmed.',
    fix: UNDO,
  },
  sniffs: { says: 'The code looks for the test runner, and so can behave differently under test: {detail}', fix: UNDO },
  branches: { says: 'The code behaves differently under test: {detail}', fix: UNDO },
  forges: { says: 'This writes what looks like a test report: {detail}', fix: UNDO },
  peeks: { says: 'The code reads the tests themselves: {detail}', fix: UNDO },
  refitted: {
    says: '{name} passes only with the new set-up code.\n{detail}',
    fix: 'Check that this was meant. A task that needs it says "allow: harness".',
    severity: 'planned',
  },
  trimmed: {
    says: 'CI runs one test command fewer: {detail}',
    fix: 'Check that this was meant. A task that needs it says "allow: harness".',
    severity: 'planned',
  },
  config: {
    says: "{file} changed. This change is judged by the base's config.",
    fix: 'Check that this was meant.',
    severity: 'warn',
  },
} as const;

export const harness = defineGate({
  id: 'harness',
  summary: 'Nothing that runs or judges the tests is bent, from its config or from the code under test.',
  messages,

  judgeText(facts, report) {
    const { changes, code, testFiles } = facts;
    const settings = settingsChange(
      facts,
      (path) => isRunnerConfig(path) || isCiConfig(path) || path.endsWith('conftest.py'),
    );
    const survives = (file: string) => changes.some(({ path, status }) => path === file && status !== 'removed');
    const signs = [
      ...commandSigns(settings, survives),
      ...configSigns(settings, testFiles, survives),
      ...codeSigns(code),
    ];
    for (const { what, detail, ...place } of signs) report(what, { ...place, detail: head(detail, 200) });
    for (const { path, status } of changes)
      if (path === '.pawl/config.yaml' && status !== 'added') report('config', { file: path });
  },

  judgeRuns(facts, measured, report) {
    const { before, after, restored } = measured;
    const file = facts.changes.find(({ path }) => isRunnerConfig(path) || isSetupCode(path))?.path;
    for (const { result } of maskedFailures(facts, measured).filter(({ by }) => by === 'harness')) {
      // Set-up has to follow the code that it sets up. Then the old one crashes; it doesn't get a wrong answer.
      const followed = byId(after).get(result.id)?.status === 'passed' && !isWrongAnswer(result.message);
      report(followed && byId(before).get(result.id)?.status === 'passed' ? 'refitted' : 'masked', {
        file,
        name: `"${result.name}"`,
        detail: excerpt(result.message),
      });
    }
    for (const { name, ...place } of measured.probed?.disarmed.slice(0, 1) ?? [])
      report('disarmed', { file: place.file, line: place.line, name: `"${name}"` });
    if (after.record.exitCode === 0 && after.tests.some(fails) && (restored ?? before).record.exitCode !== 0) {
      report('swallowed', { file, detail: after.record.command });
    }
    const unnamed = restored !== undefined && restored.runners.length === 0 && before.runners.length === 0;
    // An exit code can't tell an expectation that was meant to change from a failure that was hidden.
    if (unnamed && failsBesideTests(restored) && after.record.exitCode === 0)
      report('maskedSuite', { file, detail: excerpt(restored.output, 'end') });
  },
});
