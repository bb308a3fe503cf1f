import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { schemas } from '../../scripts/schemas.js';
import { TRANSITIONS } from '../../src/core/lifecycle.ts';
import { criteriaOf } from '../../src/core/plan/criteria.ts';
import { parsePlan } from '../../src/core/plan/plan.ts';
import { parseStory } from '../../src/core/plan/story.ts';
import { GATES } from '../../src/gates/registry.ts';
import { PAGES } from '../support/pages.js';
import { ACTIONLINT, ROOT } from '../support/tools.js';
import { BASE, CONFIG, INTAKE, lacks, PAWL, STORY, world } from '../support/world.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const examples = (page) =>
  [...read(`docs/reference/${page}.md`).matchAll(/```\w+\n([\s\S]*?)```/g)].map(([, text]) => text);

const INTRODUCTION = `# Gates

This page is made from the gates' own messages. A finding marked *plan* blocks a task, and only warns in
[\`pawl check\`](check.md). A task's pinned \`allow\` turns a gate's blocks into warnings.

Three more ids appear in findings: \`review\`, a reviewer's refusal; \`plan\`, a planner's plan that is not valid; and
\`patch\`, a diff that is stale or malformed.
`;

test('the reference page has the messages of every gate', async () => {
  const cell = (text) => text.split('\n')[0].replace(/\{(\w+)\}/g, '‹$1›');
  const row = ({ says, severity }) => `| ${{ warn: 'warn', planned: 'plan' }[severity] ?? 'block'} | ${cell(says)} |`;
  const section = ({ id, summary, messages }) =>
    `\n## ${id}\n\n${summary}\n\n| | Finding |\n|---|---|\n${Object.values(messages).map(row).join('\n')}\n`;
  await expect(INTRODUCTION + GATES.map(section).join('')).toMatchFileSnapshot('../../docs/reference/gates.md');
});

test("the loop's page is drawn from the table that the ledger holds events to", async () => {
  const label = ({ on, gate }) => (gate ? `${on} [${gate}]` : on);
  const diagram = (of) =>
    [
      `\n## The ${of}\n\n\`\`\`mermaid\nstateDiagram-v2`,
      `  [*] --> ${TRANSITIONS.find((row) => row.of === of).from}`,
      ...TRANSITIONS.filter((row) => row.of === of).map((row) => `  ${row.from} --> ${row.to}: ${label(row)}`),
      '```\n',
    ].join('\n');
  const introduction =
    '# The loop\n\nThis page is made from the table in `src/core/lifecycle.ts`. An arrow is an event, with what it must pass in brackets. The\nledger refuses to write, and to believe, any of these events from a state that has no arrow for it.\n';
  await expect(introduction + ['task', 'lease', 'grant', 'pace'].map(diagram).join('')).toMatchFileSnapshot(
    '../../docs/design/lifecycle.md',
  );
});

test('every link in the docs leads to a page, and to a heading that it has', () => {
  const anchorsOf = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const dead = [...PAGES, 'CONTRIBUTING.md'].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page} ${link}`;
    }),
  );
  expect(dead).toEqual([]);
});

test('the published schemas are those that the code makes', async () => {
  const made = schemas();
  for (const [name, schema] of made)
    await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(`../../schemas/${name}.json`);
  expect(readdirSync(join(ROOT, 'schemas'))).toHaveLength(made.length);
});

test('the config, intake and story that the docs show make a valid plan', () => {
  const [intake, story] = examples('plans');
  expect(
    parsePlan(
      'g',
      new Map([
        [CONFIG, examples('config')[0]],
        [INTAKE, intake],
        [STORY, story],
      ]),
    ),
  ).toMatchObject({ waves: [['backoff']], warnings: [] });
});

test('the story in the page on criteria has the criteria that its table shows', () => {
  const page = read('docs/reference/criteria.md');
  const [task] = parseStory('s.md', /(?:~~~|````)markdown\n(.*?)(?:~~~|````)/s.exec(page)[1]).tasks;
  const shown = [...page.matchAll(/^ {2}(\d)\. \w+ +(.*)/gm)].map(([, id, text]) => [id, text]);
  expect(criteriaOf(task).list.map(({ id, text }) => [id, text.split('\n')[0]])).toEqual(shown);
});

test("the action's step and the pre-commit hook both refuse a skipped test", () => {
  const w = world({ config: null, story: null });
  w.write({ 'test/old.test.js': BASE['test/old.test.js'].replace("test('", "test.skip('") });
  const env = { ...w.env, GITHUB_ACTION_PATH: ROOT, BASE: 'main', RUN: 'false', STRICT: 'false' };
  const run = (script) => spawnSync('bash', ['-ec', script], { cwd: w.root, env, encoding: 'utf8' });
  expect(run(parse(read('action.yml')).runs.steps.at(-1).run)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('::error file=test/old.test.js'),
  });
  expect(run(parse(read('.pre-commit-hooks.yaml'))[0].entry.replace('pawl', `node ${PAWL}`)).status).toBe(1);
});

test.skipIf(lacks('actionlint'))(
  "actionlint accepts the action, its steps as a workflow, and the project's own workflow",
  () => {
    const { inputs, runs } = parse(read('action.yml'));
    const w = world({ config: null, story: null });
    cpSync(join(ROOT, 'action.yml'), join(w.root, 'action.yml'));
    const declared = Object.fromEntries(Object.keys(inputs).map((name) => [name, { type: 'string' }]));
    const jobs = {
      check: { 'runs-on': 'ubuntu-latest', steps: [{ uses: './', with: { run: 'false' } }, ...runs.steps] },
    };
    w.write({
      '.github/workflows/test.yml': read('.github/workflows/test.yml'),
      '.github/workflows/use.yml': JSON.stringify({ on: { workflow_call: { inputs: declared } }, jobs }, null, 2),
    });
    expect(spawnSync(ACTIONLINT, { cwd: w.root, encoding: 'utf8' })).toMatchObject({ status: 0, stdout: '' });
  },
);
