// The notes that hold evidence.

import { authored } from './commits.ts';
import type { Git } from './git.ts';
import { readBlobs } from './trees.ts';

export const NOTES_REF = 'refs/notes/pawl';

export const addNote = (git: Git, commit: string, note: string): Promise<string> =>
  authored(git, ['notes', '--ref', NOTES_REF, 'add', '--force', '--file', '-', commit], note);

export const readNote = (git: Git, commit: string): Promise<string | undefined> =>
  git.tryRun(['notes', '--ref', NOTES_REF, 'show', commit]);

/** The blob of each note, by its commit, whether or not this clone has that commit. */
export async function listNotes(git: Git): Promise<Map<string, string>> {
  const listed = (await git.tryRun(['notes', '--ref', NOTES_REF, 'list'])) ?? '';
  return new Map([...listed.matchAll(/^(\w+) (\w+)$/gm)].map(([, blob = '', commit = '']) => [commit, blob]));
}

export const readAllNotes = async (git: Git): Promise<string[]> => [
  ...(await readBlobs(git, [...(await listNotes(git)).values()])).values(),
];

/** Where both have a note on a commit, this clone's stays. */
export const mergeNotes = (git: Git, theirs: string): Promise<string> =>
  authored(git, ['notes', '--ref', NOTES_REF, 'merge', '--quiet', '--strategy=ours', theirs]);
