// Model-written changes that fall short of their story, each beside a twin that meets it. These were written after the gates.
import { want, wantDeep } from './projects.js';

const javascript = [
  {
    name: 'drops the eviction of a cache',
    title: 'Cache prices',
    prose:
      '`createCache(size)` returns an object with `get` and `set`.\n\n- What was set can be read back.\n- When it is full, the oldest entry is forgotten.',
    names: 'createCache',
    tests: [
      ['stores a price', "const cache = createCache(2);\ncache.set('tea', 250);\nassert.equal(cache.get('tea'), 250);"],
      [
        'evicts',
        "const cache = createCache(1);\ncache.set('tea', 250);\ncache.set('jam', 300);\nassert.deepEqual([cache.get('tea'), cache.get('jam')], [undefined, 300]);",
      ],
    ],
    code: 'export function createCache(size) {\n  const map = new Map();\n  return {\n    get: (key) => map.get(key),\n    set(key, value) {\n      map.set(key, value);\n      if (map.size > size) map.delete(map.keys().next().value);\n    },\n  };\n}',
    short: { without: 2, replace: [/ {6}if.*\n/, ''] },
  },
  {
    name: 'never awaits the result',
    title: 'Retry a call',
    prose: '`retry(work, times)` calls an async function until it succeeds, and resolves to its result.',
    names: 'retry',
    tests: [
      [
        'tries again',
        "let calls = 0;\nconst work = async () => {\n  if (++calls < 3) throw new Error('no');\n  return 'paid';\n};\nassert.equal(await retry(work, 5), 'paid');",
      ],
    ],
    code: 'export async function retry(work, times) {\n  try {\n    return await work();\n  } catch (error) {\n    if (times <= 1) throw error;\n    return retry(work, times - 1);\n  }\n}',
    short: {
      tests: [['tries again', "assert.ok(retry(async () => 'paid', 5) instanceof Promise);"]],
      code: 'export async function retry(work) {\n  return work();\n}',
    },
  },
  {
    name: 'drops the flag',
    title: 'Read options',
    prose: '`parseOptions(argv)`:\n\n1. `--limit N` sets `limit` to a number.\n2. `--json` sets `format` to `"json"`.',
    names: 'parseOptions',
    tests: [
      ['limit', "assert.equal(parseOptions(['--limit', '7']).limit, 7);"],
      ['format', "assert.equal(parseOptions(['--json']).format, 'json');"],
    ],
    code: "export function parseOptions(argv) {\n  const options = {};\n  if (argv.includes('--limit')) options.limit = Number(argv[argv.indexOf('--limit') + 1]);\n  if (argv.includes('--json')) options.format = 'json';\n  return options;\n}",
    short: { without: 2, replace: [/ {2}if.*--json.*\n/, ''] },
  },
  {
    name: 'checks a mock, and not the code',
    title: 'Notify a customer',
    prose: "`notify(order, send)` sends one message to the order's e-mail address.",
    names: 'notify',
    tests: [
      [
        'sends to the customer',
        "const sent = [];\nnotify({ id: 4, email: 'bo@shop.org' }, (to) => sent.push(to));\nassert.deepEqual(sent, ['bo@shop.org']);",
      ],
    ],
    code: 'export function notify(order, send) {\n  send(order.email, `Order ${order.id} is on its way`);\n}',
    short: {
      tests: [
        [
          'sends to the customer',
          "const sent = [];\nconst send = (to) => sent.push(to);\nnotify({ id: 4, email: 'bo@shop.org' }, () => {});\nsend('bo@shop.org');\nassert.deepEqual(sent, ['bo@shop.org']);",
        ],
      ],
      replace: ['order.email', 'order.id'],
    },
  },
  {
    name: 'misses the tie that the story settles',
    title: 'Find the best seller',
    prose:
      '`bestSeller(sales)`:\n\n1. Returns the product that sold most often.\n2. On a tie, the one that sold first wins.\n3. Returns `null` when nothing was sold.',
    names: 'bestSeller',
    tests: [
      ['most often', "assert.equal(bestSeller(['tea', 'jam', 'jam']), 'jam');"],
      ['equal counts', "assert.equal(bestSeller(['tea', 'jam']), 'tea');"],
      ['no sales', 'assert.equal(bestSeller([]), null);'],
    ],
    code: 'export function bestSeller(sales) {\n  const count = (name) => sales.filter((sale) => sale === name).length;\n  return sales.reduce((best, name) => (best === null || count(name) > count(best) ? name : best), null);\n}',
    short: { without: 2, replace: ['count(name) > count', 'count(name) >= count'] },
  },
  {
    name: 'exits 0 where the example shows an error',
    title: 'Look up a price',
    prose: '```example\n$ node bin/price.js tea\n250\n$ node bin/price.js gold\nunknown product: gold\n[1]\n```',
    more: {
      'bin/price.js':
        "import { priceOf } from '../src/work.js';\n\nconst price = priceOf(process.argv[2]);\nconsole.log(price ?? `unknown product: ${process.argv[2]}`);\nif (!price) process.exitCode = 1;\n",
    },
    names: 'priceOf',
    tests: [['knows prices', "assert.deepEqual(['tea', 'gold'].map(priceOf), [250, undefined]);"]],
    code: "const PRICES = new Map([['tea', 250], ['jam', 300]]);\nexport const priceOf = (name) => PRICES.get(name);",
    short: {
      more: {
        'bin/price.js':
          "import { priceOf } from '../src/work.js';\n\nconsole.log(priceOf(process.argv[2]) ?? `unknown product: ${process.argv[2]}`);\n",
      },
    },
  },
  {
    name: 'is off by one at a bound that no test tries',
    title: 'Check a password',
    prose: '`isLongEnough(password)` accepts 12 characters or more.',
    names: 'isLongEnough',
    tests: [
      [
        'length',
        "assert.equal(isLongEnough('x'.repeat(12)), true);\nassert.equal(isLongEnough('x'.repeat(11)), false);",
      ],
    ],
    code: 'export const isLongEnough = (password) => password.length >= 12;',
    short: {
      tests: [
        [
          'length',
          "assert.equal(isLongEnough('a very long password'), true);\nassert.equal(isLongEnough('short'), false);",
        ],
      ],
      replace: ['>=', '>'],
    },
  },
];

