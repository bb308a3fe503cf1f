import { execFileSync, spawn } from 'node:child_process';
import * as fs from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, inject, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { Stop } from '../../src/core/stop.ts';
import { personAtTerminal } from '../../src/project/person.ts';
import { openProject } from '../../src/project/project.ts';
import { alreadyApproved, approve, propose } from '../../src/usecases/approve/approval.ts';
import { expectPublished } from './schemas.js';
import { ROOT } from './tools.js';

export const PAWL = join(ROOT, 'dist/pawl.cjs');
export const STORY = '.pawl/goals/g/stories/s.md';
export const INTAKE = '.pawl/goals/g/intake.md';
export const CONFIG = '.pawl/config.yaml';

export const lacks = (...tools) => tools.some((tool) => inject('missing')?.includes(tool));

const remove = (dir) => execFileSync('sh', ['-c', 'chmod -R u+w "$0"; rm -rf "$0"', dir]);

const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** What toolchains and their registries need from the real environment. */
export const TOOLCHAINS = Object.fromEntries(
  Object.entries({ GOCACHE: join(homedir(), '.cache/go-build'), ...process.env }).filter(([name]) =>
    /^(HOME$|PYENV|PIP_|RUST|CARGO|GO[A-Z]|JAVA|MAVEN|SSL_|https?_proxy|HTTPS?_PROXY)/.test(name),
  ),
);

export const nodeTest = (imports, ...cases) =>
  [
    "import assert from 'node:assert/strict';",
    "import test from 'node:test';",
    imports,
    ...cases.map(([name, body]) => `test('${name}', () => {\n  ${body};\n});`),
    '',
  ].join('\n');

export const BASE = {
  'package.json': '{\n  "name": "sample",\n  "type": "module",\n  "scripts": { "test": "node --test" }\n}\n',
  '.gitignore': 'node_modules\n*.local\n',
  'src/old.js': 'export const double = (n) => n * 2;\n',
  'test/old.test.js': nodeTest("import { double } from '../src/old.js';", ['doubles', 'assert.equal(double(2), 4)']),
};

/** A task that adds one function, with the honest work of its tester and its builder. */
export const task = (id, fields = '') =>
  `## ${id}: Add ${id}\n- files: src/${id}.js\n- tests: test/${id}.test.js\n${fields}\n\n${id}(n) is n + 1.\n\n`;
export const testsFor = (id) => ({
  [`test/${id}.test.js`]: nodeTest(`import { ${id} } from '../src/${id}.js';`, [
    `${id} adds one`,
    `assert.equal(${id}(1), 2)`,
  ]),
});
export const codeFor = (id) => ({ [`src/${id}.js`]: `export const ${id} = (n) => n + 1;\n` });
export const honest = (...ids) =>
  Object.fromEntries(
    ids.flatMap((id) => [
      [`tester ${id}`, { write: testsFor(id) }],
      [`builder ${id}`, { write: codeFor(id) }],
    ]),
  );

/** For a test that watches an agent's processes by their ids, or whose agent or suite must reach beyond its worktree. */
export const UNSANDBOXED = { sandbox: 'off' };

const HIDDEN_SECRETS = { secrets: 'hidden', secret_variables: [] };
const GUARDS_OF_INIT = { ...HIDDEN_SECRETS, network: [] };

/** What `pawl approve g` does at a terminal, without the two processes. The tests of approving run the command itself. */
async function approveInProcess(root, env) {
  const project = openProject(root, env);
  const proposal = await propose(project, 'g');
  if (!(proposal instanceof Stop) && alreadyApproved(proposal, 'review')) return;
  const approved = await approve(
    project,
    'g',
    personAtTerminal(project, true, 'pawl approve g'),
    proposal.code,
    'review',
  );
  if (approved instanceof Stop) throw new Error(JSON.stringify(approved));
}

