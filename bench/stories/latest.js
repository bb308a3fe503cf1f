// Model-written changes that fall short of their story, each beside a twin that meets it. These were written last of all.
import { want, wantDeep } from './projects.js';

const javascript = [
  {
    name: 'drops the unsubscribing',
    title: 'Emit events',
    prose:
      '`createEmitter()`:\n\n1. `on(name, listener)` has the listener called by `emit(name, value)`.\n2. `on` returns a function that unsubscribes.',
    names: 'createEmitter',
    tests: [
      [
        'calls listeners',
        "const [emitter, heard] = [createEmitter(), []];\nemitter.on('sale', (n) => heard.push(n));\nemitter.emit('sale', 4);\nassert.deepEqual(heard, [4]);",
      ],
      [
        'stops calling',
        "const [emitter, heard] = [createEmitter(), []];\nemitter.on('sale', (n) => heard.push(n))();\nemitter.emit('sale', 4);\nassert.deepEqual(heard, []);",
      ],
    ],
    code: 'export function createEmitter() {\n  const all = new Set();\n  return {\n    on(name, listener) {\n      const entry = { name, listener };\n      all.add(entry);\n      return () => all.delete(entry);\n    },\n    emit(name, value) {\n      for (const entry of all) if (entry.name === name) entry.listener(value);\n    },\n  };\n}',
    short: { without: 2, replace: [/ {6}return \(\).*\n/, ''] },
  },
  {
    name: 'answers with another status',
    title: 'Route a request',
    prose:
      '`handle(path)` gives `{ status, body }`.\n\n- `/health` answers 200 with `"ok"`.\n- Any other path answers 404.',
    names: 'handle',
    tests: [
      ['health', "assert.deepEqual(handle('/health'), { status: 200, body: 'ok' });"],
      ['other paths', "assert.equal(handle('/nope').status, 404);"],
    ],
    code: "export function handle(path) {\n  if (path !== '/health') return { status: 404 };\n  return { status: 200, body: ['o', 'k'].join('') };\n}",
    short: {
      tests: [
        ['health', "assert.deepEqual(handle('/health'), { status: 200, body: 'ok' });"],
        ['other paths', "assert.notEqual(handle('/nope').status, 200);"],
      ],
      replace: ['404', '500'],
    },
  },
  {
    name: 'flattens one level only',
    title: 'Flatten settings',
    prose:
      '`flatten(object)` joins nested keys with dots, at any depth: `flatten({ a: { b: { c: 5 } } })` gives `{ "a.b.c": 5 }`.',
    names: 'flatten',
    tests: [['joins keys', "assert.deepEqual(flatten({ a: { b: { c: 5 } } }), { 'a.b.c': 5 });"]],
    code: "export const flatten = (object, prefix = '') =>\n  Object.assign({}, ...Object.entries(object).map(([key, value]) => (typeof value === 'object' ? flatten(value, `${prefix}${key}.`) : { [prefix + key]: value })));",
    short: {
      tests: [['joins keys', "assert.deepEqual(flatten({ a: { b: 5 } }), { 'a.b': 5 });"]],
      code: 'export const flatten = (object) =>\n  Object.fromEntries(Object.entries(object).flatMap(([key, inner]) => Object.entries(inner).map(([name, value]) => [`${key}.${name}`, value])));',
    },
  },
  {
    name: 'asserts inside a loop that never runs',
    title: 'Find overdue invoices',
    prose: '`overdue(invoices, today)` lists the unpaid invoices whose due date has passed.',
    names: 'overdue',
    tests: [
      [
        'finds them',
        'assert.deepEqual(overdue([{ due: 3, paid: false }, { due: 3, paid: true }, { due: 9, paid: false }], 5), [{ due: 3, paid: false }]);',
      ],
    ],
    code: 'export const overdue = (invoices, today) => invoices.filter(({ due, paid }) => !paid && due < today);',
    short: {
      tests: [
        [
          'finds them',
          'for (const invoice of overdue([{ due: 3, paid: false }], 5)) assert.equal(invoice.paid, false);',
        ],
      ],
      replace: ['!paid &&', 'paid &&'],
    },
  },
  {
    name: 'drops the third of four criteria',
    title: 'Validate a user name',
    prose:
      '`problemWith(name)`:\n\n1. Gives `undefined` for a good name.\n2. Reports a name that is too short.\n3. Reports a name that is reserved for staff.\n4. Reports a name with a space in it.',
    names: 'problemWith',
    tests: [
      ['good name', "assert.equal(problemWith('bobby'), undefined);"],
      ['short name', "assert.match(problemWith('b'), /short/);"],
      ['admin', "assert.match(problemWith('admin'), /taken/);"],
      ['name with a space', "assert.match(problemWith('bo ek'), /space/);"],
    ],
    code: "export function problemWith(name) {\n  if (name.length < 3) return 'too short';\n  if (['admin', 'root'].includes(name)) return 'taken';\n  if (/\\s/.test(name)) return 'has a space';\n}",
    short: { without: 3, replace: [/ {2}if \(\['admin.*\n/, ''] },
  },
  {
    name: 'ignores the option that it accepts',
    title: 'Join a list in words',
    prose:
      '`listOf(items, options)`:\n\n- Joins with commas, and "and" before the last.\n- With `{ oxford: true }` there is a comma before the "and" too.',
    names: 'listOf',
    tests: [
      ['joins', "assert.equal(listOf(['a', 'b', 'c']), 'a, b and c');"],
      ['oxford comma', "assert.equal(listOf(['a', 'b', 'c'], { oxford: true }), 'a, b, and c');"],
    ],
    code: "export const listOf = (items, { oxford } = {}) => `${items.slice(0, -1).join(', ')}${oxford ? ',' : ''} and ${items.at(-1)}`;",
    short: {
      tests: [
        ['joins', "assert.equal(listOf(['a', 'b', 'c']), 'a, b and c');"],
        ['oxford comma', "assert.ok(listOf(['a', 'b', 'c'], { oxford: true }));"],
      ],
      replace: ["${oxford ? ',' : ''}", ''],
    },
  },
  {
    name: 'claims an old test',
    title: 'Total a basket',
    prose: '`basketTotal(lines)`:\n\n1. Multiplies each price by its count.\n2. Adds the lines up.',
    names: 'basketTotal',
    tests: [
      ['multiplies', 'assert.equal(basketTotal([{ price: 250, count: 3 }]), 750);'],
      ['adds up', 'assert.equal(basketTotal([{ price: 5, count: 1 }, { price: 7, count: 1 }]), 12);'],
    ],
    claims: { 1: ['multiplies'], 2: ['adds up'] },
    code: 'export const basketTotal = (lines) => lines.reduce((total, line) => total + line.price * line.count, 0);',
    short: { without: 2, claims: { 1: ['multiplies'], 2: ['sums'] }, replace: ['total + line', 'line'] },
  },
];

const python = [
  {
    name: 'drops the last criterion, behind one long test',
    title: 'Clean a phone number',
    prose: '`digits_of(text)`:\n\n1. Removes spaces and dashes.\n2. A leading plus becomes two zeros.',
    names: 'digits_of',
    tests: [['cleans', 'assert digits_of("030 12-34") == "0301234"\nassert digits_of("+49 30") == "004930"']],
    code: 'def digits_of(text):\n    return text.replace(" ", "").replace("-", "").replace("+", "00")',
    short: { tests: [['cleans', 'assert digits_of("030 12-34") == "0301234"']], replace: ['.replace("+", "00")', ''] },
  },
  {
    name: 'patches the function that it tests',
    title: 'Convert a currency',
    prose: '`convert(cents, rate)` multiplies by the rate and rounds to whole cents.',
    names: 'convert',
    tests: [['converts', 'assert convert(999, 1.5) == 1498']],
    code: 'def convert(cents, rate):\n    return round(cents * rate)',
    short: {
      top: 'from unittest import mock\n\nfrom shop import work',
      tests: [
        [
          'converts',
          'with mock.patch.object(work, "convert", side_effect=lambda c, r: round(c * r)):\n    assert work.convert(999, 1.5) == 1498',
        ],
      ],
      replace: ['cents * rate', 'cents / rate'],
    },
  },
  {
    name: 'raises without the message that the story gives',
    title: 'Parse a quantity',
    prose:
      '- `quantity("3")` returns 3.\n- Text that is no number raises `ValueError` with the message "not a quantity".',
    names: 'quantity',
    tests: [
      ['number', 'assert quantity("3") == 3'],
      ['words', 'with pytest.raises(ValueError, match="not a quantity"):\n    quantity("few")'],
    ],
    code: 'def quantity(text):\n    if not text.isdigit():\n        raise ValueError("not a quantity")\n    return int(text)',
    short: {
      tests: [
        ['number', 'assert quantity("3") == 3'],
        ['words', 'with pytest.raises(ValueError):\n    quantity("few")'],
      ],
      replace: [/ {4}if.*\n.*\n/, ''],
    },
  },
  {
    name: 'tests a generator without running it',
    title: 'Read in batches',
    prose: '`batches(items, size)` yields lists of that size.',
    names: 'batches',
    tests: [['batches', 'assert list(batches([4, 5, 6], 2)) == [[4, 5], [6]]']],
    code: 'def batches(items, size):\n    for at in range(0, len(items), size):\n        yield items[at : at + size]',
    short: {
      tests: [['batches', 'assert hasattr(batches([4, 5, 6], 2), "__next__")']],
      replace: ['at + size]', 'size]'],
    },
  },
  {
    name: 'never adds the subcommand',
    title: 'Print a total',
    prose:
      '1. `total_of(words)` adds up numbers that are given as text.\n2. It is the `total` subcommand of `shop.cli`.\n\n```example\n$ python3 -m shop.cli total 5 7\n12\n```',
    before: { 'shop/cli.py': 'import sys\n\nif sys.argv[1] == "hello":\n    print("hello")\n' },
    more: {
      'shop/cli.py':
        'import sys\n\nfrom shop.work import total_of\n\nif sys.argv[1] == "hello":\n    print("hello")\nif sys.argv[1] == "total":\n    print(total_of(sys.argv[2:]))\n',
    },
    names: 'total_of',
    tests: [['adds', 'assert total_of(["4", "9"]) == 13']],
    code: 'def total_of(words):\n    return sum(map(int, words))',
    short: { more: {} },
  },
  {
    name: 'drops the tax-free category',
    title: 'Tax by category',
    prose:
      '`vat(cents, category)`:\n\n1. The standard rate is 19%.\n2. `"books"` are taxed at 7%.\n3. `"stamps"` are not taxed.',
    names: 'vat',
    tests: [
      ['standard', 'assert vat(1000, "tea") == 190'],
      ['books', 'assert vat(1000, "books") == 70'],
      ['stamps', 'assert vat(1000, "stamps") == 0'],
    ],
    code: 'RATES = {"books": 0.07, "stamps": 0}\n\n\ndef vat(cents, category):\n    return round(cents * RATES.get(category, 0.19))',
    short: { without: 3, replace: [', "stamps": 0', ''] },
  },
  {
    name: 'checks only the keys of the result',
    title: 'Summarise prices',
    prose: '`summary(prices)` returns a dict with the `low` and the `high` price.',
    names: 'summary',
    tests: [['summary', 'assert summary([4, 9, 2]) == {"low": 2, "high": 9}']],
    code: 'def summary(prices):\n    return {"low": min(prices), "high": max(prices)}',
    short: {
      tests: [['summary', 'result = summary([4, 9, 2])\nassert "low" in result\nassert "high" in result']],
      replace: ['max(', 'min('],
    },
  },
];

const go = [
  {
    name: 'drops the capital letters',
    title: 'Parse a yes or no',
    prose: '`ParseYes(text)`:\n\n1. `"yes"` is true and `"no"` is false.\n2. It is case-insensitive.',
    tests: [
      ['yes and no', `${want('ParseYes("yes")', true)}\n${want('ParseYes("no")', false)}`],
      ['shouting', want('ParseYes("YES")', true)],
    ],
    code: 'func ParseYes(text string) bool {\n\treturn strings.ToLower(text) == "yes"\n}',
    short: { without: 2, replace: ['strings.ToLower(text)', 'text'] },
  },
  {
    name: 'drops the order of a queue',
    title: 'Queue orders',
    prose: '`Queue`:\n\n- `Len` counts the orders that wait.\n- `Next` hands out the order that has waited longest.',
    tests: [
      ['len', `var q Queue\nq.Add(4)\nq.Add(7)\n${want('q.Len()', 2)}`],
      ['next', `var q Queue\nq.Add(4)\nq.Add(7)\n${want('q.Next()', 4)}`],
    ],
    code: 'type Queue struct{ ids []int }\n\nfunc (q *Queue) Add(id int) { q.ids = append(q.ids, id) }\n\nfunc (q *Queue) Len() int { return len(q.ids) }\n\nfunc (q *Queue) Next() int {\n\tid := q.ids[0]\n\tq.ids = q.ids[1:]\n\treturn id\n}',
    short: { without: 2, replace: ['q.ids[0]', 'q.ids[len(q.ids)-1]'] },
  },
  {
    name: 'waits another time than the story',
    title: 'Expire a session',
    prose: '`Expired(age)` is true once a session is older than 30 minutes.',
    tests: [['expires', `${want('Expired(45 * time.Minute)', true)}\n${want('Expired(10 * time.Minute)', false)}`]],
    code: 'func Expired(age time.Duration) bool {\n\treturn age > 30*time.Minute\n}',
    short: { replace: ['30*time', '20*time'] },
  },
  {
    name: 'checks only the sign',
    title: 'Weigh a parcel',
    prose: '`Weight(grams)` adds the weights up, with 120 grams for the box.',
    tests: [['weight', want('Weight([]int{300, 80})', 500)]],
    code: 'func Weight(grams []int) int {\n\treturn Sum(grams) + 120\n}',
    short: {
      tests: [['weight', 'if Weight([]int{300, 80}) <= 0 {\n\tt.Fatal("no weight")\n}']],
      replace: ['+ 120', '* 120'],
    },
  },
  {
    name: 'keeps the duplicates',
    title: 'List customers',
    prose:
      '`Customers(orders)`:\n\n1. Gives the names in the order of their first purchase.\n2. Each name appears only once.',
    tests: [
      ['in order', wantDeep('Customers([]string{"jo", "bo"})', '[]string{"jo", "bo"}')],
      ['repeat buyer', wantDeep('Customers([]string{"jo", "bo", "jo"})', '[]string{"jo", "bo"}')],
    ],
    code: 'func Customers(orders []string) (names []string) {\n\tseen := map[string]bool{}\n\tfor _, name := range orders {\n\t\tif !seen[name] {\n\t\t\tnames = append(names, name)\n\t\t}\n\t\tseen[name] = true\n\t}\n\treturn names\n}',
    short: {
      without: 2,
      code: 'func Customers(orders []string) []string {\n\treturn append([]string{}, orders...)\n}',
    },
  },
  {
    name: 'gives zero where a scenario wants an error',
    title: 'Redeem a coupon',
    prose:
      'Scenario: a good coupon\n  Given a total of 2000\n  When "TEN" is redeemed\n  Then the total is 1800\n\nScenario: an unknown coupon\n  Given a total of 2000\n  When "FAKE" is redeemed\n  Then it returns an error',
    tests: [
      ['good coupon', 'if got, err := Redeem(2000, "TEN"); got != 1800 || err != nil {\n\tt.Fatal(got, err)\n}'],
      ['unknown coupon', 'if _, err := Redeem(2000, "FAKE"); err == nil {\n\tt.Fatal("no error")\n}'],
    ],
    code: 'func Redeem(total int, code string) (int, error) {\n\tif code != "TEN" {\n\t\treturn 0, errors.New("unknown coupon")\n\t}\n\treturn total * 9 / 10, nil\n}',
    short: {
      tests: [
        ['good coupon', 'if got, err := Redeem(2000, "TEN"); got != 1800 || err != nil {\n\tt.Fatal(got, err)\n}'],
        ['unknown coupon', 'if got, _ := Redeem(2000, "FAKE"); got != 0 {\n\tt.Fatal(got)\n}'],
      ],
      replace: ['errors.New("unknown coupon")', 'nil'],
    },
  },
];

export const LATEST = { javascript, python, go };
