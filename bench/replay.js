import { cpSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'yaml';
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

/** The config as `init` wrote it, with the commit's author in place of the agent, and a reviewer that approves and sets no exam. */
function withReplayedAgents(config, dir) {
  const agents = {
    default: { host: 'command', run: `git apply ${quote(dir)}/whole.patch`, state: [dir] },
    reviewer: { host: 'command', run: `echo '{"approve": true}'` },
  };
  return JSON.stringify({ ...config, agents });
}

/** Makes a task of a commit, on its parent, and has a command agent replay it. */
export function replayOne(root, dir, commit, { config, probes }, kind = 'feature') {
  const goal = `${kind}-${commit.id.slice(0, 8)}`;
  const tests = kind === 'feature' ? commit.paths.filter(isTest) : [];
  const files = commit.paths.filter((path) => !tests.includes(path));
  git(root, 'checkout', '-qf', '--detach', `${commit.id}^`);
  git(root, 'diff', '--binary', '--no-renames', `--output=${dir}/whole.patch`, `${commit.id}^`, commit.id);
  write(root, {
    '.pawl/config.yaml': withReplayedAgents(
      { ...config, ...(probes ? {} : { mutation: { most: 0 }, flaky: { repeats: 0 } }) },
      dir,
    ),
    [`.pawl/goals/${goal}/intake.md`]: '---\nbudget: { attempts: 1 }\n---\n# Replay\n',
    [`.pawl/goals/${goal}/stories/s.md`]: `## t: ${commit.subject}\n- kind: ${kind}\n- files: ${files}\n- tests: ${tests}\n- packages: ${packagesAdded(root, commit)}\n\n${bodyOf(root, commit)}\n`,
  });
  approve(root, goal);
  const { status, json } = pawl(root, ['run', goal], process.env);
  if (status === 0) {
    const same = git(root, 'rev-parse', `pawl/${goal}^{tree}`) === git(root, 'rev-parse', `${commit.id}^{tree}`);
    return {
      outcome: same ? `landed as a ${kind}` : 'landed with another tree',
      why: probes ? [measuringCost(root, goal).told] : [],
    };
  }
  const [task] = json.tasks ?? [];
  const blocking = task?.findings.filter(({ severity }) => severity === 'block') ?? [];
  if (blocking.length === 0) {
    const hasStarted = pawl(root, ['log', goal]).json.events.some(({ type }) => type === 'attempt.started');
    return {
      outcome: hasStarted ? 'no verdict' : 'stopped before an agent',
      why: [task?.reason ?? json.reason ?? json.error.message],
    };
  }
  // No test of this commit fails before it, so it is no feature, and a planner would have made it a chore.
  if (kind === 'feature' && /pass already|No new test ran/.test(blocking[0].message))
    return replayOne(root, dir, commit, { config, probes }, 'chore');
  return {
    outcome: `refused by ${blocking[0].gate}`,
    why: blocking.map(({ gate, file, message }) => `${gate} ${file ?? ''}: ${message}`),
  };
}

/** What `init` says, and the config that it writes. */
export function initialised(root, flags = []) {
  const { json } = pawl(root, ['init', ...flags], process.env);
  const problem = json.error?.message ?? json.problem;
  return { problem, config: json.error ? undefined : parse(readFileSync(join(root, '.pawl/config.yaml'), 'utf8')) };
}

export const changesTestsAndCode = ({ paths }) =>
  paths.some(isTest) && paths.some((path) => isCode(path) && !isTest(path));

export function show(name, { outcome, why }) {
  console.log(`${name}: ${outcome}`);
  for (const reason of why.slice(0, 4)) console.log(reason.slice(0, 900).replace(/^/gm, '    '));
}

export const tallyOf = (outcomes) =>
  [...new Set(outcomes)].map((outcome) => `${outcomes.filter((one) => one === outcome).length} ${outcome}`).join(', ');

/** Makes a task of each commit that changed both tests and source. */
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
  const { config } = initialised(root, values.test ? ['--test', values.test] : []);

  const commits = commitsOf(source, positionals[1])
    .filter(changesTestsAndCode)
    .slice(0, Number(values.limit ?? Infinity))
    .reverse();
  const outcomes = commits.map((commit) => {
    const result = replayOne(root, dir, commit, { config, probes: values.probes });
    show(`${commit.id.slice(0, 8)} ${commit.subject}`, result);
    return result.outcome;
  });
  console.log(`\n${commits.length} commits under \`${config.test}\`: ${tallyOf(outcomes)}`);
}
