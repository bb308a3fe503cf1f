import * as z from 'zod';
import { parseJson } from '../core/text.ts';

/** A project's files by path from its root, wherever they are kept. */
export interface Listing {
  paths: readonly string[];
  read(path: string): string | undefined;
}

const manifest = z.object({
  packageManager: z.string().optional(),
  workspaces: z.unknown().optional(),
  scripts: z.record(z.string(), z.string()).optional(),
});

function forNode({ paths, read }: Listing): string | undefined {
  const { data } = manifest.safeParse(parseJson(read('package.json') ?? ''));
  const locked = paths.includes('pnpm-lock.yaml') ? 'pnpm' : paths.includes('yarn.lock') ? 'yarn' : 'npm';
  const manager = /^(npm|pnpm|yarn)@/.exec(data?.packageManager ?? '')?.[1] ?? locked;
  const script = data?.scripts?.test;
  if (script && !script.includes('no test specified')) return `${manager} test`;
  if (paths.includes('pnpm-workspace.yaml')) return 'pnpm --recursive --no-bail test';
  return data?.workspaces ? 'npm test --workspaces --if-present' : undefined;
}

/** The command that most likely runs a project's suite. */
export function detectTestCommand(listing: Listing): string | undefined {
  const has = (pattern: RegExp) => listing.paths.some((path) => pattern.test(path));
  const candidates: [boolean, string][] = [
    [has(/^Cargo\.toml$/), 'cargo test'],
    [has(/^go\.mod$/), 'go test ./...'],
    [has(/^pom\.xml$/), 'mvn --batch-mode test'],
    [has(/^gradlew$/), './gradlew test'],
    [has(/^build\.gradle(\.kts)?$/), 'gradle test'],
    [
      has(/^(pyproject\.toml|setup\.(py|cfg)|pytest\.ini|tox\.ini)$|(^|\/)(test_[^/]*|[^/]*_test)\.py$/),
      'python3 -m pytest',
    ],
    [/^test\s*:/m.test(listing.read('Makefile') ?? ''), 'make test'],
    [has(/(^|\/)test\/.*\.[cm]?js$|[._-]test\.[cm]?js$/), 'node --test'],
  ];
  return forNode(listing) ?? candidates.find(([applies]) => applies)?.[1];
}
