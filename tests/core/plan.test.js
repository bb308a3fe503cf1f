import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../src/core/plan/config.ts';
import { parsePlan } from '../../src/core/plan/plan.ts';
import { arrange } from '../../src/core/plan/waves.ts';
import { Stop } from '../../src/core/stop.ts';
import { decode } from '../../src/core/text.ts';
import { matches, overlap, within } from '../../src/patterns/globs.ts';
import { CONFIG, INTAKE, STORY, task } from '../support/world.js';

const parse = ({ story = task('a'), intake = '# Goal', config = 'test: npm test' }) =>
  parsePlan(
    'g',
    new Map(
      [
        [CONFIG, config],
        [INTAKE, intake],
        [STORY, story],
      ].map(([path, text]) => [path, decode(Buffer.from(text))]),
    ),
  );

const CLEAN = `# Retry policy

## queue: Keep a queue
- kind: chore
- files: src/**/__init__.py

## backoff: Wait longer
- files: src/retry.py, src/*.{a,b}
- tests: tests/test_retry.py
- after: queue
- packages: tenacity
- check: echo "a, b"
- priority: P1

The wait doubles.
`;
const meaning = ({ tasks }) => tasks.map(({ line, lines, context, ...rest }) => rest);

describe('a story', () => {
  test('gives each task its fields, with globs and underscores as written', () => {
    expect(parse({ story: CLEAN })).toMatchObject({
      waves: [['queue'], ['backoff']],
      tasks: [
        { id: 'queue', kind: 'chore', files: ['src/**/__init__.py'], packages: ['tenacity'], priority: 'P2' },
        {
          id: 'backoff',
          title: 'Wait longer',
          files: ['src/retry.py', 'src/*.{a,b}'],
          checks: ['echo "a, b"'],
          priority: 'P1',
          prose: 'The wait doubles.',
          line: 7,
        },
      ],
    });
  });

  test.each([
    ['CRLF and a BOM', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
    [
      'other bullets',
      (text) => text.replace('- kind', '* kind').replace('- tests', '+ tests').replace('- after', '• after'),
    ],
    ['numbered fields', (text) => text.replace(/^- /gm, '1. ')],
    ['no bullets', (text) => text.replace(/^- /gm, '')],
    ['indented fields', (text) => text.replace(/^- /gm, '\t- ')],
    ['blank lines', (text) => text.replaceAll('\n', '\n\n')],
    ['no blank lines', (text) => text.replaceAll('\n\n', '\n')],
    [
      'other case',
      (text) =>
        text
          .replace('files', 'Files')
          .replace('chore', 'Chore')
          .replace('P1', 'p1')
          .replace('after: queue', 'AFTER: Queue'),
    ],
    ['bold keys and backticks', (text) => text.replace(/^- (tests|after|check): (.*)/gm, '- **$1:** `$2`')],
    ['a nested list', (text) => text.replace('src/retry.py, ', '\n  - ./src/retry.py\n  - ')],
    ['a wrapped list', (text) => text.replace('src/retry.py, ', 'src\\retry.py,\n  ')],
    ['a version after the package', (text) => text.replace('tenacity', 'tenacity>=8')],
    ['deeper headings', (text) => text.replace(/^##/gm, '###')],
    ['trailing and no-break spaces', (text) => text.replaceAll('\n', '  \n').replaceAll(': ', ':\u00a0')],
  ])('reads the same with %s', (_how, save) => {
    expect(meaning(parse({ story: save(CLEAN) }))).toEqual(meaning(parse({ story: CLEAN })));
  });

  test('takes no task or field from a code block or a comment', () => {
    const plan = parse({ story: `${task('a')}\`\`\`\n${task('b', '- packages: x')}\`\`\`\n<!--\n${task('c')}-->\n` });
    expect(plan.tasks).toMatchObject([{ id: 'a', packages: [] }]);
  });

  test('never throws, whatever its lines', () => {
    const line = fc.oneof(fc.constantFrom(...CLEAN.split('\n'), '```', '>', '  - x', '##', '- :'), fc.string());
    fc.assert(
      fc.property(fc.array(line), (lines) => {
        const plan = parse({ story: lines.join('\n') });
        return plan instanceof Stop
          ? plan.problems.every(({ line, fix }) => line > 0 && fix !== '')
          : plan.waves.flat().length === plan.tasks.length;
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

test.each([
  ['a misspelt field', { story: task('a', '- pakages: x') }, STORY, 4, 'Did you mean "packages"?'],
  ['a misspelt first field', { story: task('a').replace('files', 'fils') }, STORY, 2, 'Did you mean "files"?'],
  ['an unknown after', { story: task('queue') + task('b', '- after: qeue') }, STORY, 11, 'Did you mean "queue"?'],
  ['a duplicate id', { story: task('a') + task('a') }, STORY, 8, `already used at ${STORY}:1`],
  [
    'a cycle',
    { story: task('a', '- after: c') + task('b', '- after: a') + task('c', '- after: b') },
    STORY,
    4,
    'a → c → b → a',
  ],
  ['a wrong kind', { story: task('a', '- kind: featrue') }, STORY, 4, 'Did you mean "feature"?'],
  ['allowing the proof away', { story: task('a', '- allow: frozen-tests') }, STORY, 4, 'weakened-tests'],
  ['a path out of the repository', { story: task('a', '- files: ../x') }, STORY, 4, 'outside the repository'],
  ['a feature without tests', { story: '## a: A\n- files: x\n' }, STORY, 1, 'kind: chore'],
  ['a task without an id', { story: '## Add a thing\n- files: x\n' }, STORY, 1, 'no usable id'],
  [
    'a misspelt budget',
    { intake: '---\nwaves: flow\nbudget:\n  atempts: 2\n---\n' },
    INTAKE,
    4,
    'Did you mean "attempts"?',
  ],
  ['open front matter', { intake: '---\nscope: src\n# Goal' }, INTAKE, 1, 'never ends'],
  ['no test command', { config: 'checks: [x]' }, CONFIG, 1, 'test is missing'],
  ['broken YAML', { config: 'test: x\nagents: {\n' }, CONFIG, 3, 'Not valid YAML'],
  [
    'an unknown host',
    { config: 'test: x\nagents:\n  default:\n    host: clade\n' },
    CONFIG,
    4,
    'Did you mean "claude"?',
  ],
  [
    'a command host with no command',
    { config: 'test: x\nagents:\n  default: { host: command }\n' },
    CONFIG,
    3,
    'nothing to run',
  ],
])('%s is an error that names the file, the line and the fix', (_what, files, file, line, told) => {
  const [problem] = parse(files).problems;
  expect(problem).toMatchObject({ file, line });
  expect(`${problem.message} ${problem.fix}`).toContain(told);
});

test('front matter takes bare globs and scoped packages, which YAML alone would not', () => {
  const { intake } = parse({
    intake: '\n---\nScope: [**/*.js, test/**]\npackages:\n  - @scope/x\nbudget: { usd: $5 }\n---\n# Title\n',
  });
  expect(intake).toMatchObject({
    title: 'Title',
    scope: ['**/*.js', 'test/**'],
    packages: ['@scope/x'],
    budget: { usd: 5, attempts: 3 },
  });
});

test('every task stands in the first wave after all that it waits for', () => {
  const graph = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { maxLength: 30 });
  fc.assert(
    fc.property(graph, (edges) => {
      const tasks = edges.map((after, index) => ({
        id: `${index}`,
        after: index ? after.map((n) => `${n % index}`) : [],
      }));
      const { waves } = arrange(tasks);
      const waveOf = (id) => waves.findIndex((wave) => wave.includes(id));
      for (const { id, after } of tasks) expect(waveOf(id)).toBe(Math.max(-1, ...after.map(waveOf)) + 1);
    }),
    { seed: 1 },
  );
});

describe('patterns', () => {
  test('that match one path overlap', () => {
    const glob = fc
      .array(fc.constantFrom('a', 'b', '*', '**'), { maxLength: 2 })
      .chain((dirs) =>
        fc.constantFrom('x.js', '*.js', '*', '**', 'x.*', '*.md', 'a').map((name) => [...dirs, name].join('/')),
      );
    const paths = ['', 'a/', 'b/', 'a/a/', 'a/b/', 'b/a/'].flatMap((dir) =>
      ['x.js', 'x.md', 'y.js'].map((name) => dir + name),
    );
    fc.assert(
      fc.property(
        glob,
        glob,
        (a, b) => !paths.some((path) => matches([a], path) && matches([b], path)) || overlap([a], [b]),
      ),
      { seed: 1, numRuns: 3000 },
    );
  });

  test('in different folders or of different types do not overlap', () => {
    expect([
      overlap(['src/**'], ['docs/**']),
      overlap(['src/*.js'], ['src/*.md']),
      overlap(['a.js'], ['b.js']),
    ]).toEqual([false, false, false]);
  });

  test.each([
    ['src/**', 'src/a/*.js', true],
    ['src', 'src/a.js', true],
    ['app/**', 'app/[id]/(shop)/page.js', true],
    ['src/*', 'src/**', false],
    ['src/**', '**/*.js', false],
    ['src/**', '{src,lib}/a.js', false],
    ['src/**', 'src2/a.js', false],
  ])('scope %s holds %s: %s', (scope, pattern, holds) => expect(within([scope], pattern)).toBe(holds));
});

test('cadences are read as counts or durations, and a wrong one names its line', () => {
  const { intake } = parse({ intake: '---\nquota: { attempts: 20, per: 1 hour }\nreplan: { every: 5 }\n---\n' });
  expect(intake).toMatchObject({ quota: { attempts: 20, per: 3600_000 }, replan: { every: { tasks: 5 } } });
  expect(parse({ intake: '---\nreplan: { every: often }\n---\n' }).problems).toMatchObject([{ file: INTAKE, line: 2 }]);
});

test('a config whose editor turned each four spaces into a tab reads as it was written', () => {
  const config = parseConfig('test: x\nagents:\n  reviewer:\n\thost: command\n\trun: ./review.sh\n');
  expect(config.value.agents.reviewer).toMatchObject({ host: 'command', run: './review.sh' });
});

test.each(['The story', 'Export'])('a note under the title "%s" that looks like a field is no task', (title) => {
  const story = `# ${title}\n\nWhat is known:\n\n- The fault is in a.\n- Tests: follow those of b.\n\n${task('a')}`;
  expect(parse({ story })).toMatchObject({ waves: [['a']] });
});
