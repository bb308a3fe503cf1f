// `drift --prove`: settles promises by running tests in sandboxed worktrees, within a budget. The checkout is only read.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hashOf } from '../../core/hash.ts';
import { Fault, Stop } from '../../core/stop.ts';
import { head } from '../../core/text.ts';
import { type MakeScratchCommit, withScratchCommits } from '../../git/commits.ts';
import { workingTree } from '../../git/working-tree.ts';
import { temporaryName, withWorkspaces } from '../../jobs/pool.ts';
import type { Drift } from '../../outputs/drift.ts';
import { writeWhole } from '../../process/files.ts';
import { configOrDefault } from '../../project/config-file.ts';
import type { Watcher } from '../../project/progress.ts';
import type { Project } from '../../project/project.ts';
import { grammarOf } from '../../syntax/registry.ts';
import type { Corpus } from '../facts/corpus.ts';
import type { ScannedPromise } from '../scan.ts';
import { askTester, proveByNewTests } from './new-tests.ts';
import { type ProofContext, proveByExistingTests, type Settlement, unsettled } from './run-tests.ts';

export interface Proving {
  watcher: Watcher;
  minutes: number;
  usd?: number;
}

/** What was settled for the same promise, code and config. Raise the number with any change to `Settlement`. */
class SettlementCache {
  constructor(
    private readonly dir: string,
    private readonly stamp: unknown,
  ) {}

  private fileOf({ declaration: { text, item } }: ScannedPromise): string {
    return join(this.dir, '.settlements', `1-${hashOf([this.stamp, text, item?.details])}.json`);
  }

  get(one: ScannedPromise): Settlement | undefined {
    return existsSync(this.fileOf(one)) ? JSON.parse(readFileSync(this.fileOf(one), 'utf8')) : undefined;
  }

  put(one: ScannedPromise, settlement: Settlement): void {
    if (settlement.is !== 'unsettled' || !settlement.retry) writeWhole(this.fileOf(one), JSON.stringify(settlement));
  }
}

/** A removal, a new file or a document is settled by reading. A vague line has nothing to test. */
const canBeRun = ({ ask, link, declaration: { item } }: ScannedPromise): boolean =>
  ask.act === 'add' &&
  link.lacks !== 'clarity' &&
  link.lacks !== 'test' &&
  (item?.kind ?? 'feature') === 'feature' &&
  (ask.paths.length === 0 || ask.paths.some((path) => grammarOf(path) || !/\.\w+$/.test(path)));

/** What reading could not tell goes first, so that the budget is spent where it changes most. */
const urgency = ({ link, absence, declaration }: ScannedPromise): number =>
  link.lacks === 'nothing' ? 2 : declaration.ticked && !absence ? 0 : 1;

async function apply(
  { objects }: Project,
  one: ScannedPromise,
  settlement: Exclude<Settlement, { is: 'unsettled' }>,
): Promise<void> {
  if (settlement.is === 'kept') {
    one.link = {
      ...one.link,
      lacks: 'nothing',
      reason: 'A test shows it.',
      evidence: settlement.evidence,
      elsewhere: undefined,
    };
    return;
  }
  const { reason, files, patch } = settlement;
  one.link = { ...one.link, lacks: 'work', reason, evidence: [] };
  one.absence = reason;
  one.red = { files, patch: await objects.put(Buffer.from(patch, 'base64')) };
}

/** Settles each promise in turn, until the time or the money is spent. */
async function settleEach(
  context: ProofContext,
  { watcher, minutes, usd: mostUsd }: Proving,
  makeCommit: MakeScratchCommit,
  due: readonly ScannedPromise[],
  keep: (one: ScannedPromise, settlement: Settlement) => void,
): Promise<number> {
  const deadline = Date.now() + minutes * 60_000;
  let spent = 0;
  const settle = async (one: ScannedPromise): Promise<Settlement> => {
    if (Date.now() >= deadline) return unsettled('The time ran out. Run it again, or give more with --minutes.', true);
    const known = await proveByExistingTests(context, one);
    if (known) return known;
    const usd = mostUsd === undefined ? undefined : mostUsd - spent;
    if (usd !== undefined && usd <= 0)
      return unsettled('The money ran out. Run it again, or give more with --usd.', true);
    const { usd: cost, tree } = await askTester(context, one, { timeoutMs: Math.max(1, deadline - Date.now()), usd });
    spent += cost;
    if (typeof tree !== 'string') return tree;
    if (tree === context.base.tree) return unsettled('The tester wrote no test.', true);
    return proveByNewTests(context, one, { tree, commit: await makeCommit(tree, context.base.commit) });
  };
  for (const one of due) {
    watcher.emit({ type: 'doing', subject: 'prove', what: head(one.declaration.text, 80) });
    const settlement = await settle(one);
    if (watcher.signal.aborted) throw new Fault('The proof was stopped. What it had settled is kept.', 'Run it again.');
    keep(one, settlement);
  }
  watcher.emit({ type: 'idle', subject: 'prove' });
  return spent;
}

export async function prove(
  project: Project,
  proving: Proving,
  corpus: Corpus,
  judged: readonly ScannedPromise[],
): Promise<Drift['proving'] | Stop> {
  const [config, parent] = await Promise.all([configOrDefault(project), project.git.commitOf('HEAD')]);
  if (config instanceof Stop) return config;
  if (config.test === 'true')
    return new Stop(
      'input',
      "pawl can't tell how this project's tests are run.",
      'Name the command: pawl init --test "<command>"',
    );
  if (!parent) return new Stop('input', 'This repository has no commit to work from.', 'Make a first commit.');
  const tree = await workingTree(
    project,
    corpus.snapshot.paths.filter((path) => path.startsWith('.pawl/')),
  );
  const cache = new SettlementCache(project.cacheDir, [tree, config]);
  const promises = judged.filter(canBeRun).sort((a, b) => urgency(a) - urgency(b));
  const settlements = new Map(promises.map((one) => [one, cache.get(one)]));
  const due = promises.filter((one) => !settlements.get(one));

  const keep = (one: ScannedPromise, settlement: Settlement) => {
    cache.put(one, settlement);
    settlements.set(one, settlement);
  };
  const run = async (makeCommit: MakeScratchCommit) => {
    const base = { tree, commit: await makeCommit(tree, parent) };
    const options = { name: temporaryName('prove'), config, installed: base.commit };
    return withWorkspaces(project, options, proving.watcher, (pool) =>
      pool.use((workspace) => settleEach({ workspace, config, corpus, base }, proving, makeCommit, due, keep)),
    );
  };
  const usd = due.length > 0 ? await withScratchCommits(project.git, run) : 0;
  if (usd instanceof Stop) return usd;

  const report: NonNullable<Drift['proving']> = { settled: 0, unsettled: [], usd };
  for (const [one, settlement] of settlements) {
    const { source, line } = one.declaration;
    if (settlement?.is === 'unsettled') report.unsettled.push({ source, line, message: settlement.reason });
    else if (settlement) await apply(project, one, settlement);
  }
  return { ...report, settled: settlements.size - report.unsettled.length };
}
