import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { StatementSubject } from '../core/evidence.ts';
import { sha256 } from '../core/hash.ts';
import { findFiles } from './files.ts';

export interface Harvest {
  artifacts: StatementSubject[];
  /** What is missing, or was left from before. */
  faults: string[];
}

export const hashFile = (path: string): string => sha256(readFileSync(path));

/** Notes the files that match now. The result, called after a command, tells which of them that command made. */
export function watchArtifacts(dir: string, globs: readonly string[]): () => Harvest {
  const stampOf = (name: string) => {
    const { ino, mtimeNs, ctimeNs } = statSync(join(dir, name), { bigint: true });
    return `${ino}:${mtimeNs}:${ctimeNs}`;
  };
  const before = new Map(globs.length > 0 ? findFiles(dir, globs).map((name) => [name, stampOf(name)]) : []);
  return () => {
    const found = globs.map((glob) => findFiles(dir, [glob]));
    const names = [...new Set(found.flat())];
    return {
      artifacts: names.map((name) => ({ name, digest: { sha256: hashFile(join(dir, name)) } })),
      faults: [
        ...globs.filter((_, at) => found[at]?.length === 0).map((glob) => `the artifact ${glob} is missing`),
        ...names
          .filter((name) => before.get(name) === stampOf(name))
          .map((name) => `the artifact ${name} is stale: it was left from before`),
      ],
    };
  };
}
