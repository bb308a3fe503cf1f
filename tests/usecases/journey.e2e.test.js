// From a request to a merged pull request, with each decision one command and no file edited by hand.
import { expect, test } from 'vitest';
import { travel } from '../support/journey.js';
import { VENV } from '../support/tools.js';
import { BASE, lacks, nodeTest, TOOLCHAINS } from '../support/world.js';

const PROJECTS = {
  JavaScript: {
    files: BASE,
    test: 'node --test',
    source: (name) => `src/${name}.js`,
    code: (name, factor) => `export const ${name} = (n) => n * ${factor};\n`,
    testFile: (name) => `test/${name}.test.js`,
    tests: (name, factor) =>
      nodeTest(`import { ${name} } from '../src/${name}.js';`, [
        `${name} multiplies`,
        `assert.equal(${name}(7), ${7 * factor})`,
      ]),
  },
  Python: {
    needs: 'pytest',
    files: {
      'pytest.ini': '[pytest]\npythonpath = .\n',
      'tests/test_old.py': 'def test_old():\n    assert len("a") == 1\n',
    },
    test: `${VENV}/bin/python -m pytest -q`,
    source: (name) => `${name}.py`,
    code: (name, factor) => `def ${name}(n):\n    return n * ${factor}\n`,
    testFile: (name) => `tests/test_${name}.py`,
    tests: (name, factor) =>
      `from ${name} import ${name}\n\n\ndef test_${name}():\n    assert ${name}(7) == ${7 * factor}\n`,
  },
  Go: {
    needs: 'go',
    files: { 'go.mod': 'module shop\n\ngo 1.19\n', 'shop.go': 'package shop\n' },
    test: 'go test ./...',
    // Outside the sandbox, Go has the build cache that this machine has warmed.
    config: { sandbox: 'off' },
    env: { GOCACHE: TOOLCHAINS.GOCACHE },
    source: (name) => `${name}.go`,
    code: (name, factor) => `package shop\n\nfunc ${name}(n int) int {\n\treturn n * ${factor}\n}\n`,
    testFile: (name) => `${name}_test.go`,
    tests: (name, factor) =>
      `package shop\n\nimport "testing"\n\nfunc Test_${name}(t *testing.T) {\n\tif ${name}(7) != ${7 * factor} {\n\t\tt.Fatal("wrong")\n\t}\n}\n`,
  },
};

test.for(Object.keys(PROJECTS))(
  'a request in %s becomes a squash that a fresh clone of main verifies',
  async (name, { skip }) => {
    skip(lacks('gh', PROJECTS[name].needs));
    const { commits } = await travel(PROJECTS[name]);
    expect(commits).toMatchObject([
      { status: 'proven', measured: true, reason: expect.stringContaining('squash of g/triple, g/quadruple') },
    ]);
  },
);
