import { expect, test } from 'vitest';
import { openProject } from '../../src/project/project.ts';
import { CHORES, chore, quickWorld } from '../support/world.js';

test('past the tasks whose diffs it has room for, the report still shows each criterion', async () => {
  const tried = Array.from({ length: 200 }, (_, n) => `t${n}`);
  const story = `${tried.map((id) => chore(id, '- after: by-hand')).join('')}## by-hand: Ask\n- kind: manual\n\n${chore('last')}The last criterion.\n`;
  const w = quickWorld({ story, script: CHORES, intake: 'waves: flow' });
  await w.approveAndRun();
  expect(w.landed()).toEqual(['last']);
  const attempts = tried.flatMap((task) => {
    const own = { goal: 'g', attempt: `${task}/builder-1` };
    return [
      {
        type: 'attempt.started',
        ...own,
        task,
        role: 'builder',
        number: 1,
        host: 'command',
        terms: '',
        seal: '',
        prompt: '',
      },
      { type: 'attempt.ended', ...own, outcome: 'refused', findings: [] },
    ];
  });
  await openProject(w.root, w.env).ledger.append('g', ...attempts);
  await w.pawl('report', '-o', 'report.html');
  expect(w.read('report.html')).toContain('The last criterion.');
});
