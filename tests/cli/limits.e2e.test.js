import { expect, test } from 'vitest';
import { world } from '../support/world.js';

const times = (n, make) => Array.from({ length: n }, (_, at) => make(at)).join('');

test.each([
  [['drift'], 'TODO.md', times(20_001, (n) => `- [ ] Add ${n}\n`), '20,000 items'],
  [
    ['plan', 'import', 'h', 'tasks.json'],
    'tasks.json',
    `{"tasks":[{"id":1,"title":"A","x":${'['.repeat(1e5)}${']'.repeat(1e5)}}]}`,
    '64 levels',
  ],
  [['eval', 'decider', 'cases', '--', 'cat'], 'cases', `{"input":${'['.repeat(1e5)}${']'.repeat(1e5)}}`, '64 levels'],
])('%s refuses a file past its limit', async (args, path, text, limit) => {
  const w = world({ files: { [path]: text } });
  expect(await w.pawl(...args)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`over the limit of ${limit}`),
  });
});
