import { describe, expect, test } from 'vitest';
import { expectTranscript } from '../support/dashboard.js';
import { connect, HOSTS, hasActed } from '../support/hosts.js';
import { scriptedModel } from '../support/model.js';
import { alive, CONFIG, chore, codeFor, lacks, quickWorld, testsFor, UNSANDBOXED, until } from '../support/world.js';

const AGENTS = {
  codex: ['codex', { host: 'codex', model: 'gpt-5.5', price: { input: 1, output: 2 } }, 'gpt-5.5'],
  opencode: ['opencode', { host: 'opencode', model: 'scripted/other' }, 'other'],
  'opencode 2': ['opencode 2', { host: 'opencode', model: 'scripted/other' }, 'other'],
  'opencode over ACP': ['opencode', { host: 'acp', run: 'opencode acp', model: 'scripted/other' }, 'other'],
};

describe.each(Object.entries(AGENTS))('the real %s, against a scripted model', (_name, [program, agent, modelName]) => {
  // pawl doesn't know where an ACP agent keeps its state, and this config doesn't say.
  const sandbox = agent.host === 'acp' ? 'off' : 'auto';

  async function hosted(answer, options) {
    const model = await scriptedModel(answer);
    const closed = sandbox === 'off' ? {} : { network: [model.url], secrets: 'hidden' };
    const w = quickWorld({ ...options, config: { agents: { default: agent }, sandbox, ...closed } });
    connect(w, program, model);
    return { w, model };
  }

  test.skipIf(lacks(program, 'sandbox'))(
    'takes a goal to done with the chosen model, a closed network and hidden secrets, and its cost is recorded',
    async () => {
      const work = (body, text) => {
        if (hasActed(text) || !body.tools?.length) return [{ text: 'Done.' }];
        return HOSTS[program].writes(text.includes('You are the tester') ? testsFor('a') : codeFor('a'));
      };
      const { w, model } = await hosted(work);
      const { code, json, out } = await w.approveAndRun();
      expect([code, w.landed()], out).toEqual([0, ['a']]);
      expect([json.spent.inputTokens >= 2000, json.spent.usd > 0, model.requests.at(-1).model]).toEqual([
        true,
        true,
        modelName,
      ]);
      expect(w.sh("find ../home -name '*.written-by-agent-*'")).toBe('');
      if (agent.host !== 'acp') await expectTranscript(w, 'a/tester-1', 'a.test.js');
    },
  );

  test.skipIf(lacks(program))("a wrong key is a broken instrument, and not the agent's failure", async () => {
    const { w } = await hosted(() => ({ status: 401 }), { story: chore('a') });
    const { code, json } = await w.approveAndRun();
    expect([code, json.tasks[0].attempts, json.tasks[0].reason]).toEqual([
      4,
      0,
      expect.stringMatching(/API key|Authentication/i),
    ]);
  });
});

test.for(Object.entries({ claude: ['claude', { host: 'claude' }], ...AGENTS }))(
  'with the real %s, an answer goes on in the conversation, which is paid for once, and the reviewer starts fresh',
  async ([, [program, agent]], { skip }) => {
    skip(lacks(program));
    const model = await scriptedModel((body, text) => {
      if (!body.tools?.length && agent.host === 'acp') return [{ text: 'A title' }];
      if (text.includes('You are the reviewer')) return [{ text: '{"approve": true}' }];
      const files = text.includes('Say it twice.')
        ? { 'a.txt': 'hello hello' }
        : { 'PAWL_ASK.md': 'Question: how often?' };
      const isWritten = hasActed(text) && (files['PAWL_ASK.md'] || text.includes('hello hello'));
      return isWritten ? [{ text: 'I have read it all.' }] : HOSTS[program].writes(files);
    });
    const config = {
      test: 'true',
      agents: { default: agent, reviewer: agent },
      sandbox: agent.host === 'acp' ? 'off' : 'auto',
    };
    const w = quickWorld({ story: chore('a'), config });
    connect(w, program, model);
    await w.approveAndRun();
    await w.pawl('say', 'g', '--task', 'a', 'Say it twice.');
    const { code, out } = await w.run();
    const turns = model.requests.filter(({ tools }) => tools?.length || agent.host !== 'acp');
    const remembers = turns.map((request) => JSON.stringify(request).includes('I have read it all.'));
    expect([code, remembers], out).toEqual([0, [false, false, true, true, false]]);
    const [first, second] = (await w.events()).filter(({ type }) => type === 'agent.exited').map(({ usage }) => usage);
    expect(second).toEqual({ ...first, usd: expect.closeTo(first.usd, 6) });
  },
);

test.skipIf(lacks('claude'))('a conversation that the host has lost is begun again, and costs no attempt', async () => {
  const files = (text) => (text.includes('Go on.') ? { 'a.txt': 'a' } : { 'PAWL_ASK.md': 'Question: so?' });
  const model = await scriptedModel((_, text) =>
    hasActed(text) ? [{ text: 'Done.' }] : HOSTS.claude.writes(files(text)),
  );
  const w = quickWorld({ story: chore('a'), config: { test: 'true', agents: { default: 'claude' } } });
  connect(w, 'claude', model);
  await w.approveAndRun();
  w.sh('rm -r ../home/.claude/projects');
  await w.pawl('say', 'g', '--task', 'a', 'Go on.');
  expect([(await w.run()).code, (await w.events()).filter(({ outcome }) => outcome === 'broken')]).toEqual([0, []]);
});

test.skipIf(lacks('codex'))("Codex's rate limit is waited out, and stopping pawl ends it in mid-request", async () => {
  const model = await scriptedModel((_, __, nth) => (nth === 1 ? { status: 429 } : undefined));
  const w = quickWorld({
    story: chore('a'),
    config: { ...UNSANDBOXED, agents: { default: { host: 'codex', run: 'echo $$ > $HOME/pid; exec codex' } } },
  });
  connect(w, 'codex', model);
  await w.approve();
  const run = w.run();
  await until(() => model.requests.length === 2);
  run.child.kill('SIGINT');
  await run;
  const ends = (await w.events()).filter(({ type }) => type === 'attempt.ended');
  expect([ends, alive(w.read('../home/pid').trim())]).toMatchObject([
    [{ retryAt: expect.any(Number) }, { outcome: 'interrupted' }],
    false,
  ]);
});

test('an ACP agent that never answers is ended', async () => {
  const w = quickWorld({
    story: chore('a'),
    config: { agents: { default: { host: 'acp', run: 'sleep 300', idle: '300ms' } } },
  });
  expect(await w.approveAndRun()).toMatchObject({
    code: 4,
    json: { tasks: [{ attempts: 0, reason: expect.stringContaining('fell silent') }] },
  });
});

test('init takes the host that is installed, and doctor says what each lacks', async () => {
  const w = quickWorld({ config: null, story: null });
  w.write({ '../bin/codex': '#!/bin/sh\n' });
  w.sh('for p in node git sh npm; do ln -s "$(command -v $p)" ../bin; done');
  w.env.PATH = `${w.dir}/bin`;
  await w.pawl('init');
  expect(w.read(CONFIG)).toContain('default: { host: codex }');
  w.write({ [CONFIG]: w.read(CONFIG).replace('reviewer: { host: codex }', 'reviewer: opencode') });
  expect((await w.pawl('doctor', '--json')).json.checks).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ name: 'builder', status: 'warn', fix: expect.stringContaining('codex login') }),
      expect.objectContaining({ name: 'reviewer', status: 'fail', fix: expect.stringContaining('opencode-ai') }),
    ]),
  );
});
