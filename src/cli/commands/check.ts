import type { Criteria } from '../../core/plan/criteria.ts';
import { Stop } from '../../core/stop.ts';
import { findRepository } from '../../git/git.ts';
import type { Watcher } from '../../project/progress.ts';
import { type CheckOptions, check as checkChange } from '../../usecases/check/check.ts';
import type { Reply } from '../context.ts';
import { type CliContext, EXIT } from '../context.ts';
import { readText } from '../input.ts';
import { REPORTS } from '../render/reports.ts';

async function readStory(context: CliContext, file: string): Promise<Criteria | Stop> {
  const text = await readText(context, file, 4);
  return text instanceof Stop ? text : (await import('../../usecases/check/story-file.ts')).criteriaInFile(file, text);
}

export async function check(
  context: CliContext,
  { story: file, ...flags }: Omit<CheckOptions, 'criteria'> & { story?: string; format: keyof typeof REPORTS },
): Reply<'check'> {
  const repository = findRepository(context.dir, context.env);
  if (repository instanceof Stop) return repository;
  if (flags.runExamples && (file === undefined || !flags.run))
    return new Stop(
      'input',
      "--run-examples runs a story's examples.",
      'Give --story FILE with it, and leave out --no-run.',
    );
  const criteria = file === undefined ? undefined : await readStory(context, file);
  if (criteria instanceof Stop) return criteria;
  const options = { ...flags, criteria };
  const work = (watcher: Watcher) => checkChange(repository, context.env, options, watcher);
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
