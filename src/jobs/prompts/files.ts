import { fenced } from '../../core/text.ts';
import type { Git } from '../../git/git.ts';
import { filesIn, readFiles } from '../../git/trees.ts';
import { matches } from '../../patterns/globs.ts';
import { some } from '../../prose/phrases.ts';
import { join, section } from './parts.ts';

const MAX_FILES = 300_000;

/** For an agent that can't look: the files that match, in full as far as there is room, and the names of the rest. */
export async function filesPrompt(git: Git, tree: string, patterns: readonly string[]): Promise<string> {
  const paths = await filesIn(git, tree);
  const texts = await readFiles(git, tree, paths.filter((path) => matches(patterns, path)).slice(0, 100));
  let room = MAX_FILES;
  const shown = [...texts].flatMap(([path, text]) => {
    room -= text.length;
    return room > 0 ? `## ${path}\n\n${fenced(text)}` : [];
  });
  return join(
    section('The repository', some(paths, 400)),
    section('The files', shown.join('\n\n') || 'None of them exists yet.'),
  );
}
