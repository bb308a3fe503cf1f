// Public repositories that benches read. They are fetched once into .cache, or taken from the folder in $REPOSITORIES.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { git, scratch } from './rig.js';

/** The git folder of "owner/name". */
export function fetched(name) {
  const home = process.env.REPOSITORIES ?? join(import.meta.dirname, '../.cache/repositories');
  const dir = join(home, name.replace('/', '+'));
  mkdirSync(home, { recursive: true });
  if (!existsSync(dir)) git(home, 'clone', '-q', '--bare', `https://github.com/${name}`, dir);
  return dir;
}

/** An empty repository that borrows another's objects. It has no commit, so there is no history to read. */
export function borrowing(repo) {
  const work = scratch();
  git(work, 'init', '-q');
  const objects = git(repo, 'rev-parse', '--path-format=absolute', '--git-path', 'objects');
  writeFileSync(join(work, '.git/objects/info/alternates'), objects);
  return work;
}

/** Lays a revision in such a repository, less its changelog and its lists of promises. */
export function lay(work, revision) {
  git(work, 'read-tree', '--reset', revision);
  const promises = [
    ':(icase)change*',
    ':(icase)history*',
    ':(icase)todo*',
    '*tasks.md',
    'specs/*.md',
    'openspec',
    '.kiro',
  ];
  git(work, 'rm', '-rqf', '--cached', '--ignore-unmatch', '--', ...promises);
  git(work, 'clean', '-qfdx');
  // This goes on past the large files that a partial clone lacks, which are no source.
  spawnSync('git', ['checkout-index', '-afuq'], { cwd: work });
}

/** Repositories that were built from another tool's plans. pawl was tuned on those marked so, and on no other. */
export const SPEC_DRIVEN = [
  { name: '055liufl/db-query', at: '9c361e3bfb64', tuned: true },
  { name: '0h-n0/local-voice-assistant-claude', at: 'c2022fa0bf43', tuned: true },
  { name: '7174Andy/expense-tracker', at: 'b06f898f1577', tuned: true },
  { name: '786khurambilal/pdf-annotation-utility', at: '0273405a6755', tuned: true },
  { name: '0xdolan/tajdin', at: 'ab6fe62c902b', tuned: true },
  { name: '27VAIDH/arc-flow', at: '84ae119a8cee', tuned: true },
  { name: '0kam/alproj-gui', at: '9dcbcf619fcd' },
  { name: '0xpetersatoshi/titanai', at: '0690155c4554' },
  { name: '100-tokens/claude-code-telegram', at: '4727aee93f94' },
  { name: '4lbi3/memento-mcp-extended', at: 'a0c63b6b44ad' },
  { name: '8xlabs-ai/engram-context-engine', at: '6f8de31d65e2' },
  { name: 'A11oy/page-metrics-extension', at: '738a895b3f16' },
  { name: '64andrewwalker/macos98', at: '1e4c92484ae6' },
  { name: '0xfauzi/rlm-rs', at: '6a34b45d9e58' },
  { name: '0xfauzi/testcraft', at: '38c196f6df1f' },
  { name: '4j17h/resourcer', at: 'fb8bd0c438e3' },
  { name: '5dlabs/taskmaster-sync', at: '5e882d3935cf' },
  { name: 'Vekram1/PlanMark', at: '77cdde48ddbe' },
];

const MOST_FILES = 4;

/** The first few task files of a revision. */
export const taskFilesOf = (repo, at) =>
  git(repo, 'ls-tree', '-r', '--name-only', at)
    .split('\n')
    .filter(
      (path) =>
        /(^|\/)(tasks\.(md|json)|prd\.json|issues\.jsonl|TODO\.md)$/.test(path) && !/templates|\.vscode/.test(path),
    )
    .slice(0, MOST_FILES);

/** The repositories that a bench's argument asks for: "tuned", "untuned", or all. */
export const chosen = (which) => SPEC_DRIVEN.filter(({ tuned = false }) => !which || tuned === (which === 'tuned'));
