import { expect, test } from 'vitest';
import { connect, HOSTS, hasActed } from '../support/hosts.js';
import { scriptedModel } from '../support/model.js';
import { CHORES, chore, lacks, quickWorld } from '../support/world.js';

const inSeconds = (seconds) => Math.ceil(Date.now() / 1000) + seconds;

/** What each service answers to a subscriber whose allowance is used up. */
const LIMITS = {
  claude: (reset) => ({
    status: 429,
    headers: {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': `${reset}`,
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    },
  }),
  codex: (reset) => ({ status: 429, error: { type: 'usage_limit_reached', plan_type: 'plus', resets_at: reset } }),
};

async function limited(host, answer, agent = {}) {
  const model = await scriptedModel(answer);
  const w = quickWorld({ story: chore('a'), script: CHORES, intake: 'budget: { minutes: 30 }' });
  w.configure({ agents: { default: { host, ...agent }, spare: w.agent } });
  connect(w, host, model);
  if (host === 'claude') Object.assign(w.env, { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy' });
  return w;
}

test.skipIf(lacks('claude'))(
  "the real Claude Code's limit is waited out until its reset, and the wait is shown",
  async () => {
    let reset;
    const w = await limited('claude', (_, text) => {
      reset ??= inSeconds(6);
      if (Date.now() < reset * 1000) return LIMITS.claude(reset);
      return hasActed(text) ? [{ text: 'Done.' }] : HOSTS.claude.writes({ 'a.txt': 'a' });
    });
    const { code, json, stderr } = await w.approveAndRun();
    const waits = (await w.events()).filter(({ retryAt }) => retryAt);
    expect([code, json.tasks[0].attempts, waits.length, waits[0].retryAt >= reset * 1000], stderr).toEqual([
      0,
      1,
      1,
      true,
    ]);
    expect(stderr).toContain(`tries again at ${new Date(waits[0].retryAt).toISOString()}`);
  },
);

test.for(['claude', 'codex'])(
  'a limit of the real %s that outlasts the time budget needs a person, at once',
  async (host, { skip }) => {
    skip(lacks(host));
    const reset = Math.ceil(inSeconds(3 * 3600) / 60) * 60;
    const w = await limited(host, () => LIMITS[host](reset));
    const { code, json } = await w.approveAndRun();
    expect([code, json.reason, json.fix, json.tasks[0].attempts]).toEqual([
      3,
      expect.stringContaining(new Date(reset * 1000).toISOString()),
      expect.stringContaining('--watch'),
      0,
    ]);
  },
);

test.skipIf(lacks('codex'))('a named agent stands in for one that is limited', async () => {
  const w = await limited('codex', () => LIMITS.codex(inSeconds(3 * 3600)), { fallback: 'spare' });
  const { code, stderr } = await w.approveAndRun();
  expect([code, w.landed(), stderr]).toEqual([0, ['a'], expect.stringContaining('"spare" stands in')]);
});

test('a fallback must name another agent', async () => {
  const w = quickWorld({ config: { agents: { default: { host: 'claude', fallback: 'nobody' } } } });
  expect(await w.pawl('plan', 'show')).toMatchObject({
    code: 2,
    out: expect.stringMatching(/config\.yaml:\d+[\s\S]*"nobody"/),
  });
});

test.skipIf(lacks('claude', 'sandbox'))(
  'the real Claude Code may bypass its checks in the sandbox, whoever runs it, and whatever its own sandbox is set to',
  async () => {
    const w = await limited(
      'claude',
      (_, text) => (hasActed(text) ? [{ text: 'Done.' }] : [{ name: 'Bash', input: { command: 'touch a.txt' } }]),
      { permissions: 'bypass' },
    );
    w.write({ '../home/.claude/settings.json': '{"sandbox":{"enabled":true,"failIfUnavailable":true}}' });
    const { code, out } = await w.approveAndRun();
    expect(code, out).toBe(0);
  },
);
