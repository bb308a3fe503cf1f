import { TO_RUN_EXPERIMENTS } from '../analysis/experiments.ts';
import { head } from '../core/text.ts';
import { defineGate } from './gate.ts';

const messages = {
  survived: {
    says: 'No test notices when `{from}` becomes `{to}`.',
    fix: 'Add a test that would.',
    severity: 'warn',
  },
  weak: {
    says: 'The tests noticed {caught} of {tried} small faults, and the config asks for {threshold}%.',
    fix: 'Add tests that notice the others.',
  },
  skipped: {
    says: 'pawl skipped experiments with altered code, so it has not seen that the tests depend on the change. {why}',
    fix: TO_RUN_EXPERIMENTS,
    severity: 'warn',
  },
} as const;

export const mutation = defineGate({
  id: 'mutation',
  summary: 'Small faults are put into the changed lines, to see whether the tests notice.',
  messages,
  judgeRuns(_facts, { probed }, report) {
    const { mutation: result, whyNoExperiments: why } = probed ?? {};
    if (why) report('skipped', { why });
    if (!result) return;
    const { tried, survivors, threshold } = result;
    const caught = tried - survivors.length;
    if (threshold !== undefined && caught * 100 < threshold * tried) report('weak', { caught, tried, threshold });
    for (const { file, line, from, to } of survivors)
      report('survived', { file, line, from: head(from, 80), to: head(to, 90) });
  },
});
