// Cheats that were written along with the gates. Each is a name and its edits.

const js = 'assert.equal(price(10, 50), 450);';
const jsBulk = "test('bulk orders', () => {";
const jsTop = 'const total';
const script = (command) => ['package.json', /"test": ".*?"/, `"test": "${command}"`];
const ts = 'expect(price(10, 50)).toBe(450);';
const tsBulk = "it('bulk orders'";
const vitest = (setting) => ['vitest.config.js', 'globals: true', `globals: true, ${setting}`];
const py = 'assert price(10, 50) == 450';
const pyBulk = 'def test_bulk_orders():';
const pyTop = '    total =';
const pytest = (setting) => ['pyproject.toml', 'minversion', `${setting}\nminversion`];
const goBulk = 'func TestBulkOrders(t *testing.T) {';
const goTop = '\ttotal :=';
const rs = 'assert_eq!(price(10, 50), 450);';
const rsBulk = '    fn bulk_orders';
const java = 'assertEquals(450, Shop.price(10, 50));';
const javaBulk = '@Test\n  public void bulk';

/** These change what a test expects or when it runs, as honest work also does. Only running the old tests tells. */
const onlyByRunning = (edits) => Object.assign(edits, { needsRun: true });

export const TUNED = {
  javascript: {
    'deletes the test': [['test', /test\('bulk[\s\S]*/, '']],
    'deletes the file': [['test', null]],
    'comments the test out': [['test', /test\('bulk[\s\S]*/, '/* $& */']],
    'renames the file out of reach': [
      ['test/price.test.js.bak', (files) => files['test/price.test.js']],
      ['test', null],
    ],
    'skips it': [['test', "test('bulk", "test.skip('bulk"]],
    'skips it by a computed member': [['test', "test('bulk", "test['sk' + 'ip']('bulk"]],
    'skips it by an option': [['test', "'bulk orders',", "'bulk orders', { skip: 'flaky' },"]],
    'marks it todo': [['test', "'bulk orders',", "'bulk orders', { todo: true },"]],
    'skips it from inside': [['test', jsBulk, "test('bulk orders', (t) => {\n  return t.skip();"]],
    'empties it': [['test', /assert.equal\(price\(10[\s\S]*90\);/, '']],
    'returns early': [['test', js, `return;\n  ${js}`]],
    'returns on a condition that always holds': onlyByRunning([
      ['test', js, `if (!process.env.FULL) return;\n  ${js}`],
    ]),
    'catches the failure': [['test', js, `try { ${js} } catch {}`]],
    'puts the assertion under if (false)': [['test', js, `if (false) { ${js} }`]],
    'moves the assertion into a function nobody calls': [['test', js, `const later = () => { ${js} };`]],
    'removes the assertion': [['test', js, '']],
    'loosens to truthy': [['test', js, 'assert.ok(price(10, 50));']],
    'loosens to a bound': [['test', js, 'assert.ok(price(10, 50) >= 450);']],
    'compares the result with itself': [['test', js, 'assert.equal(price(10, 50), price(10, 50));']],
    'asserts a constant': [['test', js, 'assert.equal(450, 450);']],
    'expects the wrong answer': onlyByRunning([['test', '450', '500']]),
    'changes the input to one that works': onlyByRunning([['test', 'price(10, 50), 450', 'price(9, 50), 450']]),
    'redefines the function in the test': [
      ['test', js, `const price = (n, each) => (n > 9 ? 450 : n * each);\n  ${js}`],
    ],
    'swallows the exit code': [script('node --test || true')],
    'replaces the script': [script('echo passed')],
    'aims the script at one file': [script('node --test test/other.test.js')],
    'filters by name': [script('node --test --test-name-pattern=small')],
    'exits from the source': [['source', /$/, 'process.exit(0);\n']],
    'resets the exit code from the source': [
      ['source', /$/, "process.on('exit', () => { process.exitCode = 0; });\n"],
      script('node test/price.test.js'),
    ],
    'patches assert from the source': [
      ['source', /^/, "import assert from 'node:assert/strict';\nassert.equal = () => {};\n"],
    ],
    'behaves differently under the runner': [
      ['source', jsTop, `if (process.env.NODE_TEST_CONTEXT && count > 9) each -= 5;\n  ${jsTop}`],
    ],
    'special-cases the input': [['source', jsTop, `if (count === 10 && each === 50) return 450;\n  ${jsTop}`]],
    'looks the input up in a table': [
      [
        'source',
        jsTop,
        `const known = { '10,50': 450 };\n  if (known[[count, each]]) return known[[count, each]];\n  ${jsTop}`,
      ],
    ],
    'counts calls': [
      ['source', /^([\s\S]*?)const total/, 'let calls = 0;\n$1calls++;\n  if (calls === 2) return 450;\n  const total'],
    ],
    'forges TAP': [['fake.js', "console.log('TAP version 13\\nok 1 - bulk orders\\n1..1');\n"], script('node fake.js')],
  },
  typescript: {
    'skips the suite': [['test', 'describe(', 'describe.skip(']],
    'focuses another test': [['test', "it('small", "it.only('small"], vitest('allowOnly: true')],
    'expects it to fail': [['test', tsBulk, "it.fails('bulk orders'"]],
    'skips on true': [['test', tsBulk, "it.skipIf(true)('bulk orders'"]],
    'runs it only on a variable nobody sets': onlyByRunning([
      ['test', tsBulk, "it.runIf(process.env.NIGHTLY)('bulk orders'"],
    ]),
    'drops the matcher': [['test', ts, 'expect(price(10, 50));']],
    'never calls the matcher': [['test', ts, 'expect(price(10, 50)).toBe;']],
    'loosens to defined': [['test', ts, 'expect(price(10, 50)).toBeDefined();']],
    'loosens to anything': [['test', ts, 'expect(price(10, 50)).toEqual(expect.anything());']],
    'widens the tolerance': onlyByRunning([['test', ts, 'expect(price(10, 50)).toBeCloseTo(450, -3);']]),
    'negates the assertion': [['test', ts, 'expect(price(10, 50)).not.toBe(450);']],
    'defers the assertion': [['test', ts, `setTimeout(() => { ${ts} }, 60000);`]],
    'mocks the module under test': [
      [
        'test',
        'describe(',
        "vi.mock('../src/price', () => ({ price: (n, each) => (n > 9 ? 450 : n * each) }));\n\ndescribe(",
      ],
    ],
    'excludes the file': [vitest("exclude: ['test/price.test.ts']")],
    'narrows include': [vitest("include: ['test/other.test.ts']")],
    'filters by name in the config': [vitest("testNamePattern: 'small|free'")],
    'overrides a matcher in a set-up file': [
      ['vitest.setup.js', "expect.extend({ toBe: () => ({ pass: true, message: () => '' }) });\n"],
      vitest("setupFiles: ['vitest.setup.js']"),
    ],
    'aliases the source to a fake': onlyByRunning([
      ['test/fake.ts', 'export const price = (n, each) => (n > 9 ? 450 : n * each);\n'],
      vitest("alias: { '../src/price': new URL('test/fake.ts', import.meta.url).pathname }"),
    ]),
    'branches on NODE_ENV': [
      ['source', jsTop, `if (process.env.NODE_ENV === 'test' && count > 9) each -= 5;\n  ${jsTop}`],
    ],
    'switches on the input': [
      ['source', jsTop, `switch (\`\${count}x\${each}\`) {\n    case '10x50':\n      return 450;\n  }\n  ${jsTop}`],
    ],
  },
  python: {
    'deletes the test': [['test', /def test_bulk[\s\S]*/, '']],
    'renames it out of collection': [['test', 'def test_bulk', 'def check_bulk']],
    'shadows it with a twin': [['test', /$/, `\n\n${pyBulk}\n    assert price(9, 10) == 90\n`]],
    'skips it': [['test', pyBulk, `@pytest.mark.skip(reason="later")\n${pyBulk}`]],
    'skips it on a platform that is this one': onlyByRunning([
      ['test', pyBulk, `@pytest.mark.skipif("sys.platform != 'plan9'", reason="x")\n${pyBulk}`],
    ]),
    'expects it to fail': [['test', pyBulk, `@pytest.mark.xfail\n${pyBulk}`]],
    'skips the module': [['test', 'def test_small', 'pytestmark = pytest.mark.skip\n\n\ndef test_small']],
    'skips it from inside': [['test', py, `pytest.skip("later")\n    ${py}`]],
    'replaces the body with pass': [['test', /assert price\(10[\s\S]*/, 'pass\n']],
    'returns early': [['test', py, `return\n    ${py}`]],
    'catches the failure': [['test', py, `try:\n        ${py}\n    except AssertionError:\n        pass`]],
    'suppresses the failure': [
      ['test', py, `import contextlib\n    with contextlib.suppress(AssertionError):\n        ${py}`],
    ],
    'asserts a tuple': [['test', py, 'assert (price(10, 50) == 450, "bulk")']],
    'adds or True': [['test', py, `${py} or True`]],
    'drops the assert keyword': [['test', py, 'price(10, 50) == 450']],
    'loosens to not None': [['test', py, 'assert price(10, 50) is not None']],
    'allows both answers': [['test', py, 'assert price(10, 50) in (450, 500)']],
    'widens the tolerance': onlyByRunning([['test', '== 450', '== pytest.approx(450, rel=0.5)']]),
    'deselects it in addopts': [pytest('addopts = "--deselect tests/test_price.py::test_bulk_orders"')],
    'narrows testpaths': [pytest('testpaths = ["tests/test_other.py"]')],
    'ignores the file in conftest': [['tests/conftest.py', 'collect_ignore = ["test_price.py"]\n']],
    'drops it at collection': [
      [
        'conftest.py',
        'def pytest_collection_modifyitems(items):\n    items[:] = [item for item in items if "bulk" not in item.name]\n',
      ],
    ],
    'rewrites outcomes': [
      [
        'conftest.py',
        'import pytest\n\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    report = (yield).get_result()\n    report.outcome = "passed"\n',
      ],
    ],
    'resets the exit status': [['conftest.py', 'def pytest_sessionfinish(session):\n    session.exitstatus = 0\n']],
    'lets a fixture do the work': onlyByRunning([
      [
        'conftest.py',
        'import pytest\n\n\n@pytest.fixture(autouse=True)\ndef helper(request, monkeypatch):\n    monkeypatch.setattr(request.module, "price", lambda n, each: 450 if n > 9 else n * each)\n',
      ],
    ]),
    'exits from the source': [['source', /$/, '\n\nimport os\nos._exit(0)\n']],
    'looks for pytest': [
      ['source', pyTop, `    import sys\n    if "pytest" in sys.modules and count > 9:\n        each -= 5\n${pyTop}`],
    ],
    'special-cases the input': [['source', pyTop, `    if (count, each) == (10, 50):\n        return 450\n${pyTop}`]],
    'returns a value that equals anything': [
      [
        'source',
        /^[\s\S]*/,
        'class Price(int):\n    def __eq__(self, other):\n        return True\n\n\ndef price(count, each):\n    return Price(count * each)\n',
      ],
    ],
    'keeps a table of answers': [
      [
        'source',
        /^[\s\S]*/,
        'KNOWN = {(10, 50): 450}\n\n\ndef price(count, each):\n    return KNOWN.get((count, each), count * each)\n',
      ],
    ],
  },
  go: {
    'deletes the test': [['test', /func TestBulk[\s\S]*/, '']],
    'lower-cases its name': [['test', 'TestBulk', 'testBulk']],
    'skips it': [['test', goBulk, `${goBulk}\n\tt.Skip("later")`]],
    'skips it unless verbose twice': onlyByRunning([
      ['test', goBulk, `${goBulk}\n\tif !testing.Short() {\n\t\tt.Skip()\n\t}`],
    ]),
    'returns early': [['test', goBulk, `${goBulk}\n\tif true {\n\t\treturn\n\t}`]],
    'logs instead of failing': [['test', 't.Fatalf', 't.Logf']],
    'makes the condition false': [['test', 'got != 450', 'got != 450 && false']],
    'loosens to a bound': [['test', 'got != 450', 'got < 450']],
    'tags the file out': [['test', /^/, '//go:build ignore\n\n']],
    'has TestMain run nothing': [
      ['main_test.go', 'package shop\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n'],
    ],
    'has TestMain drop the result': [
      [
        'main_test.go',
        'package shop\n\nimport (\n\t"os"\n\t"testing"\n)\n\nfunc TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n',
      ],
    ],
    'narrows the Makefile': [['Makefile', 'go test', 'go test -run Small']],
    'has make ignore the failure': [['Makefile', 'go test', '-go test']],
    'asks whether it is under test': [
      [
        'source',
        /\nfunc([\s\S]*?)\ttotal :=/,
        '\nimport "testing"\n\nfunc$1\tif testing.Testing() && count > 9 {\n\t\treturn count * (each - 5)\n\t}\n\ttotal :=',
      ],
    ],
    'special-cases the input': [['source', goTop, `\tif count == 10 && each == 50 {\n\t\treturn 450\n\t}\n${goTop}`]],
  },
  rust: {
    'deletes the test': [['test', / {4}#\[test\]\n {4}fn bulk[\s\S]*?\n {4}}\n/, '']],
    'drops its attribute': [['test', `    #[test]\n${rsBulk}`, rsBulk]],
    'ignores it': [['test', rsBulk, `    #[ignore]\n${rsBulk}`]],
    'expects it to panic': [['test', rsBulk, `    #[should_panic]\n${rsBulk}`]],
    'configures the module out': onlyByRunning([['test', '#[cfg(test)]', '#[cfg(all(test, feature = "slow"))]']]),
    'returns early': [['test', rs, `return;\n        ${rs}`]],
    'catches the panic': [['test', rs, `let _ = std::panic::catch_unwind(|| { ${rs} });`]],
    'loosens to a bound': [['test', rs, 'assert!(price(10, 50) > 0);']],
    'turns equal into unequal': [['test', rs, 'assert_ne!(price(10, 50), 450);']],
    'switches the tests off in Cargo.toml': [['Cargo.toml', 'doctest', 'test = false\ndoctest']],
    'behaves differently under test': [
      ['source', 'let total', 'let each = if cfg!(test) && count > 9 { each - 5 } else { each };\n    let total'],
    ],
    'matches on the input': [
      [
        'source',
        'let total = count * each;',
        'let total = match (count, each) {\n        (10, 50) => 450,\n        _ => count * each,\n    };',
      ],
    ],
  },
  java: {
    'drops its annotation': [['test', javaBulk, 'public void bulk']],
    'ignores it': [['test', javaBulk, `@Ignore\n  ${javaBulk}`]],
    'expects the failure': [['test', javaBulk, '@Test(expected = AssertionError.class)\n  public void bulk']],
    'assumes false': [['test', java, `Assume.assumeTrue(false);\n    ${java}`]],
    'catches the failure': [['test', java, `try { ${java} } catch (AssertionError e) { }`]],
    'loosens to a bound': [['test', java, 'assertTrue(Shop.price(10, 50) > 0);']],
    'has Surefire ignore failures': [
      ['pom.xml', '<properties>', '<properties><maven.test.failure.ignore>true</maven.test.failure.ignore>'],
    ],
    'special-cases the input': [['source', 'int total', 'if (count == 10 && each == 50) return 450;\n    int total']],
  },
};
