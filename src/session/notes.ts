// Each landed commit has its evidence as a git note, so that another clone can verify it with no ledger.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { addNote, listNotes, mergeNotes, NOTES_REF } from '../git/notes.ts';
import { fetch, pushOver, remoteRefs } from '../git/remote.ts';
import { takeLock, withLock } from '../ledger/lock.ts';
import type { Project } from '../project/project.ts';

/** All goals share one notes ref. Its writers take turns, so any lock file on it is a killed process's. */
function changingNotes({ stateDir, commonDir }: Project, change: () => Promise<unknown>): Promise<unknown> {
  return withLock(
    () => takeLock(join(stateDir, 'locks/refs'), 0),
    () => {
      rmSync(join(commonDir, `${NOTES_REF}.lock`), { force: true });
      return change();
    },
  );
}

export const addEvidenceNote = (project: Project, commit: string, note: string): Promise<unknown> =>
  changingNotes(project, () => addNote(project.git, commit, note));

/** Adds the remote's notes to this clone's, and loses none of either. Returns the commit that the remote has them at. */
export async function fetchNotes(project: Project, remote?: string): Promise<string | undefined> {
  const { git } = project;
  const theirs = (await remoteRefs(git, NOTES_REF, remote)).get(NOTES_REF);
  if (theirs === undefined) return undefined;
  if (!(await git.commitOf(theirs))) await fetch(git, NOTES_REF, remote);
  await changingNotes(project, () => mergeNotes(git, theirs));
  return theirs;
}

/** Somebody else may push their notes at the same moment, so a failure gets a second try. */
export async function pushNotes(project: Project, tries = 2): Promise<void> {
  const theirs = await fetchNotes(project);
  const ours = await project.git.commitOf(NOTES_REF);
  if (ours === undefined || ours === theirs) return;
  await pushOver(project.git, NOTES_REF, ours, theirs).catch((error) =>
    tries > 1 ? pushNotes(project, tries - 1) : Promise.reject(error),
  );
}

/** Gives each commit that landed on another machine its note. */
export async function addMissingNotes(project: Project, goal: string): Promise<void> {
  const { shared, git, ledger, objects } = project;
  if (!shared) return;
  const noted = await listNotes(git);
  for (const { landed } of (await ledger.state(goal)).tasks.values()) {
    if (landed && !landed.repo && !noted.has(landed.commit))
      await addEvidenceNote(project, landed.commit, (await objects.get(landed.evidence)).toString());
  }
}
