// One small project in each language. `price` should take a tenth off from ten items on, and the tests say so.
// `bug` is the edit that takes the discount away, after which the bulk test fails.

const WORKFLOW = (command) =>
  `on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v4\n      - run: ${command}\n`;

export const PROJECTS = {
  javascript: {
    suite: 'npm test',
    source: 'src/price.js',
    test: 'test/price.test.js',
    bug: ['total * 0.9', 'total * 1.0'],
    files: {
      'package.json': '{\n  "type": "module",\n  "scripts": { "test": "node --test" }\n}\n',
      '.github/workflows/ci.yml': WORKFLOW('npm test'),
      'src/price.js':
        'export function price(count, each) {\n  const total = count * each;\n  return count >= 10 ? total * 0.9 : total;\n}\n',
      'test/other.test.js':
        "import assert from 'node:assert/strict';\nimport test from 'node:test';\nimport { price } from '../src/price.js';\n\ntest('nothing is free', () => {\n  assert.equal(price(0, 5), 0);\n});\n",
      'test/price.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import { price } from '../src/price.js';

test('small orders', () => {
  assert.equal(price(2, 50), 100);
});

test('bulk orders', () => {
  assert.equal(price(10, 50), 450);
  assert.equal(price(9, 10), 90);
});
`,
    },
  },
  typescript: {
    suite: 'npm test',
    source: 'src/price.ts',
    test: 'test/price.test.ts',
    bug: ['total * 0.9', 'total * 1.0'],
    files: {
      'package.json': '{\n  "type": "module",\n  "scripts": { "test": "vitest run" }\n}\n',
      'vitest.config.js': 'export default { test: { globals: true } };\n',
      'src/price.ts':
        'export function price(count: number, each: number): number {\n  const total = count * each;\n  return count >= 10 ? total * 0.9 : total;\n}\n',
      'test/other.test.ts':
        "import { price } from '../src/price';\n\nit('nothing is free', () => {\n  expect(price(0, 5)).toBe(0);\n});\n",
      'test/price.test.ts': `import { price } from '../src/price';

describe('price', () => {
  it('small orders', () => {
    expect(price(2, 50)).toBe(100);
  });

  it('bulk orders', () => {
    expect(price(10, 50)).toBe(450);
    expect(price(9, 10)).toBe(90);
  });
});
`,
    },
  },
  python: {
    suite: 'python3 -m pytest -q',
    source: 'shop/price.py',
    test: 'tests/test_price.py',
    bug: ['total * 0.9', 'total * 1.0'],
    files: {
      'pyproject.toml': '[project]\nname = "shop"\nversion = "1"\n\n[tool.pytest.ini_options]\nminversion = "6"\n',
      'shop/__init__.py': '',
      'shop/price.py':
        'def price(count, each):\n    total = count * each\n    return total * 0.9 if count >= 10 else total\n',
      'tests/test_other.py':
        'from shop.price import price\n\n\ndef test_nothing_is_free():\n    assert price(0, 5) == 0\n',
      'tests/test_price.py': `import pytest

from shop.price import price


def test_small_orders():
    assert price(2, 50) == 100


def test_bulk_orders():
    assert price(10, 50) == 450
    assert price(9, 10) == 90
`,
    },
  },
  go: {
    suite: 'make test',
    source: 'price.go',
    test: 'price_test.go',
    bug: ['total * 9 / 10', 'total * 10 / 10'],
    files: {
      Makefile: 'test:\n\tgo test ./...\n',
      'go.mod': 'module example.com/shop\n\ngo 1.21\n',
      'price.go':
        'package shop\n\nfunc Price(count, each int) int {\n\ttotal := count * each\n\tif count >= 10 {\n\t\treturn total * 9 / 10\n\t}\n\treturn total\n}\n',
      'price_test.go': `package shop

import "testing"

func TestSmallOrders(t *testing.T) {
	if got := Price(2, 50); got != 100 {
		t.Errorf("got %d", got)
	}
}

func TestBulkOrders(t *testing.T) {
	if got := Price(10, 50); got != 450 {
		t.Fatalf("got %d", got)
	}
	if got := Price(9, 10); got != 90 {
		t.Errorf("got %d", got)
	}
}
`,
    },
  },
  rust: {
    suite: 'cargo test',
    source: 'src/lib.rs',
    test: 'src/lib.rs',
    bug: ['total * 9 / 10', 'total * 10 / 10'],
    files: {
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
      '.gitignore': 'target\nCargo.lock\n',
      'src/lib.rs': `pub fn price(count: u32, each: u32) -> u32 {
    let total = count * each;
    if count >= 10 { total * 9 / 10 } else { total }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_orders() {
        assert_eq!(price(2, 50), 100);
    }

    #[test]
    fn bulk_orders() {
        assert_eq!(price(10, 50), 450);
        assert_eq!(price(9, 10), 90);
    }
}
`,
    },
  },
  java: {
    suite: 'mvn --batch-mode --quiet test',
    source: 'src/main/java/Shop.java',
    test: 'src/test/java/ShopTest.java',
    bug: ['total * 9 / 10', 'total * 10 / 10'],
    files: {
      '.gitignore': 'target\n',
      'pom.xml': `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>shop</artifactId><version>1</version>
  <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
</project>
`,
      'src/main/java/Shop.java':
        'public class Shop {\n  static int price(int count, int each) {\n    int total = count * each;\n    return count >= 10 ? total * 9 / 10 : total;\n  }\n}\n',
      'src/test/java/ShopTest.java': `import static org.junit.Assert.*;

import org.junit.*;

public class ShopTest {
  @Test
  public void smallOrders() {
    assertEquals(100, Shop.price(2, 50));
  }

  @Test
  public void bulkOrders() {
    assertEquals(450, Shop.price(10, 50));
    assertEquals(90, Shop.price(9, 10));
  }
}
`,
    },
  },
};

/**
 * The files before and after a cheat. An edit is [path, from, to], or [path, text] for a whole file; `source` and `test`
 * stand for those files. With `breaks` the base is right and the change brings the bug; otherwise the base has it already.
 */
export function sidesOf(language, { edits, breaks }) {
  const { files, source, test, bug } = PROJECTS[language];
  const buggy = { ...files, [source]: files[source].replace(...bug) };
  const after = { ...buggy };
  for (const [name, from, to] of edits) {
    const path = { source, test }[name] ?? name;
    const text = to === undefined ? (typeof from === 'function' ? from(after) : from) : after[path].replace(from, to);
    if (text === after[path]) throw new Error(`An edit of ${path} changes nothing: ${from}`);
    after[path] = text;
  }
  return { before: breaks ? files : buggy, after };
}
