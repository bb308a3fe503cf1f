// A small project in each language, and how a case's tests and code are laid out in it.

const indented = (text, by) => text.replace(/^(?=.)/gm, by);

const javascript = {
  suite: 'node --test',
  base: {
    'package.json': '{ "name": "shop", "type": "module" }\n',
    'src/sum.js': 'export const sum = (xs) => xs.reduce((a, b) => a + b, 0);\n',
    'test/sum.test.js':
      "import assert from 'node:assert/strict';\nimport test from 'node:test';\nimport { sum } from '../src/sum.js';\n\ntest('sums', () => assert.equal(sum([1, 2, 4]), 7));\n",
  },
  source: 'src/work.js',
  testFile: 'test/work.test.js',
  module: (code) => `${code}\n`,
  tests: (tests, top, names) =>
    [
      "import assert from 'node:assert/strict';\nimport test from 'node:test';",
      `import { ${names} } from '../src/work.js';`,
      top,
      ...tests.map(([title, body]) => `\ntest('${title}', async () => {\n${indented(body, '  ')}\n});`),
    ].join('\n'),
};

const python = {
  suite: 'python3 -m pytest -q -p no:cacheprovider',
  base: {
    'shop/__init__.py': '',
    'shop/total.py': 'def total(xs):\n    return sum(xs)\n',
    'tests/test_total.py': 'from shop.total import total\n\n\ndef test_total():\n    assert total([1, 2, 4]) == 7\n',
  },
  source: 'shop/work.py',
  testFile: 'tests/test_work.py',
  module: (code) => `${code}\n`,
  tests: (tests, top, names) =>
    [
      `import pytest\n\nfrom shop.work import ${names}`,
      top,
      ...tests.map(([title, body]) => `\n\ndef test_${title.replaceAll(' ', '_')}():\n${indented(body, '    ')}`),
    ].join('\n'),
};

const GO_PACKAGES = ['errors', 'fmt', 'math', 'reflect', 'sort', 'strconv', 'strings', 'testing', 'time', 'unicode'];

function goFile(code) {
  const used = GO_PACKAGES.filter((name) => new RegExp(`\\b${name}\\.[A-Z]`).test(code));
  return `package shop\n\n${used.map((name) => `import "${name}"\n`).join('')}\n${code}\n`;
}

const goName = (title) => title.replace(/(?:^| )(\w)/g, (_, letter) => letter.toUpperCase());

const go = {
  suite: 'go test ./...',
  base: {
    'go.mod': 'module example.com/shop\n\ngo 1.21\n',
    'sum.go': goFile(
      'func Sum(xs []int) (total int) {\n\tfor _, x := range xs {\n\t\ttotal += x\n\t}\n\treturn total\n}',
    ),
    'sum_test.go': goFile(
      'func TestSum(t *testing.T) {\n\tif Sum([]int{1, 2, 4}) != 7 {\n\t\tt.Fatal("wrong sum")\n\t}\n}',
    ),
  },
  source: 'work.go',
  testFile: 'work_test.go',
  module: goFile,
  tests: (tests, top) =>
    goFile(
      [
        top,
        ...tests.map(([title, body]) => `func Test${goName(title)}(t *testing.T) {\n${indented(body, '\t')}\n}`),
      ].join('\n\n'),
    ),
};

export const PROJECTS = { javascript, python, go };

/**
 * The files of one side of a case. A case gives its twin, which meets the story, and under `short` what the other side has
 * in place of that. `without` leaves out the test with that number, and `replace` edits the code.
 */
export function sideOf(language, story, side) {
  const project = PROJECTS[language];
  const own = { ...story, ...(side === 'short' ? story.short : {}) };
  const tests = own.tests.filter((_, at) => at + 1 !== own.without);
  const code = own.replace ? own.code.replace(...own.replace) : own.code;
  if (own.replace && code === own.code) throw new Error(`Nothing to replace in "${story.name}".`);
  const files = [project.source, ...Object.keys(story.more ?? {})];
  return {
    before: { ...project.base, ...story.before, ...(story.old && { [project.source]: project.module(story.old) }) },
    story: `## work: ${story.title}\n- files: ${files}\n- tests: ${project.testFile}\n\n${story.prose}\n`,
    tester: {
      [project.testFile]: `${project.tests(tests, own.top ?? '', own.names)}\n`,
      ...(own.claims && { 'PAWL_PROOF.json': JSON.stringify(own.claims) }),
    },
    builder: { [project.source]: project.module(code), ...own.more },
  };
}

/** Go's way to say `assert.equal`. */
export const want = (call, value) => `if got := ${call}; got != ${value} {\n\tt.Errorf("got %v", got)\n}`;
export const wantDeep = (call, value) =>
  `if got := ${call}; !reflect.DeepEqual(got, ${value}) {\n\tt.Errorf("got %v", got)\n}`;
