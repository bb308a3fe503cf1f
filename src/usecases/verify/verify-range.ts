import { openTaskEvidence } from '../../core/evidence.ts';
import { sha256 } from '../../core/hash.ts';
import { Stop } from '../../core/stop.ts';
import { NOTES_REF, readNote } from '../../git/commits.ts';
import type { CommitProof } from '../../outputs/proof.ts';
import { signatureFault } from '../../process/signatures.ts';
import type { Project } from '../../project/project.ts';

async function proofOf(
  { git, env }: Project,
  commit: string,
  allowedSigners: string | undefined,
): Promise<CommitProof> {
  const [tree, parents = '', subject = '', message = ''] = (
    await git.run(['show', '-s', '--no-show-signature', '--format=%T%x00%P%x00%s%x00%B', commit])
  ).split('\0');
  const [, told = '', goal, task, claimed] =
    /^(.*)\n\nPawl-Goal: (\S+)\nPawl-Task: (\S+)\nPawl-Evidence: sha256:(\w+)\s*$/s.exec(message) ?? [];
  const result = (status: CommitProof['status'], reason: string): CommitProof => ({ commit, subject, status, reason });
  if (claimed === undefined)
    return /^Pawl-/m.test(message)
      ? result('refused', 'its trailers were altered')
      : result('unproven', 'pawl did not make it');

  const note = await readNote(git, commit);
  if (note === undefined) return result('refused', 'there is no evidence for this commit: it was amended or rebased');
  if (sha256(`${note}\n`) !== claimed) return result('refused', 'its evidence is not the one that its trailer names');
  const record = openTaskEvidence(note);
  if (typeof record === 'string') return result('refused', `its evidence can't be used: ${record}`);
  const { predicate } = record;
  if (predicate.tree !== tree) return result('refused', 'it was amended: its tree is not the one that was measured');
  if (predicate.messageSha256 !== sha256(told) || predicate.goal !== goal || predicate.task !== task)
    return result('refused', 'its message was amended');
  if ((await git.tryRun(['rev-parse', '--verify', '--quiet', `${parents}^{tree}`])) !== predicate.parentTree) {
    return result('refused', 'its parent is not the one that it was measured on');
  }
  const { text, signature, by } = predicate.grant;
  const unvouched =
    allowedSigners &&
    (text.includes(`"goal":${JSON.stringify(goal)}`)
      ? signatureFault(text, 'pawl-grant', signature, allowedSigners, env)
      : 'it is for another goal');
  if (unvouched) return result('refused', `its approval doesn't hold: ${unvouched}`);
  return result(
    'proven',
    `${goal}/${task}, approved by ${allowedSigners ? signature?.signer : by}, sandbox: ${predicate.sandbox}`,
  );
}

/** Tells which commits of a range are proven, from the commits and their notes alone. It needs no ledger. */
export async function verifyRange(
  project: Project,
  range: string,
  allowedSigners?: string,
): Promise<CommitProof[] | Stop> {
  const { git } = project;
  const listed = await git.tryRun([
    'rev-list',
    '--reverse',
    ...(range.includes('..') ? [] : ['--max-count=1']),
    '--end-of-options',
    range,
    '--',
  ]);
  if (listed === undefined)
    return new Stop(
      'input',
      `"${range}" is not a range of commits here.`,
      'Write it as git does, such as main..pawl/csv-export.',
    );
  const proofs: CommitProof[] = [];
  for (const commit of listed.split('\n').filter(Boolean)) proofs.push(await proofOf(project, commit, allowedSigners));
  if (proofs.some(({ status }) => status === 'refused') && !(await git.commitOf(NOTES_REF))) {
    return new Stop(
      'refused',
      'This clone has no evidence: git does not fetch notes by itself.',
      `git fetch origin ${NOTES_REF}:${NOTES_REF}`,
    );
  }
  return proofs;
}
