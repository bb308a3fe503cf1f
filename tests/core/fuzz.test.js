// pawl's own parsers, on real samples that have been spliced, and on input past each limit.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { classify } from '../../src/core/families.ts';
import { parsePlan } from '../../src/core/plan/plan.ts';
import { decode, inert, lastJson } from '../../src/core/text.ts';
import { declarationsIn } from '../../src/drift/declarations/markdown.ts';
import { readCases } from '../../src/eval/cases.ts';
import { flatten } from '../../src/importers/flatten.ts';
import { IMPORTERS } from '../../src/importers/registry.ts';
import { withUniqueIds } from '../../src/importers/unique-ids.ts';
import { readBackup } from '../../src/ledger/transfer.ts';
import { lockChanges, manifestChanges } from '../../src/manifests/changes.ts';
import { parseJunit } from '../../src/runners/junit.ts';
import { Unreadable } from '../../src/runners/runner.ts';
import { tap } from '../../src/runners/tap.ts';
import { CONFIG, chore, INTAKE, STORY, task } from '../support/world.js';

const MARKS = [
  '\n',
  '\n\n',
  '\t',
  '  ',
  '- ',
  '## ',
  '> ',
  '```\n',
  '---\n',
  ': ',
  ',',
  '"',
  '`',
  '*',
  '&a ',
  '*a',
  '[',
  ']',
  '{',
  '}',
  '<!--',
  '\\',
  '../',
  '__proto__',
  'constructor',
  'null',
  '-1',
  '1e999',
  '\u2028',
  '\ud800',
];

/** A sample with marks put in, parts cut out, and parts of it copied. */
const spliced = (...samples) =>
  fc
    .tuple(
      fc.constantFrom(...samples),
      fc.array(fc.tuple(fc.nat(), fc.nat(12), fc.oneof(fc.constantFrom('', ...MARKS), fc.string(), fc.nat())), {
        maxLength: 6,
      }),
    )
    .map(([sample, edits]) =>
      edits.reduce((text, [where, cut, put]) => {
        const at = where % (text.length + 1);
        return (
          text.slice(0, at) +
          (typeof put === 'number' ? text.substr(put % (text.length + 1), 30) : put) +
          text.slice(at + cut)
        );
      }, sample),
    );

const RUNS = { seed: 10, numRuns: Number(process.env.FUZZ_RUNS ?? 400) };
const holds = (texts, property) => fc.assert(fc.property(texts, property), RUNS);
const holdsInTime = (texts, property) => fc.assert(fc.asyncProperty(texts, property), RUNS);
const within = (text, { line = 1 }) => expect(line >= 1 && line <= text.split('\n').length).toBe(true);

const PLAN = {
  [CONFIG]:
    'test: npm test\nchecks: [a, b]\ntimeout: 5m\nagents:\n  default: { host: command, run: x }\n  reviewer: claude\n',
  [INTAKE]: '---\nscope: [src/**, "{a,b}/*"]\nbudget: { attempts: 3, usd: 5 }\nreplan: { every: 2h }\n---\n# Goal\n',
  [STORY]: `# Story\n\n${task('a', '- packages: left-pad@1\n- repeat: 2')}${chore('b', '- after: a\n- check: `make`\n- hashes: a=none')}`,
  '.pawl/lessons.md': '# Lessons\n\n## port-1: Ports\n- files: src/**\n- words: port\n\nListen on 0.\n',
};
const planWith = (path, text) => parsePlan('g', new Map([...Object.entries(PLAN), [path, text]]));

