import { branchOf } from '../core/plan/paths.ts';
import { Stop } from '../core/stop.ts';
import { checkoutSnapshot } from '../git/snapshot.ts';
import type { Drift, DriftPlan, ReportedPromise } from '../outputs/drift.ts';
import type { Corpus } from './facts/corpus.ts';
import { unmergedTest } from './landings.ts';
import { type Reranker, rerank } from './links/rerank.ts';
import { ownersOf } from './owners.ts';
import { planOf, withRedTests } from './plans.ts';
import { type ScannedPromise, type Scanner, scan } from './scan.ts';
import { since } from './since.ts';
import { verdictOf, verdictOfUnmerged } from './verdict.ts';

export interface DriftOptions {
  /** Keeps to the promises that stand in this folder. */
  under: string;
  since?: string;
  reranker?: Reranker;
  /** Settles promises by running code, and changes what they were judged to be. */
  prove?(corpus: Corpus, judged: readonly ScannedPromise[]): Promise<Drift['proving'] | Stop>;
}

/** A reranker that keeps failing is not asked about every declaration. */
const MOST_RERANK_FAILURES = 3;

async function rerankUnsure(reranker: Reranker, judged: readonly ScannedPromise[]): Promise<Drift['rerank']> {
  const report: NonNullable<Drift['rerank']> = { asked: 0, failures: [] };
  let failing = 0;
  for (const one of judged.filter(
    ({ ask, link }) => ask.act === 'add' && link.lacks === 'work' && link.near.length > 0,
  )) {
    if (failing >= MOST_RERANK_FAILURES) break;
    const { text, source, line } = one.declaration;
    const answer = await rerank(reranker, text, one.link);
    report.asked++;
    failing = answer && 'failure' in answer ? failing + 1 : 0;
    if (answer && 'failure' in answer)
      report.failures.push({ source, line, message: `The reranker ${answer.failure}` });
    else if (answer)
      one.link = {
        ...one.link,
        lacks: one.ask.tested && !one.link.tested ? 'test' : 'nothing',
        reason: 'The reranker found it.',
        evidence: [answer],
      };
  }
  return report;
}

/** Says which of a checkout's promises its code keeps, who is to act on the rest, and how. */
export async function drift(scanner: Scanner, options: DriftOptions): Promise<Drift | Stop> {
  const snapshot = await checkoutSnapshot(scanner.git);
  const scanned = await scan(scanner, snapshot, 'HEAD');
  if (scanned instanceof Stop) return scanned;
  const here = scanned.judged.filter(
    ({ declaration: { source } }) =>
      source.startsWith(options.under) || scanner.given.some((one) => one.source === source),
  );
  const branch =
    options.since === undefined ? { added: here, undeclared: undefined } : await since(scanner, options.since, here);
  if (branch instanceof Stop) return branch;
  const reranked = options.reranker && (await rerankUnsure(options.reranker, branch.added));

  const isUnmerged = unmergedTest(scanner.git);
  const unmerged = new Set<ScannedPromise>();
  for (const one of branch.added)
    if (one.link.lacks !== 'nothing' && one.landing && (await isUnmerged(one.landing))) unmerged.add(one);
  const proving = await options.prove?.(
    scanned.corpus,
    branch.added.filter((one) => !unmerged.has(one)),
  );
  if (proving instanceof Stop) return proving;

  const ownerOf = await ownersOf(scanner.git, snapshot);
  const declarations: ReportedPromise[] = [];
  const plans = new Map<string, DriftPlan>();
  for (const one of branch.added) {
    const { declaration, ask, link } = one;
    const { id, source, line, text, context } = declaration;
    const landed =
      one.landing && unmerged.has(one) ? { branch: branchOf(one.landing.goal), commit: one.landing.commit } : undefined;
    const { status, reason } = landed ? verdictOfUnmerged(landed) : verdictOf(one);
    const action =
      status === 'AMBIGUOUS' || landed
        ? ({ role: 'human', who: await ownerOf(declaration, ask.paths) } as const)
        : status === 'IMPLEMENTED'
          ? null
          : ({ role: 'executor' } as const);
    declarations.push({
      id,
      source,
      line,
      text,
      context,
      status,
      reason,
      evidence: link.evidence,
      elsewhere: link.elsewhere,
      landed,
      navigation: ask.paths,
      action,
    });
    if (action?.role === 'executor' && link.lacks !== 'clarity' && !plans.has(id))
      plans.set(id, withRedTests(planOf(scanned.corpus, declaration, ask, link), one));
  }
  return { declarations, plans: [...plans.values()], undeclared: branch.undeclared, rerank: reranked, proving };
}
