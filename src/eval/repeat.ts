import { join, relative } from 'node:path';
import * as z from 'zod';
import { type Interval, mean, passAtK, passHatK, wilson } from '../core/metrics.ts';
import { Stop } from '../core/stop.ts';
import { shellQuote, tail } from '../core/text.ts';
import { commitTree } from '../git/commits.ts';
import { workingTree } from '../git/working-tree.ts';
import { temporaryName, withWorkspaces } from '../jobs/pool.ts';
import { mishap } from '../process/execute.ts';
import { configOrDefault } from '../project/config-file.ts';
import type { Watcher } from '../project/progress.ts';
import { headOf, type Project } from '../project/project.ts';
import { readCases, scalar } from './cases.ts';
import type { Mishap } from './instrument.ts';

export interface Repeated {
  id: string;
  command: string;
  input?: string;
}

export interface Repeats {
  n: number;
  k: number;
  timeoutMs: number;
  /** The folder that the commands run in, as the checkout has it. */
  dir: string;
}

/** A case has a command of its own, or else an input for the one that all share. */
export function repeatedCases(file: string, text: string, shared: string): Repeated[] | Stop {
  const columns = {
    command: ['command', 'cmd', 'run'],
    ...(shared ? { input: ['input', 'prompt'] } : {}),
    id: ['id', 'name'],
  };
  const cases = readCases(
    file,
    text,
    columns,
    z.object({ id: scalar.optional(), input: scalar.optional(), command: shared ? scalar.default(shared) : scalar }),
  );
  return cases instanceof Stop ? cases : cases.map(({ line, id = `line ${line}`, ...rest }) => ({ id, ...rest }));
}

/** Runs each case n times, each time in a fresh worktree of the checkout as it lies. */
export async function evalRepeat(
  project: Project,
  cases: readonly Repeated[],
  { n, k, timeoutMs, dir }: Repeats,
  watcher: Watcher,
) {
  if (k > n) return new Stop('input', `k is ${k}, and can't be more than n, which is ${n}.`, 'Raise -n, or lower -k.');
  const [own, head] = [await configOrDefault(project), await headOf(project)];
  if (own instanceof Stop) return own;
  if (head instanceof Stop) return head;
  const commit = await commitTree(project.git, await workingTree(project), head, 'The working tree');
  // The command is the user's own, typed just now, so it is confined only where the config insists.
  const config = { ...own, sandbox: own.sandbox === 'require' ? own.sandbox : 'off' } as const;
  const failures: (Mishap & { id: string })[] = [];
  const tallies = await withWorkspaces(
    project,
    { name: temporaryName('eval'), config, installed: commit },
    watcher,
    (pool) =>
      pool.use(async (workspace) => {
        const rows = cases.map(({ id }) => ({ id, scored: 0, passes: 0 }));
        for (const [index, { id, command, input }] of cases.entries()) {
          for (let at = 1, row = rows[index]; row && at <= n && !watcher.signal.aborted; at++) {
            watcher.emit({ type: 'doing', subject: 'eval', what: `${id}: run ${at} of ${n}` });
            const unprepared = await workspace.prepare(commit);
            const env = { ...workspace.environment('judge'), PAWL_RUN: `${at}`, PAWL_CASE: id };
            const script = `cd ${shellQuote(join('.', relative(project.root, dir)))} || exit 127\n${command}`;
            const exit =
              unprepared ?? (await workspace.start({ argv: ['/bin/sh', '-c', script], env, input, timeoutMs }));
            const accident = unprepared ? 'could not be set up' : mishap(exit);
            if (accident) failures.push({ id, at, reason: `It ${accident}. ${tail(exit.output.trim(), 200)}`.trim() });
            else Object.assign(row, { scored: row.scored + 1, passes: row.passes + Number(exit.code === 0) });
          }
        }
        return rows;
      }),
  );
  if (tallies instanceof Stop) return tallies;

  // With fewer than k scored runs a case has no estimate.
  const enough = tallies.filter(({ scored }) => scored >= k);
  const across = (estimate: (runs: number, passes: number) => number) =>
    mean(enough.map(({ scored, passes }) => estimate(scored, passes)));
  const bounds = (of: (share: number) => number): Interval => [
    across((runs, passes) => of(wilson(runs, passes)[0])),
    across((runs, passes) => of(wilson(runs, passes)[1])),
  ];
  const scores = enough.length > 0 && {
    passAtK: across((runs, passes) => passAtK(runs, passes, k)),
    passHatK: across((runs, passes) => passHatK(runs, passes, k)),
    intervals: { passAtK: bounds((share) => 1 - (1 - share) ** k), passHatK: bounds((share) => share ** k) },
  };
  const total = (key: 'scored' | 'passes') => tallies.reduce((sum, row) => sum + row[key], 0);
  return {
    n,
    k,
    scored: total('scored'),
    passes: total('passes'),
    instrumentFailures: failures.length,
    failures,
    results: tallies,
    scores: scores || undefined,
  };
}
