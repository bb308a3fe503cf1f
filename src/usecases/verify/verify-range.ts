import { openTaskEvidence } from '../../core/evidence.ts';
import { sha256 } from '../../core/hash.ts';
import { Fault, Stop } from '../../core/stop.ts';
import { type LoggedCommit, readCommit } from '../../git/history.ts';
import { NOTES_REF, readNote } from '../../git/notes.ts';
import type { CommitProof } from '../../outputs/proof.ts';
import type { Env } from '../../process/env.ts';
import { signatureFault } from '../../process/signatures.ts';
import type { Project } from '../../project/project.ts';
import { some } from '../../prose/phrases.ts';
import { EvidenceIndex, type TaskEvidence } from './proven-changes.ts';
import { commitsOfRange, shallowEdgeOf } from './range.ts';

type Judgement = Omit<CommitProof, 'commit' | 'subject'>;

const TRAILERS = /^(.*)\n\nPawl-Goal: (\S+)\nPawl-Task: (\S+)\nPawl-Evidence: sha256:(\w+)\s*$/s;
const TRAILERS_OF_AN_OLD_LOOP = /\n\nPawl-Goal: \S+\nPawl-Evidence: sha256:\w+\s*$/;
/** GitHub and GitLab end the subject of a squash with the pull request's number. */
const SQUASHED_BY_FORGE = /\([#!]\d+\)$/;

/** An allowed-signers file, and what its keys must have signed. */
export interface Signers {
  file: string;
  required: 'approvals' | 'landings' | 'both';
}

function approvalFault({ predicate: { goal, grant } }: TaskEvidence, file: string, env: Env): string | undefined {
  const fault = grant.text.includes(`"goal":${JSON.stringify(goal)}`)
    ? signatureFault(grant.text, 'pawl-grant', grant.signature, file, env)
    : 'it is for another goal';
  return fault && `its approval doesn't hold: ${fault}`;
}

function landingFault({ signed, signature }: TaskEvidence, file: string, env: Env): string | undefined {
  const fault = signatureFault(signed, 'pawl-evidence', signature, file, env);
  return fault && `its evidence doesn't hold: ${fault}`;
}

/** Why the allowed signers don't vouch for a landing, or for the approval that it was made under, if they don't. */
function unvouched(evidence: TaskEvidence, signers: Signers | undefined, env: Env): string | undefined {
  if (!signers) return undefined;
  const { file, required } = signers;
  return (
    (required === 'landings' ? undefined : approvalFault(evidence, file, env)) ??
    (required === 'approvals' ? undefined : landingFault(evidence, file, env))
  );
}

/** To be proven, a commit must be what pawl measured. That doesn't say that pawl could prove all that its story asks. */
function provenBy(landings: readonly TaskEvidence[], measured: boolean, how: string): Judgement {
  const all = landings.flatMap(({ predicate }) => predicate.criteria ?? []);
  const unproven = all.filter(({ status }) => status !== 'proven').length;
  const doubt = unproven > 0 ? `, ${unproven} of ${all.length} criteria unproven` : '';
  return { status: 'proven', measured, reason: how + doubt, criteria: all.length, unprovenCriteria: unproven };
}

/** Judges a commit as the one that pawl made for a task. */
async function judgeAsLanding(
  { git, env }: Project,
  index: EvidenceIndex,
  { commit, tree, parents, message }: LoggedCommit,
  signers: Signers | undefined,
): Promise<Judgement> {
  const refusal = (reason: string): Judgement => ({ status: 'refused', reason });
  const [, told = '', goal, task, claimed] = TRAILERS.exec(message) ?? [];
  if (TRAILERS_OF_AN_OLD_LOOP.test(message))
    return {
      status: 'unproven',
      reason: 'it names no task, as the commits of an earlier `pawl loop` did, so nothing can be checked',
    };
  if (claimed === undefined)
    return /^Pawl-/m.test(message)
      ? refusal('its trailers were altered')
      : { status: 'unproven', reason: 'pawl did not make it' };

  // A forge that rebases gives a commit a new id, and so parts it from its note, even where nothing else changes.
  const note = (await readNote(git, commit)) ?? index.named(claimed);
  if (note === undefined) return refusal('there is no evidence for this commit: it was amended or rebased');
  if (sha256(`${note}\n`) !== claimed) return refusal('its evidence is not the one that its trailer names');
  const record = openTaskEvidence(note);
  if (typeof record === 'string') return refusal(`its evidence can't be used: ${record}`);
  const { predicate } = record;
  if ((await git.idOf(`${parents.join(' ')}^{tree}`)) !== predicate.parentTree)
    return refusal('it was rebased: its parent is not the one that it was measured on');
  if (predicate.tree !== tree) return refusal('it was amended: its tree is not the one that was measured');
  const asLanded = told.replace(/.*/, (subject) => predicate.messageSubject ?? subject);
  if (predicate.messageSha256 !== sha256(asLanded) || predicate.goal !== goal || predicate.task !== task)
    return refusal('its message was amended');
  const fault = unvouched(record, signers, env);
  if (fault) return refusal(fault);
  const { by, signature } = predicate.grant;
  const approver = signers && signers.required !== 'landings' ? signature?.signer : by;
  const measurer = signers && signers.required !== 'approvals' ? `, measured by ${record.signature?.signer}` : '';
  const approval = predicate.until === undefined ? `approved by ${approver}` : 'with no plan';
  return provenBy([record], true, `${goal}/${task}, ${approval}${measurer}, sandbox: ${predicate.sandbox}`);
}

/** Judges a commit as a merge or a squash of landings. */
async function judgeAsMerge(
  index: EvidenceIndex,
  commit: LoggedCommit,
  inRange: ReadonlySet<string> | undefined,
): Promise<Judgement | undefined> {
  const { parents, subject, message } = commit;
  // A merge brings work to its first parent. But a branch may also take in the range's base, as "Update branch" does.
  const receivers = parents.filter((parent, at) => at === 0 || inRange?.has(parent) === false);
  const { landings, measured = false } = (await index.changeIn(commit, receivers)) ?? {};
  if (!landings) return undefined;
  // One that says it is a single task's own commit answers for that.
  const claimsOneTask = message.match(/^Pawl-Evidence/gm)?.length === 1 && !SQUASHED_BY_FORGE.test(subject);
  if (claimsOneTask && landings.length === 1 && parents.length === 1) return undefined;
  const tasks = some(landings.map(({ predicate }) => `${predicate.goal}/${predicate.task}`));
  const where = measured ? 'measured on this very tree' : 'measured on another base, and not on this tree';
  return provenBy(landings, measured, `a ${parents.length > 1 ? 'merge' : 'squash'} of ${tasks}, ${where}`);
}

async function proofOf(
  project: Project,
  index: EvidenceIndex,
  commit: string,
  inRange: ReadonlySet<string> | undefined,
  signers: Signers | undefined,
): Promise<CommitProof> {
  const read = await readCommit(project.git, commit);
  if (!read) throw new Fault(`git shows nothing of ${commit}.`);
  const own = await judgeAsLanding(project, index, read, signers);
  const judged = own.status === 'proven' ? own : ((await judgeAsMerge(index, read, inRange)) ?? own);
  return { commit, subject: read.subject, ...judged };
}

/** Tells which commits of a range are proven, from the commits and their notes alone. It needs no ledger. */
export async function verifyRange(
  project: Project,
  range: string,
  allowedSigners?: Signers,
): Promise<CommitProof[] | Stop> {
  const { git } = project;
  const commits = await commitsOfRange(project, range);
  if (commits instanceof Stop) return commits;
  const inRange = range.includes('..') ? new Set(commits) : undefined;
  const index = await EvidenceIndex.read(
    git,
    (evidence) => unvouched(evidence, allowedSigners, project.env) === undefined,
  );
  const proofs: CommitProof[] = [];
  for (const commit of commits) proofs.push(await proofOf(project, index, commit, inRange, allowedSigners));
  // Without the history, the base of a merge or a squash may be out of reach.
  const isCut = shallowEdgeOf(project).length > 0;
  for (const proof of proofs)
    if (isCut && proof.status === 'unproven') proof.reason += ', as far as this shallow clone can tell';
  if (proofs.some(({ status }) => status === 'refused') && !(await git.commitOf(NOTES_REF))) {
    return new Stop(
      'refused',
      'This clone has no evidence: git does not fetch notes by itself.',
      `git fetch origin ${NOTES_REF}:${NOTES_REF}`,
    );
  }
  return proofs;
}
