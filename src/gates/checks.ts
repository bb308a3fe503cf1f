import { tail } from '../core/text.ts';
import { defineGate } from './gate.ts';

const messages = {
  failed: { says: '`{command}` exited {code}.\n{output}', fix: 'Mend what it reports, until it exits 0.' },
  artifact: { says: 'After the checks, {fault}.', fix: 'Have a check write it afresh, and do not commit it.' },
};

export const checks = defineGate({
  id: 'checks',
  summary: "The config's `checks` and the task's own `check` commands exit 0. For a goal, so do its `done` commands.",
  messages,
  judgeRuns(_facts, measured, report) {
    for (const fault of measured.artifacts?.faults ?? []) report('artifact', { fault });
    for (const { record, output } of measured.checks.filter((run) => run.record.exitCode !== 0)) {
      report('failed', { command: record.command, code: record.exitCode, output: tail(output, 1500) });
    }
  },
});
