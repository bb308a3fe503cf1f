// Labels cases from history, and scans each tree with its history and its changelog hidden.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisesOf } from './promises.js';
import { CLEARED, git, PAWL, scratch, target } from './rig.js';

const PER_REPOSITORY = 30;

const SPELLS_A_NAME = /`\w|\w\(\)|[a-z][A-Z]|[a-z]_[a-z]|--[a-z]/;

function statusAt(work, env, revision, text) {
  git(work, 'read-tree', '--reset', '-u', revision);
  git(work, 'rm', '-qf', '--ignore-unmatch', '--', ':(icase)change*', ':(icase)history*', ':(icase)todo*');
  const options = { cwd: work, env, input: `- ${text}\n`, encoding: 'utf8', maxBuffer: 1 << 28 };
  const { stdout, stderr } = spawnSync(process.execPath, [PAWL, 'drift', '--from', '-', '--json'], options);
  const { declarations } = JSON.parse(stdout);
  if (!declarations) throw new Error(stderr);
  return declarations.find(({ source }) => source === 'stdin')?.status;
}

const percent = (cases, key) => (100 * cases.filter((one) => one[key]).length) / cases.length;
const summary = (cases) =>
  `${cases.length} pairs, ${percent(cases, 'before').toFixed(1)}% of open called implemented, ${percent(cases, 'after').toFixed(1)}% of implemented recognised`;

export default async function drift(repositories) {
  if (repositories.length === 0) throw new Error('Name the repositories to take cases from.');
  const env = { ...CLEARED, XDG_CACHE_HOME: scratch() };
  const all = [];
  for (const repo of repositories.map((path) => resolve(path))) {
    // It borrows the objects and has no commit, so there is no history to read.
    const work = scratch();
    git(work, 'init', '-q');
    writeFileSync(
      join(work, '.git/objects/info/alternates'),
      git(repo, 'rev-parse', '--path-format=absolute', '--git-path', 'objects'),
    );
    const cases = promisesOf(repo, PER_REPOSITORY).map(({ id, text }) => {
      const [before, after] = [git(repo, 'rev-parse', `${id}^`), id].map(
        (at) => statusAt(work, env, at, text) === 'IMPLEMENTED',
      );
      return { text, before, after };
    });
    console.log(`${repo}: ${summary(cases)}`);
    all.push(...cases);
  }
  console.log(`that spell a name: ${summary(all.filter(({ text }) => SPELLS_A_NAME.test(text)))}`);
  console.log(`in plain words: ${summary(all.filter(({ text }) => !SPELLS_A_NAME.test(text)))}`);
  const [wrong, recognised] = [percent(all, 'before'), percent(all, 'after')];
  target('open ones called implemented', `${wrong.toFixed(1)}% of ${all.length}`, wrong <= 5, 'at most 5%');
  target('implemented ones recognised', `${recognised.toFixed(1)}% of ${all.length}`, recognised >= 85, 'at least 85%');
}
