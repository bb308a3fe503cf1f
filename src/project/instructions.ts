import type { Git } from '../git/git.ts';
import { readFiles } from '../git/trees.ts';

const INSTRUCTION_FILES = [
  'AGENTS.md',
  'CLAUDE.md',
  '.github/copilot-instructions.md',
  'CONTRIBUTING.md',
  'CONTRIBUTING.rst',
  '.github/CONTRIBUTING.md',
  'docs/CONTRIBUTING.md',
  'docs/contributing.md',
  'docs/contributing.rst',
];

/** The files in which a repository tells its contributors, or their agents, how to work in it. */
export async function instructionFilesIn(git: Git, tree: string): Promise<string[]> {
  const texts = await readFiles(git, tree, INSTRUCTION_FILES);
  // A link to another of them holds only a path.
  return INSTRUCTION_FILES.filter((path) => /\s/.test(texts.get(path) ?? ''));
}
