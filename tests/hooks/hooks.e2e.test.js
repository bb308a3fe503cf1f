import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sourceOf } from '../../src/hooks/transcript.ts';
import { CONFIG, chore, codeFor, PAWL, quickWorld, testsFor, until } from '../support/world.js';

const REQUEST = 'can you add a CSV export to the report command?';

async function hook(w, payload, env, host = 'claude') {
  const stdin = typeof payload === 'string' ? payload : JSON.stringify({ session_id: 'one', cwd: w.root, ...payload });
  const { code, stdout, stderr } = await w.pawlWith({ stdin, env }, 'hook', host);
  expect([code, stderr]).toEqual([0, '']);
  return stdout ? JSON.parse(stdout) : undefined;
}
const prompt = async (w, text, ...more) =>
  (await hook(w, { hook_event_name: 'UserPromptSubmit', prompt: text }, ...more))?.hookSpecificOutput.additionalContext;
const listing = (w) => w.sh("find .. -type f -printf '%p %m %s\\n' -exec cksum {} + | sort");

describe('the prompt hook', () => {
  test('speaks for a request, and for all else is silent and writes nothing', async () => {
    const w = quickWorld();
    const before = listing(w);
    expect(await prompt(w, REQUEST)).toContain('pawl plan new');
    expect(await prompt(w, 'the save button does nothing, can you look')).toMatch(
      /Decide for yourself.*pawl plan new/s,
    );
    const quiet = [
      'how do I add a flag?',
      '/add-dir src',
      'go on',
      'fix it',
      'TypeError: x\n    at add (a.js:1:1)',
      'review the diff',
      'run the tests',
      'create a commit for this',
    ];
    for (const text of [
      ...quiet,
      `<task-notification>${REQUEST}</task-notification>`,
      `[SYSTEM NOTIFICATION] ${REQUEST}`,
    ])
      expect(await prompt(w, text), text).toBeUndefined();
    for (const env of [{ PAWL_AUTO_TRIGGER: 'off' }, { PAWL_ROLE: 'builder' }])
      expect(await prompt(w, REQUEST, env)).toBeUndefined();
    for (const junk of [
      '',
      'null',
      '{',
      '{"prompt": 7, "cwd": []}',
      '{"prompt": "add a b c", "cwd": "/nowhere"}',
      `{"prompt": "${'a '.repeat(2e6)}"}`,
    ])
      expect(await hook(w, junk)).toBeUndefined();
    expect(listing(w)).toBe(before);
    w.configure({ intent: { auto_trigger: false } });
    expect(await prompt(w, REQUEST)).toBeUndefined();
    w.write({ [CONFIG]: null });
    expect(await prompt(w, REQUEST)).toBeUndefined();
  });

  test('is silent while a run is live, and not for the lock of one that died', async () => {
    const w = quickWorld({ script: { tester: { sh: 'sleep 300' } } });
    await w.approve();
    const run = w.run();
    await until(() => w.calls().length > 0);
    expect(await prompt(w, REQUEST)).toBeUndefined();
    run.child.kill('SIGKILL');
    await run;
    expect(await prompt(w, REQUEST)).toContain('pawl');
  });

  test.each(['claude', 'codex', 'opencode'])(
    "that merely fires with the approval line grants nothing, and sends %s's user to the terminal",
    async (host) => {
      const w = quickWorld();
      expect(await prompt(w, `approve g ${await w.code()}`, {}, host)).toMatch(/Nothing was approved.*in a terminal/);
      expect(await prompt(w, 'approve g 000000000000', {}, host)).toContain('does not fit');
      expect(await w.events()).toEqual([]);
    },
  );

  test.each([
    [{ origin: { kind: 'human' }, promptSource: 'typed' }, 'typed'],
    [{ promptSource: 'sdk' }, 'program'],
    [{ origin: { kind: 'task-notification' }, promptSource: 'system' }, 'host'],
    [{ isMeta: true, promptSource: 'system' }, 'host'],
    [{ origin: { kind: 'human' }, promptSource: 'typed', isSidechain: true }, 'host'],
    [{ origin: { kind: 'human' }, promptSource: 'typed', promptId: 'earlier' }, undefined],
  ])('takes a transcript row with %j as %s', (marks, source) => {
    const transcript = join(quickWorld().dir, 'transcript');
    writeFileSync(
      transcript,
      `${JSON.stringify({ type: 'user', promptId: 'p1', message: { content: 'line' }, ...marks })}\n`,
    );
    expect(sourceOf({ transcript, prompt: 'line', promptId: 'p1' })).toBe(source);
  });
});