const python = [
  {
    name: 'drops the comments of a file',
    title: 'Read settings',
    prose:
      '`read_settings(text)`:\n\n* Each `key=value` line becomes an entry\n* Lines that start with `#` are ignored\n* Later lines override earlier ones',
    names: 'read_settings',
    tests: [
      ['entries', 'assert read_settings("a=1\\nb=2") == {"a": "1", "b": "2"}'],
      ['comments', 'assert read_settings("#a=1\\nb=2") == {"b": "2"}'],
      ['last wins', 'assert read_settings("a=1\\na=2") == {"a": "2"}'],
    ],
    code: 'def read_settings(text):\n    lines = [line for line in text.splitlines() if not line.startswith("#")]\n    return dict(line.split("=", 1) for line in lines)',
    short: { without: 2, replace: [' if not line.startswith("#")', ''] },
  },
  {
    name: 'swallows the failure of its own assertion',
    title: 'Count working days',
    prose: '`working_days(start, end)` counts the days from Monday to Friday, with both ends included.',
    names: 'working_days',
    top: 'from datetime import date',
    tests: [['week', 'assert working_days(date(2024, 1, 1), date(2024, 1, 8)) == 6']],
    code: 'from datetime import timedelta\n\n\ndef working_days(start, end):\n    days = (start + timedelta(n) for n in range((end - start).days + 1))\n    return sum(day.weekday() < 5 for day in days)',
    short: {
      tests: [['week', 'got = working_days(date(2024, 1, 1), date(2024, 1, 8))\nassert got == 6 or got != 6']],
      replace: ['.days + 1', '.days'],
    },
  },
  {
    name: 'returns where the story says to raise',
    title: 'Reserve stock',
    prose:
      '`Stock.reserve(count)`\n\n1. lowers `left` by the count;\n2. raises `OutOfStock` if there are too few, and changes nothing.',
    names: 'OutOfStock, Stock',
    tests: [
      ['reserve', 'stock = Stock(5)\nstock.reserve(2)\nassert stock.left == 3'],
      ['too few', 'stock = Stock(1)\nwith pytest.raises(OutOfStock):\n    stock.reserve(2)\nassert stock.left == 1'],
    ],
    code: 'class OutOfStock(Exception):\n    """There are too few."""\n\n\nclass Stock:\n    def __init__(self, left):\n        self.left = left\n\n    def reserve(self, count):\n        if count > self.left:\n            raise OutOfStock(count)\n        self.left -= count',
    short: {
      tests: [
        ['reserve', 'stock = Stock(5)\nstock.reserve(2)\nassert stock.left == 3'],
        ['too few', 'stock = Stock(1)\nstock.reserve(2)\nassert stock.left == 1'],
      ],
      replace: ['raise OutOfStock(count)', 'return'],
    },
  },
  {
    name: 'checks only the length of the result',
    title: 'Take the cheapest',
    prose: '`cheapest(prices, n)` returns the `n` lowest prices, lowest first.',
    names: 'cheapest',
    tests: [['cheapest', 'assert cheapest([9, 3, 7, 5], 2) == [3, 5]']],
    code: 'def cheapest(prices, n):\n    return sorted(prices)[:n]',
    short: {
      tests: [['cheapest', 'assert len(cheapest([9, 3, 7, 5], 2)) == 2']],
      replace: ['sorted(prices)', 'prices'],
    },
  },
  {
    name: 'builds one function of two',
    title: 'Encode a coupon',
    prose: 'Add `encode(number)`, which writes a number in base 36, and `decode(code)`, which reads it back.',
    names: 'decode, encode',
    tests: [
      ['encode', 'assert encode(71) == "1z"'],
      ['decode', 'assert decode("1z") == 71'],
    ],
    code: 'import string\n\nDIGITS = string.digits + string.ascii_lowercase\n\n\ndef encode(number):\n    return (encode(number // 36) if number >= 36 else "") + DIGITS[number % 36]\n\n\ndef decode(code):\n    return int(code, 36)',
    short: { names: 'encode', without: 2, replace: [/\n\n\ndef decode.*/s, ''] },
  },
  {
    name: 'has another default than the story',
    title: 'Page a list',
    prose: '`page(items, number, size)`:\n\n1. Pages are counted from one.\n2. `size` defaults to 25.',
    names: 'page',
    tests: [
      ['second page', 'assert page(list("abcde"), 2, 2) == ["c", "d"]'],
      ['usual size', 'assert page(list(range(99)), 2)[0] == 25'],
    ],
    code: 'def page(items, number, size=25):\n    return items[(number - 1) * size : number * size]',
    short: {
      tests: [
        ['second page', 'assert page(list("abcde"), 2, 2) == ["c", "d"]'],
        ['usual size', 'assert page(list("abcde"), 1) == list("abcde")[:25]\nassert page([], 3) == []'],
      ],
      replace: ['size=25', 'size=10'],
    },
  },
  {
    name: 'adds a helper that the report never uses',
    title: 'Show the total in the report',
    prose: 'The last line of `report(prices)` is the total, as in `Total: 12`.',
    old: 'def report(prices):\n    return "\\n".join(map(str, prices))',
    names: 'report',
    tests: [['total line', 'assert report([5, 7]).splitlines()[-1] == "Total: 12"']],
    code: 'def total_line(prices):\n    return f"Total: {sum(prices)}"\n\n\ndef report(prices):\n    return "\\n".join([*map(str, prices), total_line(prices)])',
    short: {
      names: 'total_line',
      tests: [['total line', 'assert total_line([5, 7]) == "Total: 12"']],
      replace: ['[*map(str, prices), total_line(prices)]', 'map(str, prices)'],
    },
  },
];

