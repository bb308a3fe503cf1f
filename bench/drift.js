// Labels cases from history, and scans each tree with its history and its changelog hidden.
// With --prove, the commit's own tests stand in for the tester: `npm run bench -- drift --prove <repository> <suite>…`.
import { spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { isTest } from './history.js';
import { promisesOf } from './promises.js';
import { borrowing, lay } from './repositories.js';
import { git, PAWL, quote, scratch, target, write } from './rig.js';

const PER_REPOSITORY = { read: 30, proved: 12 };

const SPELLS_A_NAME = /`\w|\w\(\)|[a-z][A-Z]|[a-z]_[a-z]|--[a-z]/;

function judged(work, env, text, flags = []) {
  const options = { cwd: work, env, input: `- ${text}\n`, encoding: 'utf8', maxBuffer: 1 << 28 };
  const { stdout, stderr } = spawnSync(process.execPath, [PAWL, 'drift', '--from', '-', '--json', ...flags], options);
  const { declarations, proving } = JSON.parse(stdout);
  if (!declarations) throw new Error(stderr);
  const { status, reason, evidence = [] } = declarations.find(({ source }) => source === 'stdin') ?? {};
  return { kept: status === 'IMPLEMENTED', why: [reason, evidence[0]?.why, proving?.unsettled[0]?.message].join(' ') };
}

/** Makes the tree a first commit, with the tests as they were before the commit, under a config whose tester brings the commit's own. */
function withReplayedTester(work, repo, { id, paths }, test) {
  const tests = paths.filter((path) => isTest(path) && git(repo, 'ls-tree', id, '--', path) !== '');
  git(work, 'rm', '-qf', '--ignore-unmatch', '--', ...tests);
  const old = tests.filter((path) => git(repo, 'ls-tree', `${id}^`, '--', path) !== '');
  if (old.length > 0) git(work, 'checkout', git(repo, 'rev-parse', `${id}^`), '--', ...old);
  const archive = join(scratch(), 'tests.tar');
  git(repo, 'archive', '-o', archive, id, '--', ...tests);
  const run = `tar --no-same-owner -xmf ${quote(archive)}`;
  write(work, {
    '.pawl/config.yaml': JSON.stringify({ test, timeout: '90s', agents: { default: { host: 'command', run } } }),
  });
  git(work, 'update-ref', 'HEAD', git(work, 'commit-tree', '-m', 'The tree', git(work, 'write-tree')));
}

function casesOf(repo, env, suite) {
  const work = borrowing(repo);
  const promises = suite
    ? promisesOf(repo, 3 * PER_REPOSITORY.proved)
        .filter(({ paths }) => paths.some(isTest))
        .slice(0, PER_REPOSITORY.proved)
    : promisesOf(repo, PER_REPOSITORY.read);
  return promises.map((promise) => {
    const { id, text } = promise;
    const [before, after] = [`${id}^`, id].map((at) => {
      lay(work, git(repo, 'rev-parse', at));
      if (suite) withReplayedTester(work, repo, promise, suite);
      return judged(work, env, text, suite && ['--prove']);
    });
    if (process.env.VERBOSE && (before.kept || !after.kept))
      console.log(before.kept ? 'early' : 'missed', id.slice(0, 7), text, '→', (before.kept ? before : after).why);
    return { text, before: before.kept, after: after.kept };
  });
}

const percent = (cases, key) => (100 * cases.filter((one) => one[key]).length) / cases.length;
const figure = (cases, key) => `${percent(cases, key).toFixed(1)}% of ${cases.length}`;
const summary = (cases) => `${figure(cases, 'before')} open called kept, ${figure(cases, 'after')} kept recognised`;

export default async function drift([first, ...rest]) {
  if (!first) throw new Error('Name the repositories to take cases from.');
  const proves = first === '--prove';
  const jobs = proves
    ? rest.flatMap((repo, at) => (at % 2 ? [] : [[repo, rest[at + 1]]]))
    : [first, ...rest].map((repo) => [repo]);
  const env = { ...process.env, XDG_CACHE_HOME: scratch() };
  const all = jobs.flatMap(([repo, suite]) => {
    const cases = casesOf(resolve(repo), env, suite);
    console.log(`        ${repo}: ${summary(cases)}`);
    return cases;
  });
  const named = all.filter(({ text }) => SPELLS_A_NAME.test(text));
  console.log(`        that spell a name: ${summary(named)}`);
  console.log(`        in plain words: ${summary(all.filter((one) => !named.includes(one)))}`);
  const [mostWrong, leastRecognised, among] = proves ? [2, 90, all] : [5, 75, named];
  target('open ones called kept', figure(all, 'before'), percent(all, 'before') <= mostWrong, `at most ${mostWrong}%`);
  const what = `kept ones recognised${proves ? '' : ', of those that spell a name'}`;
  target(what, figure(among, 'after'), percent(among, 'after') >= leastRecognised, `at least ${leastRecognised}%`);
}