describe('a chat that holds work', () => {
  const stop = (w, more) => hook(w, { hook_event_name: 'Stop', ...more });
  async function holding(options) {
    const w = quickWorld(options);
    await w.approve();
    const { worktree } = (await w.pawlWith({ env: { CLAUDE_CODE_SESSION_ID: 'one' } }, 'claim', 'a', '--json')).json;
    return { w, worktree, write: (path, text) => writeFileSync(join(worktree, path), text) };
  }

  test('is denied an edit outside its task, and no shell command, and no other chat is', async () => {
    const { w, worktree } = await holding();
    const denial = async (tool_name, tool_input, more) =>
      (await hook(w, { hook_event_name: 'PreToolUse', tool_name, tool_input, ...more }))?.hookSpecificOutput
        .permissionDecisionReason;
    for (const path of ['src/a.js', 'test/a.test.js', 'PAWL_ASK.md'])
      expect(await denial('Write', { file_path: join(worktree, path) })).toBeUndefined();
    expect(await denial('Edit', { file_path: join(worktree, 'test/../src/old.js') })).toContain(
      'may write only src/a.js',
    );
    expect(
      await denial('apply_patch', { command: '*** Begin Patch\n*** Delete File: src/old.js\n' }, { cwd: worktree }),
    ).toContain('outside a');
    expect(await denial('Write', { file_path: 'src/a.js' })).toContain(worktree);
    expect(await denial('Write', { file_path: 'src/a.js' }, { session_id: 'two' })).toBeUndefined();
    expect(await denial('Write', { file_path: '.git/pawl/ledger.db' }, { session_id: 'two' })).toContain('own state');
    expect(await denial('Bash', { command: 'cat .git/pawl/ledger.db > src/old.js' })).toBeUndefined();
    expect(
      (await hook(w, { hook_event_name: 'SessionStart', source: 'compact' })).hookSpecificOutput.additionalContext,
    ).toContain(`Work in ${worktree}`);
  });

  test('is sent back with the findings within its budget, and let go on an unchanged tree', async () => {
    const { w, worktree, write } = await holding({
      story: chore('a', '- check: grep -q right a.txt'),
      intake: 'budget: { attempts: 2 }',
    });
    expect(await stop(w, { session_id: 'two', cwd: worktree })).toBeUndefined();
    expect((await stop(w)).reason).toContain('changed nothing');
    write('a.txt', 'wrong');
    expect(await stop(w, { stop_hook_active: true })).toMatchObject({
      decision: 'block',
      reason: expect.stringContaining('[checks]'),
    });
    expect((await stop(w, { stop_hook_active: true })).decision).toBeUndefined();
    write('a.txt', 'still wrong');
    expect(await stop(w)).toEqual({ systemMessage: expect.stringContaining('is spent') });
  });

  test('as a loop goes on until the command passes', async () => {
    const w = quickWorld({ story: null });
    const { worktree, name } = (await w.pawl('loop', 'say yes', '--until', 'grep -q yes a.txt', '--here', '--json'))
      .json;
    writeFileSync(join(worktree, 'a.txt'), 'no');
    expect((await stop(w, { cwd: worktree })).decision).toBe('block');
    writeFileSync(join(worktree, 'a.txt'), 'yes');
    expect([(await stop(w)).systemMessage, w.git('show', `pawl/${name}:a.txt`), await stop(w)]).toEqual([
      expect.stringContaining('is done'),
      'yes',
      undefined,
    ]);
  });
});

describe('install', () => {
  const OWN = {
    '../home/dotfiles/settings.json':
      '{\r\n\t"model": "x",\r\n\t"hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "chime" }] }] }\r\n}',
    '../home/.claude.json': '{"mcpServers":{"other":{"command":"o"}}}',
    '../home/.codex/config.toml': '# mine\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "o"',
  };

  test.each(['claude', 'codex', 'opencode'])(
    "into %s keeps the user's settings, is idempotent, and is undone to the byte",
    async (host) => {
      const w = quickWorld({ config: null, story: null });
      w.write(OWN);
      w.sh('mkdir ~/.claude && ln -s ../dotfiles/settings.json ~/.claude/settings.json');
      const before = listing(w);
      expect((await w.pawl('install', host, '--json')).json.changed.length).toBeGreaterThan(1);
      expect((await w.pawl('install', host, '--json')).json.changed).toEqual([]);
      expect(w.read('../home/.claude/settings.json')).toContain('chime');
      await w.pawl('uninstall', host);
      expect(listing(w)).toBe(before);
    },
  );

  test('keeps what the user has changed since, and touches nothing where a file is broken', async () => {
    const w = quickWorld({ config: null, story: null });
    const settings = '../home/.claude/settings.json';
    await w.pawl('install', 'claude');
    expect(statSync(join(w.dir, 'home/.claude.json')).mode & 0o077).toBe(0);
    w.write({ [settings]: JSON.stringify({ ...JSON.parse(w.read(settings)), theme: 'dark' }) });
    await w.pawl('uninstall', 'claude');
    expect(JSON.parse(w.read(settings))).toEqual({ theme: 'dark' });
    w.write({ '../home/.claude.json': '{\n"a": }' });
    const before = listing(w);
    expect(await w.pawl('install', 'claude')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('.claude.json:2'),
    });
    expect(listing(w)).toBe(before);
  });
});

test('the official MCP client drives a task to landed, and finds no tool that approves', async () => {
  const w = quickWorld();
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [PAWL, 'mcp'],
      cwd: w.root,
      env: w.env,
      stderr: 'ignore',
    }),
  );
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  expect(
    tools.map(({ name, annotations, outputSchema }) => `${name} ${annotations.readOnlyHint} ${outputSchema.type}`),
  ).toEqual(
    [
      'status true',
      'next true',
      'plan_show true',
      'resume true',
      'claim false',
      'submit false',
      'check false',
      'drift true',
    ].map((one) => `${one} object`),
  );
  const call = (name, input = {}) => client.callTool({ name, arguments: input });
  expect(await call('claim', { task: 'a' })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('never approved') }],
  });
  await w.approve();
  for (const name of ['plan_show', 'resume', 'check', 'drift'])
    expect((await call(name)).isError, name).toBeUndefined();
  const { task } = (await call('next')).structuredContent;
  const { worktree } = (await call('claim', { task })).structuredContent;
  expect((await call('submit', { task })).structuredContent.verdict).toBe('refused');
  for (const [path, text] of Object.entries({ ...testsFor('a'), ...codeFor('a') }))
    writeFileSync(join(worktree, path), text);
  expect((await call('submit', { goal: 'g', task })).structuredContent.landed).toBe(true);
  expect([(await call('status')).structuredContent.state, w.landed()]).toEqual(['done', ['a']]);
});