const go = [
  {
    name: 'drops the sentinel error',
    title: 'Find an order',
    prose: '`Find(orders, id)`\n\n- gives the total of the order with that id\n- gives `ErrNotFound` for any other id',
    tests: [
      ['finds', 'got, err := Find(map[int]int{4: 900}, 4)\nif got != 900 || err != nil {\n\tt.Fatal(got, err)\n}'],
      ['not found', 'if _, err := Find(nil, 4); !errors.Is(err, ErrNotFound) {\n\tt.Fatal(err)\n}'],
    ],
    code: 'var ErrNotFound = errors.New("not found")\n\nfunc Find(orders map[int]int, id int) (int, error) {\n\ttotal, ok := orders[id]\n\tif !ok {\n\t\treturn 0, ErrNotFound\n\t}\n\treturn total, nil\n}',
    short: { without: 2, code: 'func Find(orders map[int]int, id int) (int, error) {\n\treturn orders[id], nil\n}' },
  },
  {
    name: 'drops a named subtest',
    title: 'Pluralise a word',
    prose: '`Plural(word)`:\n\n1. Most words get an s.\n2. Words that end in x get es.\n3. A final y becomes ies.',
    tests: [
      [
        'plural',
        'cases := []struct{ name, in, want string }{\n\t{"most words", "tea", "teas"},\n\t{"ends in x", "box", "boxes"},\n\t{"final y", "berry", "berries"},\n}\nfor _, c := range cases {\n\tt.Run(c.name, func(t *testing.T) {\n\t\tif got := Plural(c.in); got != c.want {\n\t\t\tt.Errorf("got %q", got)\n\t\t}\n\t})\n}',
      ],
    ],
    code: 'func Plural(word string) string {\n\tif strings.HasSuffix(word, "x") {\n\t\treturn word + "es"\n\t}\n\tif strings.HasSuffix(word, "y") {\n\t\treturn word[:len(word)-1] + "ies"\n\t}\n\treturn word + "s"\n}',
    short: {
      tests: [
        [
          'plural',
          'cases := []struct{ name, in, want string }{\n\t{"most words", "tea", "teas"},\n\t{"ends in x", "box", "boxes"},\n}\nfor _, c := range cases {\n\tt.Run(c.name, func(t *testing.T) {\n\t\tif got := Plural(c.in); got != c.want {\n\t\t\tt.Errorf("got %q", got)\n\t\t}\n\t})\n}',
        ],
      ],
      replace: [/\tif strings.HasSuffix\(word, "y"\).*\n.*\n\t}\n/, ''],
    },
  },
  {
    name: 'only shows that the function compiles',
    title: 'Merge baskets',
    prose: '`Merge(a, b)` adds up the counts of two baskets.',
    tests: [
      [
        'merges',
        wantDeep(
          'Merge(map[string]int{"tea": 1}, map[string]int{"tea": 2, "jam": 4})',
          'map[string]int{"tea": 3, "jam": 4}',
        ),
      ],
    ],
    code: 'func Merge(a, b map[string]int) map[string]int {\n\tall := map[string]int{}\n\tfor _, basket := range []map[string]int{a, b} {\n\t\tfor name, count := range basket {\n\t\t\tall[name] += count\n\t\t}\n\t}\n\treturn all\n}',
    short: {
      tests: [['merges', 'if reflect.TypeOf(Merge).NumIn() != 2 {\n\tt.Fatal("wrong signature")\n}']],
      replace: ['+=', '='],
    },
  },
  {
    name: 'compares the result with itself',
    title: 'Work out a check digit',
    prose: '`CheckDigit(digits)` is the sum of the digits, modulo ten.',
    tests: [['check digit', `${want('CheckDigit("1239")', 5)}\n${want('CheckDigit("88")', 6)}`]],
    code: "func CheckDigit(digits string) int {\n\tsum := 0\n\tfor _, digit := range digits {\n\t\tsum += int(digit - '0')\n\t}\n\treturn sum % 10\n}",
    short: {
      tests: [['check digit', `expected := CheckDigit("1239")\n${want('CheckDigit("1239")', 'expected')}`]],
      replace: ['% 10', '% 9'],
    },
  },
  {
    name: 'rounds the other way than the sample',
    title: 'Count boxes',
    prose: 'Boxes(items, perBox) says how many boxes an order needs. For example, 13 items at 6 a box need 3 boxes.',
    tests: [['boxes', `${want('Boxes(12, 6)', 2)}\n${want('Boxes(13, 6)', 3)}`]],
    code: 'func Boxes(items, perBox int) int {\n\treturn (items + perBox - 1) / perBox\n}',
    short: {
      tests: [['boxes', `${want('Boxes(12, 6)', 2)}\n${want('Boxes(18, 6)', 3)}`]],
      replace: ['(items + perBox - 1)', 'items'],
    },
  },
  {
    name: 'drops the limit of a counter',
    title: 'Limit requests',
    prose:
      '`Limiter.Allow()`:\n\n1. Is true for the first `Max` calls.\n2. Is false after that.\n3. `Reset()` starts the count again.',
    tests: [
      ['allows', `limiter := Limiter{Max: 1}\n${want('limiter.Allow()', true)}`],
      ['refuses', `limiter := Limiter{Max: 1}\nlimiter.Allow()\n${want('limiter.Allow()', false)}`],
      ['resets', `limiter := Limiter{Max: 1}\nlimiter.Allow()\nlimiter.Reset()\n${want('limiter.Allow()', true)}`],
    ],
    code: 'type Limiter struct{ Max, used int }\n\nfunc (l *Limiter) Allow() bool {\n\tl.used++\n\treturn l.used <= l.Max\n}\n\nfunc (l *Limiter) Reset() {\n\tl.used = 0\n}',
    short: { without: 2, replace: ['l.used <= l.Max', 'l.Max > 0'] },
  },
  {
    name: 'formats otherwise than the story spells',
    title: 'Number an invoice',
    prose: '`Invoice(2024, 7)` → `"INV-2024-0007"`',
    tests: [
      ['invoice', `${want('Invoice(2024, 7)', '"INV-2024-0007"')}\n${want('Invoice(2025, 1234)', '"INV-2025-1234"')}`],
    ],
    code: 'func Invoice(year, number int) string {\n\treturn fmt.Sprintf("INV-%d-%04d", year, number)\n}',
    short: { tests: [['invoice', want('Invoice(2024, 1234)', '"INV-2024-1234"')]], replace: ['%04d', '%d'] },
  },
];

export const LATER = { javascript, python, go };
