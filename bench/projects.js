// Public repositories that pawl had not met: `pawl init` with no edit, and then a real commit, replayed.
// Each is a clone of its own for this bench, at the parent of its listed commit, installed as its README says. The bench works in it.
import { readFileSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { commitsOf } from './history.js';
import { changesTestsAndCode, initialised, replayOne, show, tallyOf } from './replay.js';
import { git, scratch, target } from './rig.js';

const PROJECTS = JSON.parse(readFileSync(join(import.meta.dirname, 'projects.json'), 'utf8'));
const MOST_FILES = 20;
/** A clone's packages are installed once. */
const LOCKFILE = /[.-]lock(\.\w+)?$|go\.sum$/;

/** The rule that chose each listed commit: it was the newest of these. */
export const replayable = (root, tip) =>
  commitsOf(root, '--max-count=400', tip).filter(
    (one) =>
      changesTestsAndCode(one) && one.paths.length <= MOST_FILES && !one.paths.some((path) => LOCKFILE.test(path)),
  );

function forget(root) {
  for (const path of ['.pawl', '.git/pawl']) rmSync(join(root, path), { recursive: true, force: true });
  const refs = git(root, 'for-each-ref', '--format=%(refname)', 'refs/heads/pawl', 'refs/pawl', 'refs/notes/pawl');
  for (const ref of refs.split('\n').filter(Boolean)) git(root, 'update-ref', '-d', ref);
}

/** With `--earlier`, the commits before each listed one are replayed in its place, as many as the list says. */
export default function projects(args) {
  const options = { clones: { type: 'string' }, only: { type: 'string', default: '' }, earlier: { type: 'boolean' } };
  const { clones, only, earlier } = parseArgs({ args, options }).values;
  if (!clones)
    return console.log('Give --clones DIR, with an installed clone of each repository in bench/projects.json.');
  const chosen = PROJECTS.filter((one) => new RegExp(only).test(one.repository) && (!earlier || one.earlier));
  const outcomes = chosen.flatMap(({ repository, commit, earlier: more }) => {
    const root = resolve(clones, basename(repository));
    const commits = replayable(root, commit).slice(...(earlier ? [1, 1 + more] : [0, 1]));
    return commits.map((one) => {
      forget(root);
      git(root, 'checkout', '-qf', '--detach', `${one.id}^`);
      const { problem, config } = initialised(root);
      console.log(JSON.stringify({ test: config?.test, setup: config?.setup, checks: config?.checks }));
      const result = problem
        ? { outcome: 'stopped by init', why: [problem] }
        : replayOne(root, scratch(), one, { config, probes: !earlier });
      show(`${repository} ${one.id.slice(0, 8)} ${one.subject}`, result);
      return result.outcome;
    });
  });
  console.log(`\n${tallyOf(outcomes)}`);
  const share = (start) => outcomes.filter((outcome) => outcome.startsWith(start)).length / outcomes.length;
  if (earlier)
    target('refused', share('refused').toFixed(2), share('refused') <= 0.05, '0.05, less those that weaken a test');
  else target('landed', share('landed').toFixed(2), share('landed') >= 0.9, '0.9');
}
