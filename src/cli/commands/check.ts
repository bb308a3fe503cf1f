import { Stop } from '../../core/stop.ts';
import { inert } from '../../core/text.ts';
import { findRepository } from '../../git/git.ts';
import { UNWATCHED, type Watcher } from '../../project/progress.ts';
import { type CheckOptions, check as checkChange } from '../../usecases/check/check.ts';
import { type CliContext, EXIT, type Reply } from '../context.ts';
import { readText } from '../input.ts';
import { REPORTS } from '../render/reports.ts';

async function readStory(context: CliContext, file: string): Promise<Pick<CheckOptions, 'story' | 'criteria'> | Stop> {
  const story = await readText(context, file, 4);
  if (story instanceof Stop) return story;
  const criteria = (await import('../../usecases/check/story-file.ts')).criteriaInFile(file, story);
  return criteria instanceof Stop ? criteria : { story: inert(story), criteria };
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
  if (flags.review && !flags.run)
    return new Stop('input', "--review runs the reviewer's tests.", 'Leave out --no-run.');
  const story = file === undefined ? {} : await readStory(context, file);
  if (story instanceof Stop) return story;
  const options = { ...flags, ...story };
  const work = (watcher: Watcher) => checkChange(repository, context.env, options, watcher);
  // Progress goes to stderr, which leaves stdout to the report.
  const checked = options.run
    ? await (await import('../watch.ts')).watching({ ...context, json: true }, work)
    : await work(UNWATCHED);
  if (checked instanceof Stop) return checked;
  const { facts: _, ...json } = checked;
  return {
    exit: checked.verdict === 'passed' ? 0 : EXIT[checked.verdict],
    json,
    text: REPORTS[options.format](checked),
    verbatim: options.format !== 'terminal',
  };
}
