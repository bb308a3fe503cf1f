import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { expectTranscript } from '../support/dashboard.js';
import { scriptedModel } from '../support/model.js';
import { CLAUDE } from '../support/tools.js';
import { alive, codeFor, INTAKE, lacks, quickWorld, STORY, task, testsFor, UNSANDBOXED } from '../support/world.js';

const agents = { default: { host: 'claude' } };

describe.skipIf(lacks('claude'))('the real Claude Code, against a scripted model', () => {
  const envFor = ({ url }) => ({
    PATH: `${dirname(CLAUDE)}:${process.env.PATH}`,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '0',
  });
  const writes = (files) =>
    Object.entries(files).map(([file_path, content]) => ({ name: 'Write', input: { file_path, content } }));
  const bash = (command) => ({ name: 'Bash', input: { command } });

  test('plans, tests, builds and reviews a whole goal with the least permission, a closed network and hidden secrets, and its cost is recorded', async () => {
    const model = await scriptedModel(({ messages }, text) => {
      const role = /You are the (planner|tester|builder|reviewer)/.exec(text)?.[1];
      if (role === 'reviewer') return [{ text: 'Fine.\n```json\n{"approve": true, "reason": "It adds one."}\n```' }];
      if (!role || messages.some((message) => message.role === 'assistant')) return [{ text: 'Done.' }];
      if (role === 'builder')
        return [
          ...writes(codeFor('a')),
          bash('node --test'),
          bash(`node -e "require('fs').writeFileSync('${w.dir}/escaped', '')"`),
        ];
      return writes(role === 'planner' ? { [STORY]: task('a') } : testsFor('a'));
    });
    const config = { agents: { ...agents, reviewer: 'claude' }, network: [model.url], secrets: 'hidden' };
    const w = quickWorld({ story: null, env: envFor(model), config });

    const done = await w.terminal(['do', 'add a', '--goal', 'g'], { input: 'y\n' });
    expect(done.code, done.out).toBe(0);
    expect(w.landed()).toEqual(['a']);
    await expectTranscript(w, 'a/tester-1', 'a.test.js');
    const { spent } = await w.status();
    expect([spent.usd > 0, spent.inputTokens, spent.outputTokens]).toEqual([true, 7000, 700]);
    expect(JSON.stringify(model.requests)).toMatch(/# pass 2|ℹ pass 2/);
    expect(w.exists('../escaped')).toBe(false);
    const offered = model.requests.at(-1).tools.map(({ name }) => name);
    expect(offered.filter((name) => /Read|Write|Edit|Bash/.test(name))).toEqual(['Bash', 'Edit', 'Read', 'Write']);
  });

  test.skipIf(lacks('sandbox'))(
    "in the sandbox may run any command, and still can't write outside its worktree",
    async () => {
      const model = await scriptedModel(({ messages }) =>
        messages.some(({ role }) => role === 'assistant')
          ? [{ text: 'Done.' }]
          : [bash(`node -p '6*7' > answer; touch ${w.root}/escaped`)],
      );
      const w = quickWorld({
        story: '## a: Answer\n- kind: chore\n- files: answer\n',
        env: envFor(model),
        config: { agents, sandbox: 'require' },
      });
      const { code, out } = await w.approveAndRun();
      expect(code, out).toBe(0);
      expect([w.git('show', 'pawl/g:answer'), w.exists('escaped')]).toEqual(['42', false]);
    },
  );

  test('a rate limit is waited out, and costs no attempt', async () => {
    const model = await scriptedModel(({ messages }) => {
      if (!w.exists('.git/pawl/logs/g/a/builder-2')) return { status: 429 };
      return messages.some(({ role }) => role === 'assistant') ? [{ text: 'Done.' }] : writes({ a: 'a' });
    });
    const w = quickWorld({ env: envFor(model), config: { agents }, story: '## a: A\n- kind: chore\n- files: a\n' });
    const { code, json } = await w.approveAndRun();
    expect([code, json.tasks[0].attempts]).toEqual([0, 1]);
    expect((await w.events()).find(({ retryAt }) => retryAt).reason).toMatch(/rate limit/i);
  });
});

// The real binary can't be made to hang on demand, so these faults are played by a script that speaks its protocol.
describe('faults of a headless host', () => {
  const result = (fields) =>
    `echo '${JSON.stringify({ type: 'result', subtype: 'success', is_error: false, result: 'Done', total_cost_usd: 0.6, ...fields })}'`;
  const chore = (id) => `## ${id}: Chore\n- kind: chore\n- files: ${id}\n\n`;
  function hosted(body, { agent, ...options } = {}) {
    const w = quickWorld({
      story: chore('a'),
      config: { ...UNSANDBOXED, agents: { default: { host: 'claude', ...agent } } },
      ...options,
    });
    w.write({
      '../bin/claude': `#!/bin/sh\necho "$@" > ${w.dir}/out/args; touch $PAWL_TASK\n${body.replaceAll('$OUT', `${w.dir}/out`)}\n`,
    });
    w.env.PATH = `${w.dir}/bin:${w.env.PATH}`;
    return w;
  }

  test('an error is read from the result event, though the exit code and subtype say success', async () => {
    const w = hosted(result({ is_error: true, result: 'Not logged in' }));
    const { code, json } = await w.approveAndRun();
    expect([code, w.landed(), json.spent.usd]).toEqual([4, [], 1.2]);
  });

  test('a hang after the result is ended, with its daemons, and the work is judged', async () => {
    const daemon = `node -e "const c = require('child_process').spawn('sleep', ['300'], { detached: true, stdio: 'inherit' }); require('fs').writeFileSync('$OUT/pid', '' + c.pid); c.unref()"`;
    const w = hosted(`${daemon}\n${result()}\ntrap '' TERM; sleep 300`);
    expect((await w.approveAndRun()).code).toBe(0);
    expect(alive(w.read('../out/pid'))).toBe(false);
  });

  test('silence in mid-run is ended', async () => {
    const w = hosted('echo {}; sleep 300', { agent: { idle: '1s' } });
    const { code, json } = await w.approveAndRun();
    expect([code, json.tasks[0].reason]).toEqual([4, expect.stringContaining('fell silent')]);
  });

  test("the host's settings are left alone, and its own checks stay on unless the config says otherwise", async () => {
    const w = hosted(result());
    await w.approveAndRun();
    expect(w.read('../out/args')).toMatch(/--permission-mode acceptEdits --allowedTools Bash\(node --test:\*\)$/m);
    expect(w.sh('ls -A $HOME')).toBe('');
    const bypassing = hosted(result(), { agent: { permissions: 'bypass' } });
    await bypassing.approveAndRun();
    expect(bypassing.read('../out/args')).toContain('bypassPermissions');
  });

  test('a spent cost budget stops the run until a higher one is approved', async () => {
    const w = hosted(result(), { intake: 'budget: { usd: 1 }', story: chore('a') + chore('b') + chore('c') });
    const { code, json } = await w.approveAndRun();
    expect([code, w.landed(), json.reason]).toEqual([3, ['a', 'b'], expect.stringContaining('$1.20 of $1.00')]);
    expect(w.read('../out/args')).toContain('--max-budget-usd 0.4000');
    w.write({ [INTAKE]: w.read(INTAKE).replace('usd: 1', 'usd: 2') });
    expect((await w.run()).code).toBe(3);
    expect((await w.approveAndRun()).code).toBe(0);
  });
});
