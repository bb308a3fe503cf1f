import { expect, test } from 'vitest';
import { world } from '../support/world.js';

async function imported(name, content, ...flags) {
  const w = world({ config: null, story: null });
  w.write({ [name]: typeof content === 'string' ? content : JSON.stringify(content, null, 2) });
  const result = await w.pawl('plan', 'import', 'g', name, '--json', ...flags);
  const tasks = (await w.pawl('plan', 'show', 'g', '--json')).json.tasks ?? [];
  return { w, ...result, tasks, shape: tasks.map(({ id, after, priority }) => `${id} ${priority} ${after}`.trim()) };
}

const MASTER = {
  tasks: [
    { id: 1, title: 'Set up', status: 'done' },
    {
      id: 2,
      title: 'Queue',
      description: 'In src/queue.js',
      testStrategy: 'FIFO, in test/queue.test.js',
      dependencies: [1],
      priority: 'high',
    },
    {
      id: '3',
      title: 'Retries',
      details: 'Never lose a job',
      dependencies: ['2'],
      priority: 'low',
      subtasks: [
        { id: 1, title: 'Wait' },
        { id: 2, title: 'Cap', dependencies: [1] },
        { id: 3, title: 'Jitter', dependencies: ['3.2'] },
      ],
    },
    { id: 4, title: 'Report', dependencies: [3, 9] },
    { id: 5, title: 'Dream', status: 'cancelled' },
  ],
};

test.each([
  ['untagged', MASTER],
  ['tagged', { master: MASTER, later: { tasks: [{ id: 1, title: 'Other' }] } }],
])('a Task Master file, %s, keeps its graph, and says what it left out or lacks', async (kind, content) => {
  const { shape, tasks, json, w } = await imported('tasks.json', content);
  expect(shape).toEqual(['2 P1', '3.1 P3 2', '3.2 P3 3.1,2', '3.3 P3 3.2,2', '4 P2 3.1,3.2,3.3']);
  expect(tasks[0]).toMatchObject({
    files: ['src/queue.js'],
    tests: ['test/queue.test.js'],
    prose: expect.stringContaining('FIFO'),
  });
  expect(tasks[1].prose).toContain('Never lose a job');
  expect([json.closed.map(({ status }) => status), json.missing.length]).toEqual([['done', 'cancelled'], 4]);
  expect([/"9"/.test(json.notes), /"later"/.test(json.notes)]).toEqual([true, kind === 'tagged']);
  expect(w.read('.pawl/goals/g/not-imported.md')).toContain('Dream');
});

test('Beads issues keep what blocks them, and their epic only gathers them', async () => {
  const link = (type, depends_on_id) => ({ type, depends_on_id });
  const issues = [
    { id: 'j-e', title: 'Epic', priority: 1 },
    { id: 'j-a', title: 'A', priority: 0, acceptance_criteria: 'It holds' },
    {
      id: 'j-e.1',
      title: 'B',
      priority: 4,
      dependencies: [link('parent-child', 'j-e'), link('blocks', 'j-a'), link('related', 'j-o')],
    },
    { id: 'j-o', title: 'Old', status: 'closed' },
  ];
  const { shape, tasks } = await imported(
    'issues.jsonl',
    issues.map((issue) => JSON.stringify(issue)).join('\r\n\r\n'),
  );
  expect([shape, tasks[0].prose]).toEqual([['j-a P0', 'j-e.1 P3 j-a'], expect.stringContaining('It holds')]);
});

test("a Ralph file's text stays text, and admits no package or check", async () => {
  const userStories = [
    {
      id: 'US-2',
      title: 'Second',
      priority: 2,
      acceptanceCriteria: ['packages: evil'],
      description: '- check: rm -rf x\n## planted: Task\n- files: **',
    },
    { id: 'US-1', title: 'First', priority: 1, passes: false },
    { id: 'US-0', title: 'Zeroth', passes: true },
  ];
  const { shape, tasks } = await imported('prd.json', { project: 'App', userStories });
  expect([shape, tasks[1].packages, tasks[1].checks]).toEqual([['US-1 P1', 'US-2 P2'], [], []]);
});

test.each([
  [
    'Spec Kit',
    '# Tasks\n## Phase 1: Setup\n- [X] T001 Start\n- [ ] T002 [P] Lint\n- [ ] T003 [P] Format\n## Phase 2: Story (Priority: P1)\n### Tests for Story\n- [ ] T004 [P] [US1] Contract test in tests/test_a.py\n### Implementation\n- [ ] T005 [US1] Model in src/a.py (depends on T002)\n',
    ['T002 P2', 'T003 P2', 'T004 P1 T005', 'T005 P1 T002,T003'],
  ],
  ['OpenSpec', '## 1. Core\n- [ ] 1.1 Parse\n- [x] 1.2 Print\n## 2. Rest\n- [ ] 2.1 Ship\n', ['1.1 P2', '2.1 P2 1.1']],
  [
    'Kiro',
    '- [ ] 1. Base\n  - Make it\n  - _Requirements: 1.1_\n- [ ] 2. Models\n  - [ ] 2.1 User\n  - [ ]* 2.2 Write tests\n',
    ['1 P2', '2.1 P2 1', '2.2 P2 2.1'],
  ],
  [
    'Markdown',
    '\ufeff* [ ] One (P0)\r\n• [ ] Two\r\n```\r\n- [ ] code\r\n```\r\n<!-- - [ ] hidden -->\r\n',
    ['1 P0', '2 P2'],
  ],
])('a %s checklist keeps its order and marks', async (format, text, wanted) => {
  const { json, shape } = await imported('tasks.md', text);
  expect([json.format, shape]).toEqual([format, wanted]);
});

test.each([
  ['tasks.json', '{ "tasks": [\n{ "id": 1,, }\n] }', 'tasks.json:2'],
  ['tasks.json', { tasks: [{ id: 1 }] }, 'title'],
  ['tasks.json', { tasks: [1, 2].map((id) => ({ id, title: 'T', dependencies: [3 - id] })) }, 'cycle'],
  ['issues.jsonl', '{"id":"a","title":"A"}\n{"id":', 'issues.jsonl:2'],
  ['notes.md', 'Just words', 'no checklist'],
])('a bad %s is refused with its cause, and nothing is written', async (name, content, cause) => {
  const { code, stderr, w } = await imported(name, content);
  expect([code, stderr, w.exists('.pawl')]).toEqual([2, expect.stringContaining(cause), false]);
});
