import { expect, onTestFinished, test, vi } from 'vitest';
import { complete } from '../../src/hosts/chat.ts';
import { claude } from '../../src/hosts/claude.ts';
import { webServer } from '../support/web.js';
import { world } from '../support/world.js';

const ask = (url) => complete({ url, timeoutMs: 5000 }, 'Hello.', new AbortController().signal);

test("an endpoint's query stays after the path, and only one on another machine is reached through the proxy", async () => {
  const [endpoint, proxy] = [await webServer(), await webServer()];
  for (const [name, value] of Object.entries({ http_proxy: proxy.url, no_proxy: '', NO_PROXY: '' }))
    vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  await ask(`${endpoint.url}/deployments/m?api-version=1`);
  await ask('http://model.invalid/v1');
  expect([endpoint.requests, proxy.requests]).toEqual([
    ['/deployments/m/chat/completions?api-version=1'],
    ['http://model.invalid/v1/chat/completions'],
  ]);
});

test('Claude Code may reach a cloud that only its settings name', () => {
  const w = world();
  expect(claude.reaches(w.env)).not.toContain('*.api.aws');
  w.write({ '../home/.claude/settings.json': '{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}' });
  expect(claude.reaches(w.env)).toContain('*.api.aws');
});
