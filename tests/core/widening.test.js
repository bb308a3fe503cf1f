import { expect, test } from 'vitest';
import { withField } from '../../src/core/plan/edit.ts';
import { parseStory } from '../../src/core/plan/story.ts';
import { allowCommand, askedFor, refusedFor } from '../../src/core/widening.ts';
import { assignment } from '../support/facts.js';

const { plan, task } = assignment('builder');

test.each([
  ['Needs: file src/b.js', '--file src/b.js'],
  ['* needs: Files `src/b.js`, `./src/c.js` (to export it)', '--file src/b.js --file src/c.js'],
  ['Needs: package left-pad@1.3 because it pads.\nNeeds: gate Suppression.', '--package left-pad --gate suppression'],
  ['Question: may I also edit src/index.js?', '--file src/index.js'],
  ["Needs: file $(reboot)'s", "--file '$(reboot)'\\''s'"],
  ['Question: should it read like docs/spec.md?', undefined],
  ['Needs: file src/a.js\nNeeds: file .pawl/config.yaml\nNeeds: file ../x\nNeeds: gate green', undefined],
])('%j asks for %s', (question, flags) => {
  const widening = askedFor(plan, task, question);
  expect(widening && allowCommand('g', 'a', widening)).toBe(flags && `pawl allow g a ${flags}`);
});

test('a refusal offers its own path whole, whatever words or commas are in it', () => {
  const paths = ['docs/How to deploy.md', 'a, b.txt'];
  const findings = paths.map((path) => ({ severity: 'block', needs: `file ${path}` }));
  expect(refusedFor(plan, task, findings).files).toEqual(paths);
});

test.each([
  '- files: a.js',
  '* **Files:** `a.js`',
  'files: a.js',
  '1. files: [a.js]',
  '- files:\n  - a.js',
  '• files: a.js,\n  a.js',
])('a field is widened however it is written: %j', (written) => {
  const story = `## a: One\n${written}\n\nProse.\n\n## b: Two\n- files: b.js\n`;
  const taskIn = (text) => parseStory('s.md', text).tasks[0];
  const wider = withField(story, taskIn(story), 'files', ['new.js']);
  const [first, second] = parseStory('s.md', withField(wider, taskIn(wider), 'packages', ['pad'])).tasks;
  expect([[...new Set(first.files)].sort(), first.packages, first.prose, second.files]).toEqual([
    ['a.js', 'new.js'],
    ['pad'],
    'Prose.',
    ['b.js'],
  ]);
});
