// Each landed commit has its evidence as a git note, so that another clone can verify it with no ledger.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { addNote, NOTES_REF } from '../git/commits.ts';
import { takeLock, withLock } from '../ledger/lock.ts';
import type { Project } from '../project/project.ts';

/** All goals share one notes ref. Its writers take turns, so any lock file on it is a killed process's. */
export function addEvidenceNote({ git, stateDir, commonDir }: Project, commit: string, note: string): Promise<unknown> {
  return withLock(
    () => takeLock(join(stateDir, 'locks/refs'), 0),
    () => {
      rmSync(join(commonDir, `${NOTES_REF}.lock`), { force: true });
      return addNote(git, commit, note);
    },
  );
}

/** Gives each commit that landed on another machine its note. */
export async function addMissingNotes(project: Project, goal: string): Promise<void> {
  const { shared, git, ledger, objects } = project;
  if (!shared) return;
  const noted = (await git.tryRun(['notes', '--ref', NOTES_REF, 'list'])) ?? '';
  for (const { landed } of (await ledger.state(goal)).tasks.values()) {
    if (landed && !landed.repo && !noted.includes(landed.commit))
      await addEvidenceNote(project, landed.commit, (await objects.get(landed.evidence)).toString());
  }
}