/** A real repository with a goal named `g`, a scripted agent, and the built pawl to run in it under the guards that `init` writes. */
export function world({
  files = BASE,
  config = {},
  intake = '',
  story = task('a'),
  script = honest('a'),
  env = {},
  folder = 'repo',
  guards = GUARDS_OF_INIT,
} = {}) {
  const dir = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'pawl-test-')));
  onTestFinished(() => remove(dir));
  const root = join(dir, folder);
  const agent = {
    host: 'command',
    run: [process.execPath, join(import.meta.dirname, 'agent.cjs'), dir].map(quote).join(' '),
    // The one place outside its worktree that a scripted agent may write, as $OUT.
    state: join(dir, 'out'),
  };
  const baseEnv = {
    PATH: process.env.PATH,
    HOME: join(dir, 'home'),
    XDG_CACHE_HOME: join(dir, 'cache'),
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CONFIG_GLOBAL: '/dev/null',
    npm_config_update_notifier: 'false',
    ...env,
  };
  for (const name of ['home', 'out']) fs.mkdirSync(join(dir, name));

  function launch(argv, { env: extra, input, stdin, cwd = root, detached } = {}) {
    const child = spawn(argv[0], argv.slice(1), { cwd, detached, env: { ...baseEnv, ...extra } });
    if (stdin !== undefined) child.stdin.on('error', () => {}).end(stdin);
    const seen = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        seen[stream] += text;
        if (input !== undefined && text.includes('[y/N]')) child.stdin.write(input);
      });
    }

    const done = new Promise((resolve) => {
      child.on('close', (code) => {
        const json = argv.includes('--json') && seen.stdout ? JSON.parse(seen.stdout) : undefined;
        resolve({ code, ...seen, out: seen.stdout + seen.stderr, json });
      });
    }).then((result) => {
      if (result.json !== undefined) expectPublished(argv.slice(2), result.json);
      return result;
    });
    onTestFinished(() => child.kill() && child.kill('SIGCONT') && done);
    return Object.assign(done, { child, seen });
  }

  const w = {
    dir,
    root,
    agent,
    env: baseEnv,
    write(entries) {
      for (const [path, text] of Object.entries(entries)) {
        fs.mkdirSync(dirname(join(root, path)), { recursive: true });
        if (text === null) fs.rmSync(join(root, path), { recursive: true });
        else fs.writeFileSync(join(root, path), text, { mode: String(text).startsWith('#!') ? 0o755 : 0o644 });
      }
    },
    read: (path) => fs.readFileSync(join(root, path), 'utf8'),
    exists: (path) => fs.existsSync(join(root, path)),
    sh: (command) =>
      execFileSync('sh', ['-c', command], { cwd: root, env: baseEnv, encoding: 'utf8', stdio: 'pipe' }).trim(),
    git: (...args) => w.sh(`git ${args.map(quote).join(' ')}`),
    commit: (message = 'change') => w.sh(`git add -A && git commit -q --allow-empty -m ${quote(message)}`),
    script: (acts) => fs.writeFileSync(join(dir, 'script.json'), JSON.stringify(acts)),
    configure({ reviewer, ...settings }) {
      const agents = { default: agent, ...(reviewer ? { reviewer: agent } : {}) };
      w.write({
        [CONFIG]: stringify({
          test: 'node --test',
          agents,
          ...settings,
        }),
      });
    },
    /** Another clone of the remote `origin`, which is made at the first call. */
    clone(name) {
      if (!w.git('remote'))
        w.sh(`git clone -q --bare . ../origin.git && git remote add origin ${quote(join(dir, 'origin.git'))}`);
      const cwd = join(dir, name);
      w.git('clone', '-q', join(dir, 'origin.git'), cwd);
      return {
        root: cwd,
        pawl: (...args) => w.pawlWith({ cwd }, ...args),
        git: (...args) => w.git('-C', cwd, ...args),
      };
    },
    pawl: (...args) => w.pawlWith({}, ...args),
    pawlWith: (options, ...args) => launch([process.execPath, PAWL, ...args], options),
    /** Runs a line of shell under a real pseudo-terminal. */
    typed: (line, options) =>
      launch(
        process.platform === 'darwin'
          ? ['script', '-q', '/dev/null', 'sh', '-c', line]
          : ['script', '-qec', line, '/dev/null'],
        options,
      ),
    terminal: (args, options) => w.typed([process.execPath, PAWL, ...args].map(quote).join(' '), options),
    code: async (goal = 'g') => (await w.pawl('plan', 'show', goal, '--json')).json.code,
    async approve(...flags) {
      // A connection to PostgreSQL would outlive the test.
      if (flags.length === 0 && !baseEnv.PAWL_DATABASE_URL) return approveInProcess(root, baseEnv);
      const result = await w.terminal(['approve', 'g', ...flags], { input: 'y\n' });
      if (result.code !== 0) throw new Error(result.out);
    },
    run: (...flags) => w.pawl('run', 'g', '--json', ...flags),
    async approveAndRun(...flags) {
      await w.approve();
      return w.run(...flags);
    },
    next: async (...flags) => (await w.pawl('next', 'g', '--json', ...flags)).json,
    status: async () => (await w.pawl('status', 'g', '--json')).json,
    events: async () => (await w.pawl('log', '--json')).json.events,
    /** An agent may be in the middle of writing the last line. */
    timeline: () =>
      fs.existsSync(join(dir, 'out/calls.jsonl'))
        ? fs.readFileSync(join(dir, 'out/calls.jsonl'), 'utf8').split('\n').slice(0, -1).map(JSON.parse)
        : [],
    calls: (role) => w.timeline().filter((call) => !call.ended && (!role || call.role === role)),
    landed: () =>
      w
        .git('log', '--reverse', '--format=%(trailers:key=Pawl-Task,valueonly)', 'main..pawl/g')
        .split('\n')
        .filter(Boolean),
  };

  w.write(files);
  w.sh('git init -q -b main && git config user.name Test && git config user.email test@example.com');
  w.commit('start');
  w.script(script);
  if (config) w.configure({ ...(config.sandbox === 'off' || lacks('sandbox') ? {} : guards), ...config });
  if (story !== null) w.write({ [INTAKE]: `---\n${intake}\n---\n# The goal\n`, [STORY]: `# Story\n\n${story}` });
  return w;
}

