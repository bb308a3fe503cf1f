import { branchOf } from '../core/plan/paths.ts';
import { Stop } from '../core/stop.ts';
import { isTestPath } from '../gates/analysis/roles.ts';
import { checkoutSnapshot, commitSnapshot } from '../git/snapshot.ts';
import type { Drift, DriftPlan, Reported } from '../outputs/drift.ts';
import type { Corpus } from './facts/corpus.ts';
import { isOwnSource } from './facts/gather.ts';
import { unmergedTest } from './landings.ts';
import { historyOf, likeness } from './links/commits.ts';
import { type Reranker, rerank } from './links/rerank.ts';
import { ownersOf } from './owners.ts';
import { planOf } from './plans.ts';
import { type Judged, type Scanner, scan } from './scan.ts';

export interface DriftOptions {
  /** Keeps to the promises that stand in this folder. */
  under: string;
  since?: string;
  reranker?: Reranker;
  /** Settles promises by running code, and changes what they were judged to be. */
  prove?(corpus: Corpus, judged: readonly Judged[]): Promise<Drift['proving'] | Stop>;
}

/** A reranker that keeps failing is not asked about every declaration. */
const MOST_RERANK_FAILURES = 3;

const CANNOT_TELL = "Nothing that it names is missing, and the code's words do not show that it is done.";

function verdictOf({
  declaration: { ticked, goal },
  link: { lacks, reason },
  absence,
}: Judged): Pick<Reported, 'status' | 'reason'> {
  if (lacks === 'nothing') return { status: 'IMPLEMENTED', reason };
  // A task says what it means in its files and its body, however short its title.
  if (goal)
    return {
      status: 'PLANNED_NOT_IMPLEMENTED',
      reason: lacks === 'clarity' ? 'Its task has not landed here.' : reason,
    };
  if (lacks === 'clarity') return { status: 'AMBIGUOUS', reason };
  // Its writer says that it is open, and nothing shows otherwise.
  if (!ticked) return { status: 'PLANNED_NOT_IMPLEMENTED', reason };
  return absence
    ? { status: 'CLAIMED_NOT_IMPLEMENTED', reason: absence }
    : { status: 'AMBIGUOUS', reason: CANNOT_TELL };
}

const verdictOfUnmerged = ({
  branch,
  commit,
}: NonNullable<Reported['landed']>): Pick<Reported, 'status' | 'reason'> => ({
  status: 'PLANNED_NOT_IMPLEMENTED',
  reason: `pawl has landed it on ${branch} as ${commit.slice(0, 7)}, and that is not merged here yet.`,
});

function withRedTests(plan: DriftPlan, { red }: Judged): DriftPlan {
  if (!red) return plan;
  const hashes = Object.entries(plan.hashes).filter(([path]) => plan.files.includes(path));
  const acceptance = `${plan.title}\n\nThe tests in ${red.files.join(', ')} fail today, and are to pass.`;
  return {
    ...plan,
    kind: 'feature',
    tests: red.files,
    redTests: red.patch,
    acceptance,
    hashes: Object.fromEntries(hashes),
  };
}

async function rerankUnsure(reranker: Reranker, judged: readonly Judged[]): Promise<Drift['rerank']> {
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

/** Keeps the promises that `base` didn't already have open, and finds the commits since that answer to none. */
async function since(
  scanner: Scanner,
  ref: string,
  judged: readonly Judged[],
): Promise<{ added: Judged[]; undeclared: Drift['undeclared'] } | Stop> {
  const { git } = scanner;
  const named = await git.commitOf(ref);
  const base = named && (await git.tryRun(['merge-base', named, 'HEAD']));
  if (!base)
    return new Stop(
      'input',
      `"${ref}" is no commit that this branch shares history with.`,
      'Give --since a branch, tag or commit, and fetch it if need be.',
    );
  const then = await scan(scanner, await commitSnapshot(git, base), base);
  if (then instanceof Stop) return then;
  const before = new Map(then.judged.map((one) => [one.declaration.id, verdictOf(one).status]));
  const added = judged.filter((one) => before.get(one.declaration.id) !== verdictOf(one).status);
  const closed = new Set(
    added.flatMap(({ link }) => [...link.evidence, ...(link.elsewhere ?? [])]).map(({ file }) => file),
  );
  const all = [...judged, ...then.judged];

  const undeclared: Drift['undeclared'] = [];
  for (const commit of await historyOf(git, `${base}..HEAD`)) {
    const changed = await git.list(['diff-tree', '-r', '-z', '--name-only', '--no-commit-id', commit.id]);
    const files = changed.filter((path) => isOwnSource(path) && !isTestPath(path));
    const declared =
      scanner.landings.some((landing) => landing.commit === commit.id) ||
      all.some(({ declaration, ask }) => declaration.id === commit.task || likeness(commit, ask) >= 0.5);
    if (files.length > 0 && !declared && !files.every((file) => closed.has(file)))
      undeclared.push({ commit: commit.id, subject: commit.subject, files });
  }
  return { added, undeclared };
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
  const unmerged = new Set<Judged>();
  for (const one of branch.added)
    if (one.link.lacks !== 'nothing' && one.landing && (await isUnmerged(one.landing))) unmerged.add(one);
  const proving = await options.prove?.(
    scanned.corpus,
    branch.added.filter((one) => !unmerged.has(one)),
  );
  if (proving instanceof Stop) return proving;

  const ownerOf = await ownersOf(scanner.git, snapshot);
  const declarations: Reported[] = [];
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
