import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'shell-quote';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { programOf } from '../../src/cli/program/program.ts';
import { faultsUnder } from '../support/schemas.js';
import { BASE, CHORES, CONFIG, chore, honest, lacks, ONCE, PAWL, STORY, task, until, world } from '../support/world.js';

describe('init', () => {
  test('names a reviewer once an agent is installed, and prefers another than the builder', async () => {
    const agentsWith = async (...programs) => {
      const w = world({ config: null, story: null });
      w.write(Object.fromEntries(['other', ...programs].map((name) => [`../bin/${name}`, '#!/bin/sh\n'])));
      w.sh('ln -s "$(command -v git)" ../bin');
      await w.pawlWith({ env: { PATH: join(w.dir, 'bin') } }, 'init');
      return parseYaml(w.read('.pawl/config.yaml')).agents;
    };
    expect(await agentsWith()).toEqual({ default: { host: 'claude' } });
    expect(await agentsWith('codex')).toEqual({ default: { host: 'codex' }, reviewer: { host: 'codex' } });
    expect(await agentsWith('claude', 'codex')).toEqual({ default: { host: 'claude' }, reviewer: { host: 'codex' } });
  });

  test("asks for a command that it can't find, and never overwrites a config", async () => {
    const w = world({ files: { 'README.md': '' }, config: null, story: null });
    expect((await w.pawl('init')).code).toBe(2);
    await w.pawl('init', '--test', 'run: "all" # of them');
    expect((await w.pawl('init', '--test', 'other', '--json')).json).toMatchObject({
      created: false,
      test: 'run: "all" # of them',
    });
  });
});

test('doctor runs the suite in a worktree, and names what is wrong', async () => {
  const w = world();
  expect((await w.pawl('doctor', '--json')).json.checks).toContainEqual({
    name: 'suite',
    status: 'ok',
    message: expect.stringContaining('1 test under node:test'),
  });
  w.configure({ test: 'no-such-runner', agents: { default: { host: 'command', run: 'no-such-agent' } } });
  const { code, json } = await w.pawl('doctor', '--json');
  expect([code, json.checks.filter(({ status }) => status === 'fail').map(({ name }) => name)]).toEqual([
    1,
    ['planner', 'tester', 'builder', 'suite'],
  ]);
});

test.each([
  [['run', '--jbos', '2'], 'Did you mean --jobs'],
  [['run', '--jobs', '0'], 'whole number'],
  [['status', 'gg'], 'Did you mean "g"'],
  [['frobnicate'], 'unknown command'],
  [['-C', '/no/such/dir', 'status'], 'no folder'],
  [['-C', '../home', 'status'], 'not in a git repository'],
  [['plan', 'new', 'g', 'again'], 'has a plan already'],
])('pawl %j is bad input, and answers in JSON when asked', async (args, told) => {
  const { code, json, stderr } = await world().pawl(...args, '--json');
  expect([code, json.error.kind, stderr]).toEqual([2, 'input', expect.stringContaining(told)]);
});

test('reading commands write nothing', async () => {
  const w = world();
  for (const command of [['status'], ['next'], ['log'], ['verify'], ['plan', 'show']])
    expect((await w.pawl(...command)).code).toBe(0);
  expect(w.exists('.git/pawl')).toBe(false);
});

test('a file past the size limit is refused', async () => {
  const w = world();
  w.write({ [STORY]: 'x'.repeat(5 << 20) });
  expect(await w.pawl('plan', 'show')).toMatchObject({ code: 2, out: expect.stringContaining('4 MiB') });
});

test('plan show tells how the text on disk differs from the pinned text', async () => {
  const w = world();
  await w.approve();
  w.write({ [STORY]: w.read(STORY).replaceAll('\n', '\r\n') });
  expect((await w.pawl('plan', 'show', '--json')).json.changed).toEqual([]);
  w.write({ [CONFIG]: `${w.read(CONFIG)}checks: [lint]\n` });
  expect((await w.pawl('plan', 'show')).out).toContain('+checks: [lint]');
});

test('a refusal reads as it should', async () => {
  const manifest = BASE['package.json'].replace('"scripts"', '"dependencies": { "left-pad": "1" },\n  "scripts"');
  const w = world({
    guards: {},
    intake: ONCE,
    story: task('a', '- files: package.json'),
    script: { ...honest('a'), 'builder a': { write: { 'package.json': manifest } } },
  });
  await w.approve();
  w.write({ [STORY]: task('a', '- packages: left-pad') });
  expect((await w.pawl('run')).stdout.replaceAll(w.root, '.').replace(/Spent: \d+ s/, 'Spent: 1 s')).toMatchSnapshot();
});

test("an agent's terminal escapes and shell syntax stay text", async () => {
  const w = world({
    story: task('a').replace('Add a', '$(touch pwned) \x1b]0;title\x07'),
    script: { tester: { write: { 'PAWL_ASK.md': 'Why \x1b[2Jnot?\r\x9b31m' } } },
  });
  await w.approve();
  const { out } = await w.pawl('run');
  expect([...'\x1b\x07\x9b\r'].filter((character) => out.includes(character))).toEqual([]);
  expect([out.includes('$(touch pwned)'), w.exists('pwned')]).toEqual([true, false]);
});

