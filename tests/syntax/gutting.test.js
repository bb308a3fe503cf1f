import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { functionsIn } from '../../src/analysis/changed-functions.ts';
import { gut, spliced } from '../../src/syntax/gutting.ts';
import { parse } from '../../src/syntax/parse.ts';
import { isFunction } from '../../src/syntax/shapes.ts';

async function gutted(path, text, gutting) {
  const source = await parse(path, text);
  const splice = gut(source, functionsIn(source)[0].node, gutting);
  return splice && spliced(text, [splice]);
}

test.each([
  'function f(n) { return n + 1; }',
  'const f = (n = 0) => ({ n });',
  'const f = n => n + 1',
  'const { f } = { f(n) { return n + 1; } };',
  'const { f } = new (class { f = (n) => n + 1 })();',
])('%s can be made to do nothing, to return its argument, and to throw', async (text) => {
  const call = async (gutting) =>
    execFileSync(process.execPath, ['-p', `${await gutted('a.js', text, gutting)}\n;f(5)`], { stdio: 'pipe' });
  expect([`${await call('nothing')}`, `${await call('argument')}`]).toEqual(['undefined\n', '5\n']);
  await expect(call('throw')).rejects.toThrow('gutted by pawl');
});

test.each([
  ['a.py', 'def f(self, n):\n\t"""Doc."""\n\treturn n + 1\n', 'argument', '"""Doc."""\n\treturn n\n\treturn n + 1'],
  ['a.py', 'def f(n): return n + 1\n', 'nothing', 'def f(n): return; return n + 1'],
  ['a.ts', 'const f = (n: number): string => `${n}`;', 'nothing', 'return (undefined as never)'],
  ['a.go', 'package a\nfunc F(n int) (a, b int, err error) { return }', 'argument', 'return n, *new(int), *new(error)'],
  ['a.rs', 'fn f(n: u8) -> Result<u8, E> { Ok(n) }', 'nothing', 'return Ok(Default::default())'],
  ['A.java', 'class A { boolean f(int n) { return n > 1; } }', 'true', 'if (true) { return true; }'],
])('%s: %j is gutted in its own syntax', async (path, text, gutting, has) => {
  expect(await gutted(path, text, gutting)).toContain(has);
});

test.each([
  ['a.go', 'package a\nfunc F(n int) string { return "" }'],
  ['a.js', 'const f = ({ n }) => n + 1;'],
  ['a.py', 'def f(*all):\n    return 1\n'],
])('%s: %j has no argument to return', async (path, text) => {
  expect(await gutted(path, text, 'argument')).toBeUndefined();
});

test.each([
  ['a.go', 'package a\nfunc String() string { return "" }\n', 'nothing', 'text'],
  ['a.go', 'package a\nfunc IsFlag() bool { return true }\n', 'true', 'nothing'],
  ['a.py', 'def is_flag():\n    return False\n', 'false', 'nothing'],
  ['a.js', 'const same = (x) => x;\n', 'argument', 'nothing'],
])('%s: %j is not gutted to what it is already', async (path, text, already, other) => {
  const source = await parse(path, text);
  const [routine] = source.root.all(isFunction);
  expect([gut(source, routine, already), gut(source, routine, other)]).toEqual([undefined, expect.anything()]);
});