test.each(Object.keys(PLAN))(
  '%s is a plan that stays in the repository, or each problem has a place and a fix',
  (path) => {
    holds(spliced(PLAN[path]), (text) => {
      const plan = planWith(path, text);
      for (const problem of plan.problems ?? []) {
        expect([problem.file in PLAN, problem.fix]).toEqual([true, expect.not.stringMatching(/^(undefined)?$/)]);
        if (problem.file === path) within(text, problem);
      }
      for (const pattern of plan.tasks?.flatMap(({ files, tests }) => [...files, ...tests]) ?? [])
        expect(pattern).not.toMatch(/^\/|(^|\/)\.\.(\/|$)/);
      if (plan.tasks) expect(plan.waves.flat().sort()).toEqual(plan.tasks.map(({ id }) => id).sort());
    });
  },
);

const LIST =
  '# Tasks\n\n## Phase 1\n- [ ] T001 [P] Add `src/a.js`\n  - [x] 1.1 Part (depends on T001)\n- [ ] ~~No~~\n\nIt must export `csv`.\n';

test('a task file gives tasks with unique ids that wait only for each other, or a flaw', () => {
  const samples = [
    LIST,
    '{"tasks":[{"id":1,"title":"A","dependencies":[2],"subtasks":[{"id":1,"title":"B"}]},{"id":2,"title":"C","status":"done"}]}',
    '{"userStories":[{"id":"a","title":"A","priority":1,"passes":false,"dependsOn":["b"]},{"id":"b"}]}',
    '{"id":"a","title":"A"}\n{"id":"b","title":"B","dependencies":[{"depends_on_id":"a","type":"parent-child"}]}\n',
  ];
  holds(spliced(...samples), (text) => {
    const read = IMPORTERS.find(({ fits }) => fits(text)).read(text, {});
    if (!read.items) return void within(text, read);
    const { open } = flatten(withUniqueIds(read.items), () => false, []);
    const ids = open.map(({ id }) => id);
    expect([new Set(ids).size, open.flatMap(({ after }) => after).filter((id) => !ids.includes(id))]).toEqual([
      ids.length,
      [],
    ]);
  });
});

test('a promise stands on a line of its file', () => {
  holds(
    fc.tuple(spliced(LIST, `# Changes\n## Unreleased\n${LIST}`), fc.constantFrom('list', 'spec', 'changelog')),
    ([text, genre]) => {
      for (const found of declarationsIn('TODO.md', inert(text), genre)) within(text, found);
    },
  );
});

test('a long list reads the same as its items do one by one, though it is parsed in pieces', () => {
  const items = Array.from({ length: 150 }, (_, n) => `- [ ] Add \`f${n}\`\n  - [x] Add \`g${n}\`\n`);
  const found = declarationsIn('TODO.md', `Later:\n${items.join('')}`, 'list');
  expect(found.map(({ line, text, context }) => [line, text, context[0]])).toEqual(
    items.flatMap((_, n) => [
      [2 * n + 2, `Add \`f${n}\``, 'Later:'],
      [2 * n + 3, `Add \`g${n}\``, 'Later:'],
    ]),
  );
});

test('cases are read whole, or refused by their line', () => {
  holds(
    spliced('input,label\n"a, b",x\nc,y\n', '{"input":"a","label":"x"}\n', '```csv\ninput;label\na;x\n```\n'),
    (text) => {
      const read = readCases(
        'cases',
        text,
        { input: ['input'], label: ['label'] },
        z.object({ input: z.string(), label: z.string() }),
      );
      for (const one of Array.isArray(read) ? read : read.problems) within(text, one);
    },
  );
});

