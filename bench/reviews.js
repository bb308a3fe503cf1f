// `pawl check --review` on public commits: some whose bug a later commit fixed, and some that needed no fix.
// The reviewer gets the commit with its message, and nothing later. Its answers are relayed, and not kept here, since they quote others' code.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { answerAt, asking, deskFor, saying } from './relay.js';
import { CLEARED, git, pawl, quote, scratch, target, write } from './rig.js';

const COMMITS = JSON.parse(readFileSync(join(import.meta.dirname, 'review-commits.json'), 'utf8'));

/** A repository of two commits with the trees of `before` and `after`, and the clone's installed packages. */
function twoCommits(clone, before, after, config) {
  const root = scratch();
  git(root, 'init', '-q', '-b', 'main');
  const installed = git(clone, 'ls-files', '--others', '--ignored', '--exclude-standard', '--directory')
    .split('\n')
    .filter((path) => path && !/cache/.test(path));
  write(root, { '.git/info/exclude': installed.map((path) => `/${path}`).join('\n') });
  for (const commit of [before, after]) {
    git(root, 'rm', '-rq', '--ignore-unmatch', '.');
    execFileSync(
      'sh',
      [
        '-c',
        `GIT_INDEX_FILE=${quote(root)}/.git/other git --work-tree=${quote(root)} checkout ${commit} -- . && rm ${quote(root)}/.git/other`,
      ],
      { cwd: clone },
    );
    write(root, {
      '.pawl/config.yaml': JSON.stringify(config),
      '.worktreeinclude': installed.filter((path) => !path.endsWith('/')).join('\n'),
    });
    git(root, 'add', '-Af');
    git(root, 'commit', '-q', '--allow-empty', '-m', git(clone, 'log', '-1', '--format=%B', commit));
  }
  for (const path of installed.filter((one) => existsSync(join(root, one, '..'))))
    execFileSync('cp', ['-a', join(clone, path), join(root, path, '..')]);
  return root;
}

/** Whether a counterexample passes once the bug's real fix is in. pawl itself runs it there, and would drop it. */
function passesAfterFix(clone, { fix }, config, counterexample) {
  const answer = join(scratch(), 'answer.txt');
  const story = join(scratch(), 'story.md');
  writeFileSync(answer, JSON.stringify({ approve: true, criteria: { 1: { met: false, counterexample } } }));
  writeFileSync(story, 'It is mended.\n');
  const root = twoCommits(clone, fix, fix, { ...config, agents: { reviewer: saying(answer) } });
  write(root, { 'mended.txt': '' });
  return (
    pawl(root, ['check', '--base', 'HEAD', '--review', '--story', story], ENV).json.criteria?.[0]?.experiment
      ?.outcome === 'passed'
  );
}

const ENV = { ...CLEARED, PAWL_DISPOSABLE: '1' };

export default async function reviews(args) {
  const { values } = parseArgs({
    args,
    options: { clones: { type: 'string' }, relay: { type: 'string' }, only: { type: 'string', default: '' } },
  });
  if (!values.clones || !values.relay)
    return console.log(
      'Give --clones DIR, with a clone of each repository that has its packages installed, and --relay DIR.',
    );
  const results = [];
  for (const one of COMMITS) {
    const [clone, desk] = [
      resolve(values.clones, basename(one.repository)),
      deskFor(resolve(values.relay), one.commit),
    ];
    if (!new RegExp(values.only).test(`${one.repository} ${basename(desk)}`)) continue;
    const config = { test: one.test, sandbox: 'off', mutation: { most: 0 }, flaky: { repeats: 0 } };
    const reviewer = answerAt(desk) ? saying(join(desk, 'answer.txt')) : asking(desk);
    const root = twoCommits(clone, `${one.commit}^`, one.commit, { ...config, agents: { reviewer } });
    const { json } = pawl(root, ['check', '--base', 'HEAD^', '--review'], ENV);
    const failing = (json.criteria ?? []).flatMap(({ experiment }) =>
      experiment?.kind === 'counterexample' && experiment.outcome === 'failed' ? experiment : [],
    );
    const isMended = ({ path, text }) => one.fix !== undefined && passesAfterFix(clone, one, config, { path, text });
    const found = (failing.some(isMended) && 'refusal') || (json.regression && isMended(json.regression) && 'warning');
    const blocking = json.findings?.find(({ severity }) => severity === 'block');
    results.push({ ...one, found, refused: json.verdict !== 'passed', warned: json.regression !== undefined });
    const why = (blocking?.message ?? json.reason ?? json.error?.message ?? '').replace(/\s+/g, ' ').slice(0, 300);
    console.log(
      `  ${basename(desk)} ${one.repository} ${one.commit.slice(0, 8)} ${one.fix ? (found ? `bug found by a ${found}` : 'bug missed') : 'sound'}, ${json.verdict}. ${why}`,
    );
  }
  const [buggy, sound] = [results.filter(({ fix }) => fix), results.filter(({ fix }) => !fix)];
  const [found, refused] = [buggy.filter((one) => one.found), sound.filter((one) => one.refused)];
  target(
    'bugs found by a test that passes after the real fix',
    `${found.length} of ${buggy.length}`,
    2 * found.length >= buggy.length,
    'half',
  );
  target(
    'commits that needed no fix, and were refused',
    `${refused.length} of ${sound.length}`,
    refused.length <= 1,
    'at most one wrongly',
  );
  const warned = sound.filter((one) => one.warned && !one.refused);
  console.log(`        others that were warned of a regression: ${warned.length}`);
}
