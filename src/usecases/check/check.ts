import type { Facts } from '../../analysis/facts.ts';
import type { FileChange } from '../../core/change.ts';
import { blocks, type Finding } from '../../core/finding.ts';
import type { Criteria } from '../../core/plan/criteria.ts';
import { Fault, Stop } from '../../core/stop.ts';
import { judgeText } from '../../gates/registry.ts';
import { DEFAULT_BRANCHES, refsUnder } from '../../git/branches.ts';
import type { Git, Repository } from '../../git/git.ts';
import { filesWrittenIn, mergeBase } from '../../git/history.ts';
import { changesBetween, readBlobs } from '../../git/trees.ts';
import { workingTree } from '../../git/working-tree.ts';
import type { CheckOutput } from '../../outputs/work.ts';
import type { Env } from '../../process/env.ts';
import type { Watcher } from '../../project/progress.ts';
import { gatherFacts } from '../../proof/facts.ts';
import { warmUp } from '../../syntax/parse.ts';
import { findSecrets, type Secret } from '../../syntax/secrets.ts';

export interface CheckOptions {
  base?: string;
  run: boolean;
  strict?: boolean;
  /** What the change must prove. */
  criteria?: Criteria;
  /** Their examples are somebody else's commands, so they run only when asked for. */
  runExamples?: boolean;
  /** The story as it was written, which may have more than the criteria. */
  story?: string;
  review?: boolean;
}

export type Checked = CheckOutput & { facts: Facts };

/** Where HEAD left the base, so that what the base has gained since doesn't read as removed. */
async function forkPoint(git: Git, named: string | undefined): Promise<string | Stop> {
  const refs = named === undefined ? await refsUnder(git, DEFAULT_BRANCHES) : undefined;
  const base = named ?? DEFAULT_BRANCHES.find((ref) => refs?.has(ref)) ?? 'HEAD';
  const fork = await mergeBase(git, base, 'HEAD');
  if (fork) return fork;
  if (!(await git.commitOf('HEAD')))
    return new Stop('input', 'This repository has no commit to compare with.', 'Make a first commit.');
  if (!(await git.commitOf(base)))
    return new Stop('input', `"${base}" is not a commit here.`, 'Fetch it, or name another with --base.');
  return new Stop(
    'input',
    `${base} and HEAD have no commit in common.`,
    'In a shallow clone, run `git fetch --unshallow`. Or name another with --base.',
  );
}

/** Secrets that a commit since `base` added and a later change took out. A push would still carry them. */
async function buriedSecrets(git: Git, base: string, changes: readonly FileChange[]): Promise<Secret[]> {
  const versions = await filesWrittenIn(git, `${base}..HEAD`);
  const texts = await readBlobs(
    git,
    versions.flatMap(({ blob, path }) => [blob, `${base}:${path}`]),
  );
  const found: Secret[] = [];
  for (const { commit, blob, path } of versions) {
    const before = `${texts.get(`${base}:${path}`) ?? ''}\n${changes.find((change) => change.path === path)?.after ?? ''}`;
    for (const secret of await findSecrets([
      { path, status: 'modified', kind: 'file', before, after: texts.get(blob) },
    ])) {
      if (!found.some(({ value }) => value === secret.value)) found.push({ ...secret, commit });
    }
  }
  return found;
}

const CANNOT_TELL: Finding = {
  gate: 'criteria',
  severity: 'warn',
  message: "pawl can't tell what the story asks for, so it has checked no criterion.",
  fix: 'List that under a heading "Acceptance criteria", or add --review to have a reviewer read it.',
};

/** The gates on the checkout as it lies, with no plan. */
export async function check(
  repository: Repository,
  env: Env,
  options: CheckOptions,
  watcher: Watcher,
): Promise<Checked | Stop> {
  const { git } = repository;
  const [base, tree] = await Promise.all([forkPoint(git, options.base), workingTree(repository), warmUp()]);
  if (base instanceof Stop) return base;
  const changes = await changesBetween(git, base, tree);
  const [read, buried] = await Promise.all([gatherFacts(git, tree, changes), buriedSecrets(git, base, changes)]);
  const facts = {
    ...read,
    secrets: [...read.secrets, ...buried.filter(({ value }) => !read.secrets.some((known) => known.value === value))],
  };

  const wanted = options.run && changes.length > 0;
  const ran = wanted
    ? await (await import('./check-run.ts')).runChange(repository.root, env, { ...options, base, tree, facts }, watcher)
    : undefined;
  if (ran instanceof Stop) return ran;
  if (watcher.signal.aborted) throw new Fault('The check was stopped, and has no verdict.', 'Run it again.');
  const isUnread = options.story !== undefined && !options.criteria && !options.review;
  const all = [...(ran?.findings ?? judgeText(facts)), ...(isUnread ? [CANNOT_TELL] : [])];
  const findings = all
    .map((finding) => (options.strict ? { ...finding, severity: 'block' as const } : finding))
    .sort((a, b) => a.severity.localeCompare(b.severity));
  return {
    verdict: blocks(findings) ? 'refused' : ran?.broken ? 'broken' : 'passed',
    findings,
    base,
    ran: ran?.ran ?? false,
    suite: ran?.suite ?? (options.run ? 'Nothing has changed.' : 'No code was run.'),
    reason: ran?.broken,
    review: ran?.review || undefined,
    regression: ran?.regression,
    files: changes.length,
    criteria:
      ran?.criteria ??
      options.criteria?.list.map(({ id, text }) => ({
        id,
        text,
        status: 'unproven',
        tests: [],
        reason: 'No code was run.',
      })),
    facts,
  };
}
