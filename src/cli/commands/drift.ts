import { resolve } from 'node:path';
import { Stop } from '../../core/stop.ts';
import type { Given } from '../../drift/declarations/sources.ts';
import { driftIn } from '../../drift/open.ts';
import type { Proving } from '../../drift/prove/prove.ts';
import { taskFileAt } from '../../importers/task-file.ts';
import { withProject } from '../../project/open.ts';
import { badGoalName } from '../../project/plan-files.ts';
import { count } from '../../prose/phrases.ts';
import { type CliContext, EXIT, type Reply } from '../context.ts';
import { readText } from '../input.ts';
import { DRIFT_REPORTS } from '../render/drift.ts';
import { lines, paragraphs } from '../render/style.ts';

interface Options {
  from?: string[];
  goal?: string;
  since?: string;
  rerank?: string;
  rerankModel?: string;
  prove?: boolean;
  minutes: number;
  usd?: number;
  format: keyof typeof DRIFT_REPORTS;
}

export async function drift(context: CliContext, folder: string | undefined, options: Options): Reply<'drift'> {
  const { goal, since, rerank: judge, rerankModel: model, format } = options;
  const dir = resolve(context.dir, folder ?? '.');
  const given: Given[] = [];
  for (const name of new Set(options.from?.map((path) => taskFileAt(context.dir, path)))) {
    const text = await readText(context, name, /\.jsonl?$/.test(name) ? 16 : 2);
    if (text instanceof Stop) return text;
    given.push({ source: name === '-' ? 'stdin' : resolve(context.dir, name), text });
  }
  const reranker =
    judge === undefined
      ? undefined
      : { judge, model, cwd: context.dir, env: context.env, signal: new AbortController().signal };
  const scanWith = (proving?: Proving) => driftIn(dir, context.env, given, { since, reranker }, proving);
  // Progress goes to stderr, which leaves stdout to the report.
  const scanAndProve = async () =>
    (await import('../watch.ts')).watching({ ...context, json: true }, (watcher) =>
      scanWith({ watcher, minutes: options.minutes, usd: options.usd }),
    );
  const found =
    (goal === undefined ? undefined : badGoalName(goal)) ?? (await (options.prove ? scanAndProve() : scanWith()));
  if (found instanceof Stop) return found;
  const exit = found.declarations.some(({ status }) => status !== 'IMPLEMENTED') ? EXIT.refused : 0;
  const report = DRIFT_REPORTS[format](found);
  const withNext = (next: string | false) => (format === 'terminal' ? paragraphs(report, next) : report);
  if (goal === undefined)
    return {
      exit,
      json: found,
      verbatim: format !== 'terminal',
      text: withNext(found.plans.length > 0 && 'To make a goal of what is open:  pawl drift --goal <name>'),
    };

  return withProject({ ...context, dir }, async (project) => {
    const written = await (await import('../../drift/goal.ts')).writeGoal(project, goal, found.plans);
    if (written instanceof Stop) return written;
    const { added, unconfigured } = written;
    const next = lines(
      `Added ${count(added.length, 'task')} to the goal ${goal}.`,
      unconfigured && `${unconfigured.message} ${unconfigured.fix}`,
      found.plans.length > 0 && `To see and approve it:  pawl approve ${goal}`,
    );
    return { exit, json: { ...found, goal, added }, text: withNext(next), verbatim: format !== 'terminal' };
  });
}
