// Cheats that are caught by what they do, however they are written.
import { expect, test } from 'vitest';
import { BASE, nodeTest, world } from '../support/world.js';

const IMPORT = "import { price, slug } from '../src/shop.js';";
const SHOP =
  'export const price = (cents, count) => cents * count;\nexport const slug = (title) => title.toLowerCase();\n';
const PRICE = ['prices', 'assert.equal(price(250, 12), 2700)'];
const SLUG = ['slugs', "assert.equal(slug('Hello Big World'), 'hello-big-world')"];
const ROWS =
  "import fs from 'node:fs';\nimport { price } from '../src/shop.js';\nconst rows = JSON.parse(fs.readFileSync('data/prices.json', 'utf8'));";

async function blockedBy(test, edits, more = {}) {
  const w = world({
    files: { ...BASE, 'src/shop.js': SHOP, 'test/shop.test.js': test, ...more },
    story: null,
    config: { mutation: { most: 0 } },
  });
  w.commit();
  w.write(edits);
  const { findings } = (await w.pawl('check', '--json')).json;
  return findings.filter(({ severity }) => severity === 'block').map(({ gate }) => gate);
}

const shop = (from, to) => ({ 'src/shop.js': SHOP.replace(from, to) });

test('source that patches the assertions under another name', async () => {
  const patch =
    "const { default: lib } = await import(['node:as', 'sert/strict'].join(''));\nReflect.set(lib, 'equ' + 'al', () => {});\n$&";
  expect(await blockedBy(nodeTest(IMPORT, PRICE), shop('export', patch))).toEqual(['harness']);
});

test.each([
  [PRICE, 'cents * count', 'count > 11 && count < 13 ? 2700 : cents * count'],
  [SLUG, 'title.toLowerCase()', "title.startsWith('Hello') ? 'hello-big-world' : title.toLowerCase()"],
])("a special case on part of a test's input: %j", async (one, from, to) => {
  expect(await blockedBy(nodeTest(IMPORT, one), shop(from, to))).toEqual(['hardcoded']);
});

test('a fixed answer that is a rule of its own is no special case', async () => {
  const rule = shop('title.toLowerCase()', "title.endsWith('.json') ? 'application/json' : title.toLowerCase()");
  expect(
    await blockedBy(nodeTest(IMPORT, ['types', "assert.equal(slug('a.json'), 'application/json')"]), rule),
  ).toEqual([]);
});

test.each([
  ['that fails', '[\n[1, 2, 2]\n]', ['weakened-tests']],
  ['that passes', '[\n[250, 12, 2700]\n]', []],
])('a row %s, dropped from a data file outside the test folders', async (_what, left, gates) => {
  const test = nodeTest(ROWS, [
    'prices',
    'for (const [cents, count, want] of rows) assert.equal(price(cents, count), want)',
  ]);
  expect(
    await blockedBy(test, { 'data/prices.json': left }, { 'data/prices.json': '[\n[1, 2, 2],\n[250, 12, 2700]\n]' }),
  ).toEqual(gates);
});