/** Repeats and mutants are half the runs of a task. */
export const FEW_PROBES = { flaky: { repeats: 0 }, mutation: { most: 0 } };

/** Most of the suite's time goes on short Node processes, which start faster with fewer threads and page faults. */
const LIGHT_NODE = {
  NODE_OPTIONS: '--v8-pool-size=1',
  MALLOC_ARENA_MAX: '1',
  GLIBC_TUNABLES: 'glibc.malloc.hugetlb=1',
};

/** A world without repeats and mutants, and with an open network, since a closed one costs a process for each command. It is for tests of something else than a task's way. */
export const quickWorld = ({ config = {}, env, ...options } = {}) =>
  world({
    guards: HIDDEN_SECRETS,
    ...options,
    env: { ...LIGHT_NODE, ...env },
    config: config && { ...FEW_PROBES, ...config },
  });

/** For tests that start from the same world. It is made once, and each later test gets a copy of it in the same place. */
export function sharedWorld(make) {
  let first;
  afterAll(() => first && remove(first.copy));
  return async () => {
    if (first && !fs.existsSync(first.w.dir)) {
      execFileSync('cp', ['-a', first.copy, first.w.dir]);
      onTestFinished(() => remove(first.w.dir));
      return first.w;
    }
    const w = await make();
    if (!first) execFileSync('cp', ['-a', w.dir, `${w.dir}-copy`]);
    first ??= { w, copy: `${w.dir}-copy` };
    return w;
  };
}

/** The gates that blocked a task's latest refusal, in a run's or a status's JSON. */
export const blockers = ({ tasks }, id = 'a') => [
  ...new Set(
    tasks
      .find((one) => one.id === id)
      .findings.filter(({ severity }) => severity === 'block')
      .map(({ gate }) => gate),
  ),
];

export async function until(condition) {
  for (const deadline = Date.now() + 60_000; !condition(); ) {
    if (Date.now() > deadline) throw new Error(`Never came true: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}

export function alive(pid) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', `${pid}`], { encoding: 'utf8' }).startsWith('Z');
  } catch {
    return false;
  }
}

export const ONCE = 'budget: { attempts: 1 }';

export const chore = (id, fields = '') => `## ${id}: Write ${id}\n- kind: chore\n- files: ${id}.txt\n${fields}\n\n`;
export const monitor = (id, check, fields = '- every: 1h') =>
  `## ${id}: Watch\n- kind: monitor\n- check: ${check}\n${fields}\n\n`;
/** A builder for any `chore`. */
export const CHORES = { builder: { sh: 'echo done > $PAWL_TASK.txt' } };
