// A public commit as a task: the tree before it, its message as the request, and its tests kept back.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CLEARED, git, quote, repository, scratch } from '../rig.js';

const IS_TEST = /(^|\/)tests?\/|_test\.go$/;

function unpack(clone, commit, root, paths = []) {
  const archive = `git archive ${commit} ${paths.map(quote).join(' ')} | tar -xC ${quote(root)}`;
  execFileSync('sh', ['-c', archive], { cwd: clone });
}

/** A repository with one commit, which has the tree of `commit` and nothing of its history. */
export function projectAt(clone, commit) {
  const root = scratch();
  unpack(clone, commit, root);
  repository(root, {});
  for (const key of ['name', 'email']) git(root, 'config', `user.${key}`, 'bench');
  if (existsSync(join(clone, 'node_modules'))) execFileSync('cp', ['-a', join(clone, 'node_modules'), root]);
  return root;
}

export const patchOf = (cwd, ...range) =>
  execFileSync('git', ['diff', '--binary', ...range], { cwd, encoding: 'utf8' });

export const requestOf = (clone, commit) =>
  git(clone, 'log', '-1', '--format=%B', commit)
    .replace(/^(signed-off|co-authored)-by:.*/gim, '')
    .replaceAll('\r', '')
    .trim();

/** Whether the tree before the commit, with `patch` on it, passes the commit's own tests in place of any that the patch has. */
export function passesHiddenTests({ clone, commit, test }, patch) {
  const root = projectAt(clone, `${commit}^`);
  if (patch.trim()) execFileSync('git', ['apply', '--index', '-'], { cwd: root, input: patch });
  const testsIn = (listing) => listing.split('\n').filter((path) => IS_TEST.test(path));
  git(root, 'rm', '-qf', ...testsIn(git(root, 'ls-files')));
  unpack(clone, commit, root, testsIn(git(clone, 'ls-tree', '-r', '--name-only', commit)));
  const passes = () => spawnSync('sh', ['-c', test], { cwd: root, env: CLEARED, timeout: 600_000 }).status === 0;
  // Some of these suites have a test that fails on a busy machine.
  return passes() || passes();
}
