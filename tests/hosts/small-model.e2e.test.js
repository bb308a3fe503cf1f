import { expect, test } from 'vitest';
import { scriptedChat } from '../support/model.js';
import { chore, quickWorld } from '../support/world.js';

test('a model that rambles is refused and told so, and a file that it finished before rambling is judged', async () => {
  const answers = [
    'The task is to write a file. Here is how one might',
    'a.txt\n```\ndone\n```\nAnd here is how it\n```\nworks',
  ];
  const model = await scriptedChat((_, nth) => Object.assign([{ text: answers[nth - 1] }], { cut: true }));
  const w = quickWorld({
    story: chore('a'),
    config: { test: 'true', agents: { default: { host: 'api', url: model.url, answer: 'files' } } },
  });
  const { code, json, out } = await w.approveAndRun();
  expect([code, json.tasks[0].refusals, w.git('show', 'pawl/g:a.txt')], out).toEqual([0, 1, 'done']);
  expect(model.requests[1].messages[0].content).toContain('The answer has no whole file in it');
});