test('a repository with no commit is told what to do', async () => {
  const w = world();
  rmSync(`${w.root}/.git`, { recursive: true });
  w.git('init', '-q');
  expect(await w.approveAndRun()).toMatchObject({ code: 2, out: expect.stringContaining('first commit') });
});

test('a heading pasted with its terminal colours is still a task', async () => {
  const w = world({ story: task('a') + task('b').replace('## b: Add b', '\x1b[32m## b: Add b\x1b[0m') });
  expect((await w.pawl('plan', 'show', '--json')).json.waves).toEqual([['a', 'b']]);
});

const commandsOf = (command, words = []) => [
  words,
  ...command.commands.flatMap((one) => commandsOf(one, [...words, one.name()])),
];
const quiet = (perform) => {
  let printed = '';
  const program = programOf(perform);
  const hush = (command) => command.configureOutput({ writeOut: (text) => (printed += text) }).commands.forEach(hush);
  hush(program);
  return { program, printed: () => printed };
};

test("each command's help has an example, which is a command line that it takes", () => {
  for (const words of commandsOf(programOf(() => {}))) {
    let taken = 0;
    const { program, printed } = quiet(() => taken++);
    expect(() => program.parse([...words, '--help'], { from: 'user' })).toThrow('(outputHelp)');
    const example = parse(/^Example:\n {2}pawl (.*)/m.exec(printed())[1].replace(/ [<>].*/, ''));
    program.parse(example, { from: 'user' });
    expect([taken, example.slice(0, words.length)]).toEqual([1, words]);
  }
});

test.for([
  ['bash', 'source <(pawl completion bash)'],
  ['zsh', 'autoload compinit; compinit -u; source <(pawl completion zsh)'],
  ['fish', 'pawl completion fish | source'],
])('%s completes commands, goals, flags and their values', async ([shell, setUp], { skip }) => {
  skip(lacks('tmux', shell));
  const w = world();
  w.write({
    '../bin/pawl': `#!/bin/sh\nexec node ${PAWL} "$@"`,
    '.pawl/goals/csv-export/intake.md': '',
    '../home/.zshrc': '',
    '../home/.local/share/fish/generated_completions/none': '',
  });
  const tmux = (words) => w.sh(`PATH=${w.dir}/bin:$PATH tmux -S ../socket ${words}`);
  tmux(`new-session -d -x 150 ${shell}`);
  onTestFinished(() => tmux('kill-server'));
  const type = async (keys, shown) => {
    tmux(`send-keys -- ${keys}`);
    await until(() => tmux('capture-pane -p').includes(shown));
  };
  await type(`'${setUp}; echo RE""ADY' Enter`, 'READY');
  await type("'pawl rep' Tab", 'pawl report');
  await type("'cs' Tab", 'report csv-export');
  await type("'--fo' Tab", '--format');
  await type("'m' Tab", 'markdown');
  expect(tmux('capture-pane -p')).toContain('pawl report csv-export --format markdown');
});

test('a terminal gets colour unless NO_COLOR is set, and a narrow one gets whole words and whole commands', async () => {
  const w = world({ story: task('a').replace('n + 1.', `${'one more than n, '.repeat(10)}always.`) });
  const shown = (settings) => w.sh(`script -qec 'stty cols 40; ${settings} node ${PAWL} plan show' /dev/null`);
  const lines = shown('NO_COLOR=1').split('\r\n');
  expect([shown('').includes('\x1b['), lines.join().includes('\x1b')]).toEqual([true, false]);
  // One word may be too long by itself, as the agent's path is in a deep checkout.
  const overlong = lines.filter((line) => line.length > 40 && line.trim().includes(' '));
  expect(overlong).toEqual([expect.stringMatching(/pawl approve g \w{12}$/)]);
  expect(lines.join(' ').match(/\bmore\b/g)).toHaveLength(10);
});

test('a reader that goes away is no error, and a run still ends its work', async () => {
  const w = world({ story: chore('a'), script: CHORES, config: { test: 'true' } });
  await w.approve();
  const piped = (command) => w.sh(`{ { node ${PAWL} ${command}; echo $? >&3; } | true; } 3>&1 2>&1`);
  expect([['run', 'log', 'ledger export', '--help'].map(piped), w.landed()]).toEqual([['0', '0', '0', '0'], ['a']]);
});

test('schema prints what is published, and the config that init writes fits it', async () => {
  const w = world({ config: null });
  await w.pawl('init');
  expect(JSON.parse((await w.pawl('schema', 'plan', 'show')).stdout).required).toContain('code');
  expect([parseYaml(w.read(CONFIG)), { test: 'x', tset: 'x' }].map((config) => faultsUnder('config', config))).toEqual([
    undefined,
    expect.stringContaining('additional'),
  ]);
});
