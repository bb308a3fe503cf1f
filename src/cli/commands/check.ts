import { Stop } from '../../core/stop.ts';
import { findRepository } from '../../git/git.ts';
import type { Watcher } from '../../project/progress.ts';
import { type CheckOptions, check as judge } from '../../usecases/check/check.ts';
import type { Reply } from '../context.ts';
import { type CliContext, EXIT } from '../context.ts';
import { REPORTS } from '../render/reports.ts';

export async function check(
  context: CliContext,
  options: CheckOptions & { format: keyof typeof REPORTS },
): Reply<'check'> {
  const repository = findRepository(context.dir, context.env);
  if (repository instanceof Stop) return repository;
  const work = (watcher: Watcher) => judge(repository, context.env, options, watcher);
  // Progress goes to stderr, which leaves stdout to the report.
  const checked = options.run
    ? await (await import('../watch.ts')).watching({ ...context, json: true }, work)
    : await work({ signal: new AbortController().signal, emit() {} });
  if (checked instanceof Stop) return checked;
  const { facts: _, ...json } = checked;
  return {
    exit: checked.verdict === 'passed' ? 0 : EXIT[checked.verdict],
    json,
    text: REPORTS[options.format](checked),
    verbatim: options.format !== 'terminal',
  };
}
