import { cpSync, existsSync, symlinkSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { commitsOf, isCode, isTest } from './history.js';
import { measuringCost } from './measuring.js';
import { approve, git, pawl, quote, scratch, write } from './rig.js';

/** A person who planned this commit would have listed the packages that it adds. */
function packagesAdded(root, { id, paths }) {
  const manifests = paths.filter((path) =>
    /(package\.json|pyproject\.toml|requirements.*\.txt|go\.mod|Cargo\.toml)$/.test(path),
  );
  const diff = manifests.length > 0 ? git(root, 'diff', `${id}^`, id, '--', ...manifests) : '';
  return [...diff.matchAll(/^\+(?!\+)\s*"?([@\w][\w./-]*)/gm)].map(([, name]) => name);
}

/** The commit's message stands for the story. It is quoted, as imported text is, so that none of it reads as a field. */
const bodyOf = (root, { id }) =>
  git(root, 'log', '-1', '--format=%b', id)
    .replace(/^[\w-]+-(by|id): .*$/gim, '')
    .trim()
    .replace(/^(?=.)|^(?=\n)/gm, '> ');

function replayOne(root, dir, commit, { test, probes }, kind) {
  const goal = `${kind}-${commit.id.slice(0, 8)}`;
  const tests = kind === 'feature' ? commit.paths.filter(isTest) : [];
  const halves = { tester: tests, builder: commit.paths.filter((path) => !tests.includes(path)) };
  git(root, 'checkout', '-qf', '--detach', `${commit.id}^`);
  for (const [role, paths] of Object.entries(halves)) {
    const literal = paths.map((path) => `:(literal)${path}`);
    git(
      root,
      'diff',
      '--binary',
      '--no-renames',
      `--output=${dir}/${role}.patch`,
      `${commit.id}^`,
      commit.id,
      '--',
      ...literal,
    );
  }
  write(root, {
    '.pawl/config.yaml': JSON.stringify({
      test,
      ...(probes ? {} : { mutation: { most: 0 }, flaky: { repeats: 0 } }),
      agents: { default: { host: 'command', run: `git apply ${quote(dir)}/$PAWL_ROLE.patch` } },
    }),
    [`.pawl/goals/${goal}/intake.md`]: '---\nbudget: { attempts: 1 }\n---\n# Replay\n',
    [`.pawl/goals/${goal}/stories/s.md`]: `## t: ${commit.subject}\n- kind: ${kind}\n- files: ${halves.builder}\n- tests: ${halves.tester}\n- packages: ${packagesAdded(root, commit)}\n\n${bodyOf(root, commit)}\n`,
  });
  approve(root, goal);
  const { status, json } = pawl(root, ['run', goal], { ...process.env, XDG_CACHE_HOME: join(dir, 'cache') });
  if (status === 0) {
    const same = git(root, 'rev-parse', `pawl/${goal}^{tree}`) === git(root, 'rev-parse', `${commit.id}^{tree}`);
    return {
      outcome: same ? `landed as a ${kind}` : 'landed with another tree',
      why: probes ? [measuringCost(root, goal).told] : [],
    };
  }
  const [task] = json.tasks ?? [];
  const blocking = task?.findings.filter(({ severity }) => severity === 'block') ?? [];
  if (blocking.length === 0) return { outcome: 'no verdict', why: [task?.reason ?? json.reason ?? json.error.message] };
  // No test of this commit fails before it, so it is no feature, and a planner would have made it a chore.
  if (kind === 'feature' && /pass already|No new test ran/.test(blocking[0].message))
    return replayOne(root, dir, commit, { test, probes }, 'chore');
  return {
    outcome: `refused by ${blocking[0].gate}`,
    why: blocking.map(({ gate, file, message }) => `${gate} ${file ?? ''}: ${message}`),
  };
}

/** Makes a task of each commit that changed both tests and source, and has its two halves replayed by a command agent. */
export default function replay(args) {
  const { positionals, values } = parseArgs({
    args,
    allowPositionals: true,
    options: { test: { type: 'string' }, limit: { type: 'string' }, probes: { type: 'boolean' } },
  });
  if (positionals.length !== 2) {
    console.error('Usage: npm run bench -- replay <repo> <range> [--test COMMAND] [--limit N] [--probes]');
    process.exit(2);
  }
  const source = resolve(process.env.INIT_CWD ?? '.', positionals[0]);
  const dir = scratch();
  const root = join(dir, basename(source));
  git(dir, 'clone', '-q', '--shared', source, root);
  // A workspace's packages have relative links to each other, which must lead into the clone.
  for (const path of git(source, 'ls-files', '--others', '--directory').match(/^(.*\/)?node_modules(?=\/$)/gm) ?? [])
    cpSync(join(source, path), join(root, path), { recursive: true, verbatimSymlinks: true });
  for (const name of ['.venv', 'venv'])
    if (existsSync(join(source, name))) symlinkSync(join(source, name), join(root, name));
  const test = values.test ?? pawl(root, ['init']).json.test;

  const both = ({ paths }) => paths.some(isTest) && paths.some((path) => isCode(path) && !isTest(path));
  const commits = commitsOf(source, positionals[1])
    .filter(both)
    .slice(0, Number(values.limit ?? Infinity))
    .reverse();
  const tally = {};
  for (const commit of commits) {
    const { outcome, why } = replayOne(root, dir, commit, { test, probes: values.probes }, 'feature');
    tally[outcome] = (tally[outcome] ?? 0) + 1;
    console.log(`${commit.id.slice(0, 8)}  ${outcome}  ${commit.subject}`);
    for (const reason of why.slice(0, 4)) console.log(reason.slice(0, 600).replace(/^/gm, '    '));
  }
  console.log(
    `\n${commits.length} commits under \`${test}\`: ${Object.entries(tally)
      .map(([outcome, n]) => `${n} ${outcome}`)
      .join(', ')}`,
  );
}
