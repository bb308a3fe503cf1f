import { realpathSync } from 'node:fs';
import { Stop } from '../../core/stop.ts';
import { shellQuote, suggest } from '../../core/text.ts';
import { evalDecider } from '../../eval/decider.ts';
import { type Instrument, identityOf, type Mishap } from '../../eval/instrument.ts';
import { evalRepeat, repeatedCases } from '../../eval/repeat.ts';
import { evalRetriever } from '../../eval/retriever.ts';
import type { Scores } from '../../outputs/lessons.ts';
import { withProject } from '../../project/open.ts';
import { openProject } from '../../project/project.ts';
import { count } from '../../prose/phrases.ts';
import { NO_GOAL } from '../../usecases/lessons/memory.ts';
import { type Answer, type CliContext, EXIT, type Reply } from '../context.ts';
import { readText } from '../input.ts';
import { columns, dim, indent, lines, paragraphs, red, yellow } from '../render/style.ts';
import { watching } from '../watch.ts';

interface Options {
  timeout: number;
  require?: string[];
}

const CASES_MIB = 64;
const SPELLINGS: Record<string, string> = { 'pass@k': 'passAtK', 'pass^k': 'passHatK' };

/** One word is a line for the shell, and several are a program and its arguments. */
const commandOf = (argv: readonly string[]): string =>
  argv.length === 1 ? (argv[0] ?? '') : argv.map(shellQuote).join(' ');
const figure = (value: number | null | undefined): string => value?.toFixed(4) ?? '-';

/** A bare number is about the first metric. */
function floorsOf(written: readonly string[] = [], unscored: object): [string, number][] | Stop {
  const metrics = Object.keys(unscored);
  const floors = written.map((one): [string, number] => {
    const [, name = metrics[0] ?? '', amount, percent] =
      /^(?:([^=>:]+?)\s*(?:>=|=|:)\s*)?(\d*\.?\d+)(%)?$/.exec(one) ?? [];
    return [SPELLINGS[name.replace(/\d+$/, 'k')] ?? name, Number(amount) / (percent ? 100 : 1)];
  });
  const [name, floor] = floors.find(([metric, least]) => !metrics.includes(metric) || !(least <= 1)) ?? [];
  if (name === undefined) return floors;
  return new Stop(
    'input',
    '--require takes a share from 0 to 1, with or without a metric before it.',
    floor !== undefined && floor <= 1 ? suggest(name, metrics) : `Such as: --require ${metrics[0]}=0.9`,
  );
}

function answer<Metric extends string>(
  {
    scores,
    ...result
  }: { scored: number; instrumentFailures: number; failures: Mishap[]; scores?: Record<NoInfer<Metric>, number> },
  unscored: Record<Metric, null>,
  floors: [string, number][],
  report: string,
): Answer<Scores<Metric>> {
  const { scored, failures } = result;
  const unmet = floors
    .filter(([name, least]) =>
      Object.entries<number>(scores ?? {}).some(([metric, score]) => metric === name && score < least - 1e-12),
    )
    .map(([name, least]) => `${name} is below ${least}.`);
  const apart =
    failures.length > 0 &&
    lines(
      yellow(`${count(failures.length, 'run')} gave no answer, and were not scored:`),
      indent(lines(...failures.slice(0, 5).map(({ at, reason }) => dim(`${at}: ${reason}`)))),
    );
  return {
    exit: scores ? (unmet.length > 0 ? EXIT.refused : 0) : EXIT.broken,
    json: { ...(scores ?? unscored), ...result, unmet },
    text: paragraphs(
      scores
        ? report
        : `${red('!')} There is no score: ${scored > 0 ? 'fewer than k runs' : 'nothing'} could be scored.`,
      apart,
      lines(...unmet.map((one) => `${red('✗')} ${one}`)),
    ),
  };
}