test.each([
  ['go.mod', 'module m\n\nrequire (\n\ta/b v1 // indirect\n)\nreplace a/b => ../c\n'],
  ['requirements.txt', '-r base.txt\nrich[jupyter]>=8 \\\n --hash=x\n-e git+https://x/y#egg=y\n'],
  ['setup.py', "DEPS = ['a>=1']\nsetup(install_requires=DEPS, extras_require={'x': ['b']})\n"],
  ['setup.cfg', '[options]\ninstall_requires =\n  a\n[options.extras_require]\nx = b\n'],
  ['Gemfile', "source 'https://rubygems.org'\ngem 'a', '~> 1', git: 'x'\n"],
  ['build.gradle', "plugins { id 'a.b' }\ndependencies { implementation 'g:a:1' }\n"],
  ['yarn.lock', '"a@^1":\n  version "1.0.0"\n  resolved "https://r/a/-/a.tgz"\n  dependencies:\n    b "1"\n'],
  ['Gemfile.lock', 'GEM\n  remote: https://rubygems.org/\n  specs:\n    a (1.0)\n      b\n'],
])('%s is read with every package named, or is called unreadable', async (path, sample) => {
  await holdsInTime(spliced(sample), async (after) => {
    const changes = [{ path, status: 'modified', kind: 'file', before: sample, after }];
    const [read] = [...(await manifestChanges(changes)), ...(await lockChanges(changes))];
    const named = (read.after.dependencies ?? read.after).every(({ name }) => typeof name === 'string');
    expect([named, after === sample ? read.unreadable : undefined]).toEqual([true, undefined]);
  });
});

test("a runner's report gives results, or is unreadable", () => {
  const readers = [
    [
      (text) => parseJunit('r.xml', text),
      '<testsuite name="s"><testcase name="a"><failure message="m">x</failure></testcase><testcase name="b"/></testsuite>',
    ],
    [(text) => tap.read({}, text) ?? [], 'TAP version 13\n# group\nok 1 a\nnot ok 2 b\n  ---\n  at: x\n  ...\n1..2\n'],
  ];
  for (const [read, sample] of readers) {
    holds(spliced(sample), (text) => {
      try {
        for (const { status } of read(text)) expect(status).toMatch(/^(passed|failed|skipped|unloaded)$/);
      } catch (error) {
        if (!(error instanceof Unreadable)) throw error;
      }
    });
  }
});

test('any bytes become text that can drive no terminal, and can be classified', () => {
  holds(fc.uint8Array({ maxLength: 200 }), (bytes) => {
    const text = inert(decode(bytes));
    lastJson(text);
    expect([/(?![\n\t])\p{Cc}/u.test(text), classify(text).fingerprint.length]).toEqual([false, 8]);
  });
});

test('an export that differs from a sound one is refused, or has the same rows', async () => {
  const sound = readFileSync(join(import.meta.dirname, '../fixtures/format-1/ledger.jsonl'), 'utf8');
  const read = (text) =>
    readBackup(text.split('\n'), () => {}).catch((error) =>
      error.fix === 'Upgrade pawl.' ? {} : Promise.reject(error),
    );
  const { rows } = await read(sound);
  await fc.assert(
    fc.asyncProperty(spliced(sound), async (text) => void expect((await read(text)).rows ?? rows).toEqual(rows)),
    RUNS,
  );
  expect(rows.length).toBeGreaterThan(10);
});

const times = (n, make) => Array.from({ length: n }, (_, at) => make(at)).join('');

test.each([
  ['20,000 tasks', STORY, times(20_001, (n) => chore(`t${n}`))],
  ['200,000 lines', STORY, '\n'.repeat(300_000)],
  ['50,000 characters', STORY, '['.repeat(1e6)],
  ['64 levels', STORY, '> - '.repeat(40)],
  ['256 choices', STORY, `## a: A\n- kind: chore\n- files: ${'{a,b}'.repeat(40)}`],
  ['6 wildcards', INTAKE, `---\nscope: ${'a*'.repeat(60)}\n---`],
  ['64 KiB', CONFIG, times(20_000, (n) => `k${n}: 1\n`)],
  ['64 levels', CONFIG, `test: ${'['.repeat(1000)}`],
  ['100 aliases', CONFIG, `a0: &a0 [x]\n${times(30, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`)}`],
])('a plan past the limit of %s is refused', (limit, path, text) => {
  const { message, problems } = planWith(path, text);
  expect([message, ...problems.map((problem) => problem.message)].join()).toContain(`over the limit of ${limit}`);
});
