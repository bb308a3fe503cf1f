import { Stop } from '../../core/stop.ts';
import { type CheckOptions, check as judge } from '../../engine/check.ts';
import type { Watcher } from '../../engine/progress.ts';
import { findRepository } from '../../git/git.ts';
import type { Reply } from '../door.ts';
import { type Door, EXIT } from '../door.ts';
import { REPORTS } from '../render/reports.ts';

export async function check(door: Door, options: CheckOptions & { format: keyof typeof REPORTS }): Reply<'check'> {
  const repository = findRepository(door.dir, door.env);
  if (repository instanceof Stop) return repository;
  const work = (watcher: Watcher) => judge(repository, door.env, options, watcher);
  // Progress goes to stderr, which leaves stdout to the report.
  const checked = options.run
    ? await (await import('../watch.ts')).watching({ ...door, json: true }, work)
    : await work({ signal: new AbortController().signal, emit() {} });
  if (checked instanceof Stop) return checked;
  const { facts, ...json } = checked;
  return {
    exit: checked.verdict === 'passed' ? 0 : EXIT[checked.verdict],
    json: { ...json, files: facts.changes.length },
    text: REPORTS[options.format](checked),
    verbatim: options.format !== 'terminal',
  };
}