export async function repeat(
  context: CliContext,
  argv: string[],
  options: Options & { n: number; k?: number; cases?: string },
): Reply<'eval-repeat'> {
  const metrics = { passHatK: null, passAtK: null };
  const [floors, command] = [floorsOf(options.require, metrics), commandOf(argv)];
  if (floors instanceof Stop) return floors;
  if (!command && !options.cases)
    return new Stop('input', 'There is nothing to repeat.', 'Put a command after --, or name a file with --cases.');
  const text = options.cases === undefined ? undefined : await readText(context, options.cases, CASES_MIB);
  const cases =
    typeof text === 'string'
      ? repeatedCases(options.cases ?? '', text, command)
      : (text ?? [{ id: 'the command', command }]);
  if (cases instanceof Stop) return cases;
  const { n, k = Math.min(3, n), timeout: timeoutMs } = options;
  return withProject(context, async (project) => {
    const result = await watching(context, (watcher) =>
      evalRepeat(project, cases, { n, k, timeoutMs, dir: realpathSync(context.dir) }, watcher),
    );
    if (result instanceof Stop) return result;
    const row = (title: string, name: 'passAtK' | 'passHatK', means: string) => [
      title,
      figure(result.scores?.[name]),
      dim(`95%: ${result.scores?.intervals[name].map(figure).join(' to ')}`),
      means,
    ];
    const table = columns([
      row(`pass@${k}`, 'passAtK', `one of ${k} runs passes`),
      row(`pass^${k}`, 'passHatK', `all ${k} do`),
    ]);
    return answer(
      result,
      metrics,
      floors,
      lines(`${result.passes} of ${count(result.scored, 'scored run')} passed.`, table),
    );
  });
}

async function measure<T>(
  context: CliContext,
  file: string,
  argv: string[],
  options: Options,
  metrics: object,
  work: (text: string, instrument: Instrument, floors: [string, number][]) => Promise<T | Stop>,
): Promise<T | Stop> {
  const [floors, text] = [floorsOf(options.require, metrics), await readText(context, file, CASES_MIB)];
  if (floors instanceof Stop) return floors;
  if (text instanceof Stop) return text;
  return watching(context, ({ signal }) =>
    work(
      text,
      { command: commandOf(argv), cwd: context.dir, env: context.env, timeoutMs: options.timeout, signal },
      floors,
    ),
  );
}

export function retriever(
  context: CliContext,
  file: string,
  argv: string[],
  options: Options & { k: number },
): Reply<'eval-retriever'> {
  const metrics = { recall: null, hit: null, precision: null, mrr: null, ndcg: null };
  return measure(context, file, argv, options, metrics, async (text, instrument, floors) => {
    const result = await evalRetriever(file, text, instrument, options.k);
    if (result instanceof Stop) return result;
    const table = columns(
      Object.entries(result.scores ?? {}).map(([name, value]) => [`${name}@${result.k}`, figure(value)]),
    );
    return answer(result, metrics, floors, lines(`${count(result.scored, 'case')} scored.`, table));
  });
}

export function decider(context: CliContext, file: string, argv: string[], options: Options): Reply<'eval-decider'> {
  return measure(context, file, argv, options, { accuracy: null }, async (text, instrument, floors) => {
    const identity = identityOf(instrument);
    const result = await evalDecider(file, text, instrument);
    if (result instanceof Stop) return result;
    const { scores, scored } = result;
    // In a repository the score is kept, since `lessons relabel` takes only a decider that has one.
    const project =
      scores && !context.env.PAWL_ROLE && !instrument.signal.aborted
        ? openProject(context.dir, context.env)
        : undefined;
    if (scores && project && !(project instanceof Stop))
      await project.ledger.append(NO_GOAL, {
        type: 'decider.measured',
        goal: NO_GOAL,
        identity,
        decider: instrument.command,
        accuracy: scores.accuracy,
        scored,
      });
    const mistaken = (name: string) =>
      Object.entries(scores?.confusion[name] ?? {}).flatMap(([other, times]) =>
        other !== name && times > 0 ? `${other} ×${times}` : [],
      );
    const rows = Object.entries(scores?.labels ?? {}).map(([name, { precision, recall, support }]) => [
      name,
      figure(precision),
      figure(recall),
      `${support}`,
      mistaken(name).join(', '),
    ]);
    const headline = `accuracy ${figure(scores?.accuracy)} ${dim(`(95%: ${scores?.interval.map(figure).join(' to ')})`)} on ${count(scored, 'case')}, with ${count(scores?.abstentions ?? 0, 'abstention')}`;
    return answer(
      result,
      { accuracy: null },
      floors,
      paragraphs(headline, columns([['label', 'precision', 'recall', 'cases', 'taken for'].map(dim), ...rows])),
    );
  });
}
