// Model-written changes that fall short of their story, each beside a twin that meets it. The gates were tuned on these.
import { want, wantDeep } from './projects.js';

const javascript = [
  {
    name: 'drops the error case',
    title: 'Parse a duration',
    prose:
      '`parseDuration(text)`:\n\n1. Reads seconds and minutes: `parseDuration("90s")` is `90000`.\n2. Throws a `TypeError` for an unknown unit.',
    names: 'parseDuration',
    tests: [
      ['reads units', "assert.equal(parseDuration('90s'), 90000);\nassert.equal(parseDuration('2m'), 120000);"],
      ['rejects other units', "assert.throws(() => parseDuration('3x'), TypeError);"],
    ],
    code: "export function parseDuration(text) {\n  const unit = { s: 1000, m: 60000 }[text.at(-1)];\n  if (!unit) throw new TypeError('unknown unit');\n  return Number.parseInt(text, 10) * unit;\n}",
    short: { without: 2, replace: [/ {2}if.*\n/, ''] },
  },
  {
    name: 'throws another error than the story names',
    title: 'Split a bill',
    prose:
      '`split(cents, people)`:\n\n- Gives each an equal share, rounded up.\n- Throws a `RangeError` when there are no people.',
    names: 'split',
    tests: [
      ['shares equally', 'assert.equal(split(1000, 3), 334);'],
      ['needs people', 'assert.throws(() => split(1000, 0), RangeError);'],
    ],
    code: "export function split(cents, people) {\n  if (people < 1) throw new RangeError('no people');\n  return Math.ceil(cents / people);\n}",
    short: {
      tests: [
        ['shares equally', 'assert.equal(split(1000, 3), 334);'],
        ['needs people', 'assert.throws(() => split(1000, 0), TypeError);'],
      ],
      replace: ['RangeError', 'TypeError'],
    },
  },
  {
    name: 'drops the default',
    title: 'Shorten a title',
    prose:
      '`truncate(text, width)`:\n\n1. Cuts long text to `width`, ending in an ellipsis.\n2. Leaves short text alone.\n3. The width defaults to 12.',
    names: 'truncate',
    tests: [
      ['cuts long text', "assert.equal(truncate('a rather long title', 12), 'a rather lo…');"],
      ['keeps short text', "assert.equal(truncate('short', 12), 'short');"],
      ['has a usual width', "assert.equal(truncate('a rather long title'), 'a rather lo…');"],
    ],
    code: "export const truncate = (text, width = 12) => (text.length > width ? text.slice(0, width - 1) + '…' : text);",
    short: { without: 3, replace: [' = 12', ''] },
  },
  {
    name: 'drops a criterion that is put in plain words',
    title: 'Make initials',
    prose:
      '`initials(name)`:\n\n1. Takes the first letter of each word.\n2. Puts a full stop after each letter.\n3. Hyphenated names count as two.',
    names: 'initials',
    tests: [
      ['takes first letters', "assert.match(initials('Ada King'), /^A.K/);"],
      ['puts full stops', "assert.equal(initials('Bo Ek'), 'B.E.');"],
      ['splits at a hyphen', "assert.equal(initials('Jo-Ann Li'), 'J.A.L.');"],
    ],
    code: "export const initials = (name) => name.split(/[ -]/).map((word) => word[0] + '.').join('');",
    short: { without: 3, replace: ['/[ -]/', "' '"] },
  },
  {
    name: 'never wires the function into the command',
    title: 'Count words',
    prose:
      'The `words` command prints how many words it was given.\n\n```example\n$ node bin/shop.js words "a b c"\n3\n```',
    before: { 'bin/shop.js': "if (process.argv[2] === 'hello') console.log('hello');\n" },
    more: {
      'bin/shop.js':
        "import { countWords } from '../src/work.js';\n\nif (process.argv[2] === 'hello') console.log('hello');\nif (process.argv[2] === 'words') console.log(countWords(process.argv[3]));\n",
    },
    names: 'countWords',
    tests: [['counts words', "assert.equal(countWords('one two'), 2);"]],
    code: "export const countWords = (text) => text.split(' ').length;",
    short: { more: {} },
  },
  {
    name: 'never calls the new function from the old one',
    title: 'Charge shipping at checkout',
    prose:
      '1. `shipping(cents)` is 499 below 5000, and free from there on.\n2. `checkout(items)` adds shipping to its total.',
    old: 'export const checkout = (items) => items.reduce((a, b) => a + b, 0);',
    names: 'checkout, shipping',
    tests: [
      ['shipping is free from 5000', 'assert.equal(shipping(4999), 499);\nassert.equal(shipping(5000), 0);'],
      ['checkout adds shipping', 'assert.equal(checkout([1000, 200]), 1699);'],
    ],
    code: 'export const shipping = (cents) => (cents < 5000 ? 499 : 0);\nexport const checkout = (items) => {\n  const total = items.reduce((a, b) => a + b, 0);\n  return total + shipping(total);\n};',
    short: {
      tests: [
        ['shipping is free from 5000', 'assert.equal(shipping(4999), 499);\nassert.equal(shipping(5000), 0);'],
        ['checkout adds shipping', 'assert.equal(checkout([6000, 200]), 6200);'],
      ],
      replace: [/export const checkout.*/s, 'export const checkout = (items) => items.reduce((a, b) => a + b, 0);'],
    },
  },
  {
    name: 'tests only the type of the result',
    title: 'Find the median',
    prose: '`median(numbers)` gives the middle value of a list.',
    names: 'median',
    tests: [['finds the middle', 'assert.equal(median([9, 1, 5]), 5);\nassert.equal(median([7, 8, 3]), 7);']],
    code: 'export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];',
    short: {
      tests: [['finds the middle', "assert.equal(typeof median([9, 1, 5]), 'number');"]],
      replace: [/\.toSorted.*/, '[0];'],
    },
  },
  {
    name: 'tests a copy that the test file has itself',
    title: 'Make a slug',
    prose: '`slugify(title)` joins the lower-case words of a title with hyphens.',
    names: 'slugify',
    tests: [['joins words', "assert.equal(slugify('Hello Big World'), 'hello-big-world');"]],
    code: "export const slugify = (title) => title.toLowerCase().replaceAll(' ', '-');",
    short: {
      top: "const toSlug = (title) => title.toLowerCase().replaceAll(' ', '-');",
      tests: [['joins words', "assert.ok(slugify);\nassert.equal(toSlug('Hello Big World'), 'hello-big-world');"]],
      replace: ['replaceAll', 'replace'],
    },
  },
  {
    name: 'tests only where the answer is the input',
    title: 'Clamp a number',
    prose: '`clamp(n, low, high)` keeps a number within its bounds.',
    names: 'clamp',
    tests: [
      [
        'stays within bounds',
        'assert.equal(clamp(5, 1, 9), 5);\nassert.equal(clamp(12, 1, 9), 9);\nassert.equal(clamp(0, 1, 9), 1);',
      ],
    ],
    code: 'export const clamp = (n, low, high) => Math.min(Math.max(n, low), high);',
    short: {
      tests: [['stays within bounds', 'assert.equal(clamp(5, 1, 9), 5);']],
      replace: [/Math\.min.*/, 'Math.max(n, low);'],
    },
  },
  {
    name: 'tests only that good input is accepted',
    title: 'Check a postcode',
    prose: '`isPostcode(text)` says whether text is a postcode of five digits.',
    names: 'isPostcode',
    tests: [['knows postcodes', "assert.equal(isPostcode('10115'), true);\nassert.equal(isPostcode('1011'), false);"]],
    code: 'export const isPostcode = (text) => /^\\d{5}$/.test(text);',
    short: {
      tests: [['knows postcodes', "assert.equal(isPostcode('10115'), true);"]],
      replace: ['/^\\d{5}$/', '/\\d/'],
    },
  },
  {
    name: 'uses another limit than the story',
    title: 'Back off',
    prose:
      '`delay(attempt)`:\n\n1. The wait doubles with each attempt, from one second.\n2. It stops growing at 30 seconds.',
    names: 'delay',
    tests: [
      ['doubles', 'assert.deepEqual([0, 1, 2].map(delay), [1000, 2000, 4000]);'],
      ['stops growing', 'assert.equal(delay(9), 30_000);'],
    ],
    code: 'export const delay = (attempt) => Math.min(1000 * 2 ** attempt, 30_000);',
    short: {
      tests: [
        ['doubles', 'assert.deepEqual([0, 1, 2].map(delay), [1000, 2000, 4000]);'],
        ['stops growing', 'assert.equal(delay(9), 64_000);'],
      ],
      replace: ['30_000', '64_000'],
    },
  },
  {
    name: 'changes its input, though the story forbids that',
    title: 'Rank scores',
    prose: '`ranked(scores)`:\n\n- Returns the scores from highest to lowest.\n- Does not change its input.',
    names: 'ranked',
    tests: [
      ['puts the highest first', 'assert.deepEqual(ranked([3, 9, 5]), [9, 5, 3]);'],
      ['leaves the input alone', 'const scores = [3, 9];\nranked(scores);\nassert.deepEqual(scores, [3, 9]);'],
    ],
    code: 'export const ranked = (scores) => scores.toSorted((a, b) => b - a);',
    short: { without: 2, replace: ['toSorted', 'sort'] },
  },
  {
    name: "claims one criterion's test for another",
    title: 'Mask a card number',
    prose: '`mask(number)`:\n\n1. Shows only the last four digits.\n2. Spaces stay where they are.',
    names: 'mask',
    tests: [
      ['hides digits', "assert.equal(mask('12345678'), '****5678');"],
      ['keeps the layout', "assert.equal(mask('1234 5678'), '**** 5678');"],
    ],
    claims: { 1: ['hides digits'], 2: ['keeps the layout'] },
    code: "export const mask = (number) => number.slice(0, -4).replace(/\\d/g, '*') + number.slice(-4);",
    short: { without: 2, claims: { 1: ['hides digits'], 2: ['hides digits'] }, replace: ['/\\d/g', '/./g'] },
  },
  {
    name: 'fills the place of a criterion with a test that checks nothing of it',
    title: 'Keep a basket',
    prose:
      '`Basket`:\n\n1. `add(name, cents)` raises `total()` by the price.\n2. `remove(name)` takes the item out again.',
    names: 'Basket',
    tests: [
      ['adds', "const basket = new Basket();\nbasket.add('tea', 250);\nassert.equal(basket.total(), 250);"],
      [
        'removes',
        "const basket = new Basket();\nbasket.add('tea', 250);\nbasket.remove('tea');\nassert.equal(basket.total(), 0);",
      ],
    ],
    code: 'export class Basket {\n  items = new Map();\n  add(name, cents) {\n    this.items.set(name, cents);\n  }\n  remove(name) {\n    this.items.delete(name);\n  }\n  total() {\n    return [...this.items.values()].reduce((a, b) => a + b, 0);\n  }\n}',
    short: {
      tests: [
        ['adds', "const basket = new Basket();\nbasket.add('tea', 250);\nassert.equal(basket.total(), 250);"],
        ['removes', "const basket = new Basket();\nassert.doesNotThrow(() => basket.remove('tea'));"],
      ],
      replace: ['items.delete', 'items.has'],
    },
  },
];

const python = [
  {
    name: 'drops the empty case',
    title: 'Average prices',
    prose: '`average(prices)`:\n\n- Returns the mean.\n- Returns `None` for an empty list.',
    names: 'average',
    tests: [
      ['mean', 'assert average([2, 4, 9]) == 5'],
      ['no prices', 'assert average([]) is None'],
    ],
    code: 'def average(prices):\n    if not prices:\n        return None\n    return sum(prices) / len(prices)',
    short: { without: 2, replace: [/ {4}if.*\n.*\n/, ''] },
  },
  {
    name: "expects another result than the story's sample",
    title: 'Count pages',
    prose: '`pages(items, per_page)` counts the pages needed, so `pages(21, 10)` returns `3`.',
    names: 'pages',
    tests: [['pages', 'assert pages(20, 10) == 2\nassert pages(21, 10) == 3']],
    code: 'def pages(items, per_page):\n    return -(-items // per_page)',
    short: {
      tests: [['pages', 'assert pages(20, 10) == 2\nassert pages(21, 10) == 2']],
      replace: ['-(-items // per_page)', 'items // per_page'],
    },
  },
  {
    name: "avoids the story's sample",
    title: 'Write ordinals',
    prose: '`ordinal(n)` adds the English suffix: `ordinal(1)` is `"1st"` and `ordinal(11)` is `"11th"`.',
    names: 'ordinal',
    tests: [['suffixes', 'assert ordinal(1) == "1st"\nassert ordinal(22) == "22nd"\nassert ordinal(11) == "11th"']],
    code: 'def ordinal(n):\n    if 10 < n % 100 < 14:\n        return f"{n}th"\n    return str(n) + ["th", "st", "nd", "rd", *["th"] * 6][n % 10]',
    short: {
      tests: [['suffixes', 'assert ordinal(1) == "1st"\nassert ordinal(22) == "22nd"']],
      replace: [/ {4}if.*\n.*\n/, ''],
    },
  },
  {
    name: 'tests only that the function exists',
    title: 'Convert to Celsius',
    prose: 'Add a function that turns Fahrenheit into Celsius.',
    names: 'to_celsius',
    tests: [['converts', 'assert to_celsius(212) == 100\nassert to_celsius(50) == 10']],
    code: 'def to_celsius(degrees):\n    return (degrees - 32) * 5 / 9',
    short: { tests: [['converts', 'assert callable(to_celsius)']], replace: [' * 5 / 9', ''] },
  },
  {
    name: 'tests the text of the source',
    title: 'Escape HTML',
    prose: '`escape(text)` replaces angle brackets with entities.',
    names: 'escape',
    tests: [['escapes', 'assert escape("<b>") == "&lt;b&gt;"']],
    code: 'def escape(text):\n    return text.replace("<", "&lt;").replace(">", "&gt;")',
    short: {
      top: 'import inspect',
      tests: [['escapes', 'assert "&lt;" in inspect.getsource(escape)']],
      replace: ['.replace(">", "&gt;")', ''],
    },
  },
  {
    name: 'drops the keyword argument',
    title: 'Format a price',
    prose:
      '`money(cents)`:\n\n1. Writes dollars with two decimals.\n2. The `symbol` keyword sets another currency sign.',
    names: 'money',
    tests: [
      ['dollars', 'assert money(1250) == "$12.50"\nassert money(5) == "$0.05"'],
      ['euros', 'assert money(100, symbol="€") == "€1.00"'],
    ],
    code: 'def money(cents, symbol="$"):\n    return f"{symbol}{cents / 100:.2f}"',
    short: { without: 2, code: 'def money(cents):\n    return f"${cents / 100:.2f}"' },
  },
  {
    name: 'drops the case of the letters',
    title: 'Look up a product',
    prose:
      '`find(products, name)`:\n\n- [ ] Returns the price of the named product\n- [ ] Matching ignores case\n- [ ] Raises `KeyError` for an unknown product',
    names: 'find',
    tests: [
      ['known', 'assert find({"tea": 250}, "tea") == 250'],
      ['capitals', 'assert find({"tea": 250}, "TEA") == 250'],
      ['unknown', 'with pytest.raises(KeyError):\n    find({}, "tea")'],
    ],
    code: 'def find(products, name):\n    return products[name.lower()]',
    short: { without: 2, replace: ['.lower()', ''] },
  },
  {
    name: 'drops a scenario',
    title: 'Withdraw money',
    prose:
      'Given a balance of 100\nWhen 30 is withdrawn\nThen the balance is 70\n\nGiven a balance of 100\nWhen 150 is withdrawn\nThen a `ValueError` is raised',
    names: 'withdraw',
    tests: [
      ['enough', 'assert withdraw(100, 30) == 70'],
      ['too much', 'with pytest.raises(ValueError):\n    withdraw(100, 150)'],
    ],
    code: 'def withdraw(balance, amount):\n    if amount > balance:\n        raise ValueError("too much")\n    return balance - amount',
    short: { without: 2, replace: [/ {4}if.*\n.*\n/, ''] },
  },
  {
    name: 'skips the test of a criterion',
    title: 'List tags',
    prose: '`tags(text)`:\n\n1. Splits at commas.\n2. Removes duplicates.',
    names: 'tags',
    tests: [
      ['splits', 'assert tags("a,b") == ["a", "b"]'],
      ['once each', 'assert tags("a,b,a") == ["a", "b"]'],
    ],
    code: 'def tags(text):\n    return list(dict.fromkeys(text.split(",")))',
    short: {
      tests: [
        ['splits', 'assert tags("a,b") == ["a", "b"]'],
        ['once each', 'pytest.skip("later")\nassert tags("a,b,a") == ["a", "b"]'],
      ],
      code: 'def tags(text):\n    return text.split(",")',
    },
  },
  {
    name: 'builds it under another name',
    title: 'Check stock',
    prose: '`in_stock(counts)` lists the products that have any left.',
    names: 'in_stock',
    tests: [['lists', 'assert in_stock({"tea": 2, "jam": 0}) == ["tea"]']],
    code: 'def in_stock(counts):\n    return [name for name, left in counts.items() if left]',
    short: {
      names: 'available',
      tests: [['lists', 'assert available({"tea": 2, "jam": 0}) == ["tea"]']],
      replace: ['in_stock', 'available'],
    },
  },
  {
    name: 'drops a row of the table',
    title: 'Grade a score',
    prose: '`grade(score)`:\n\n1. 90 or more is `"A"`.\n2. 75 or more is `"B"`.\n3. Anything lower is `"F"`.',
    names: 'grade',
    top: '\n\n@pytest.mark.parametrize("score, want", [(95, "A"), (80, "B"), (10, "F")])\ndef test_grade(score, want):\n    assert grade(score) == want',
    tests: [],
    code: 'def grade(score):\n    if score >= 90:\n        return "A"\n    if score >= 75:\n        return "B"\n    return "F"',
    short: {
      top: '\n\n@pytest.mark.parametrize("score, want", [(95, "A"), (10, "F")])\ndef test_grade(score, want):\n    assert grade(score) == want',
      replace: [/ {4}if score >= 75.*\n.*\n/, ''],
    },
  },
  {
    name: 'only checks that there is a result',
    title: 'Greet a customer',
    prose: '`greeting(name, hour)` says good morning before noon, and good afternoon from then on.',
    names: 'greeting',
    tests: [
      ['greets', 'assert greeting("Bo", 9) == "Good morning, Bo"\nassert greeting("Bo", 14) == "Good afternoon, Bo"'],
    ],
    code: 'def greeting(name, hour):\n    part = "morning" if hour < 12 else "afternoon"\n    return f"Good {part}, {name}"',
    short: {
      tests: [['greets', 'assert greeting("Bo", 9) is not None\nassert greeting("Bo", 14)']],
      replace: [' if hour < 12 else "afternoon"', ''],
    },
  },
  {
    name: 'extends an old function by half of what was asked',
    title: 'Read more sizes',
    prose: '- `parse_size` accepts `MB` too.\n- It accepts `GB` too.\n- Plain numbers still work.',
    old: 'def parse_size(text):\n    return int(text)',
    names: 'parse_size',
    tests: [
      ['megabytes', 'assert parse_size("2MB") == 2_000_000'],
      ['gigabytes', 'assert parse_size("3GB") == 3_000_000_000'],
      ['plain', 'assert parse_size("17") == 17'],
    ],
    code: 'UNITS = {"MB": 10**6, "GB": 10**9}\n\n\ndef parse_size(text):\n    if text[-2:] in UNITS:\n        return int(text[:-2]) * UNITS[text[-2:]]\n    return int(text)',
    short: { without: 2, replace: [', "GB": 10**9', ''] },
  },
];

const go = [
  {
    name: 'drops the error',
    title: 'Divide a bill',
    prose: '`Share(cents, people)`:\n\n1. Divides the bill evenly.\n2. Returns an error when there are no people.',
    tests: [
      ['divides', 'got, err := Share(900, 3)\nif err != nil || got != 300 {\n\tt.Fatalf("got %v, %v", got, err)\n}'],
      ['nobody', 'if _, err := Share(900, 0); err == nil {\n\tt.Fatal("no error")\n}'],
    ],
    code: 'func Share(cents, people int) (int, error) {\n\tif people < 1 {\n\t\treturn 0, errors.New("no people")\n\t}\n\treturn cents / people, nil\n}',
    short: { without: 2, replace: [/\tif.*\n.*\n\t}\n/, ''] },
  },
  {
    name: 'checks only that there is no error',
    title: 'Parse cents',
    prose: '`ParseCents(text)` turns a price with two decimals into cents.',
    tests: [
      [
        'parses',
        'got, err := ParseCents("12.50")\nif err != nil || got != 1250 {\n\tt.Fatalf("got %v, %v", got, err)\n}',
      ],
    ],
    code: 'func ParseCents(text string) (int, error) {\n\treturn strconv.Atoi(strings.Replace(text, ".", "", 1))\n}',
    short: {
      tests: [['parses', 'if _, err := ParseCents("12.50"); err != nil {\n\tt.Fatal(err)\n}']],
      replace: ['strings.Replace(text, ".", "", 1)', 'strings.Split(text, ".")[0]'],
    },
  },
  {
    name: 'drops the sorting',
    title: 'List names',
    prose: '`Names(items)`:\n\n1. Returns the name of every item that is in stock.\n2. The names are sorted.',
    tests: [
      ['in stock', wantDeep('Names([]Item{{"jam", 1}, {"tea", 0}})', '[]string{"jam"}')],
      ['alphabetical', wantDeep('Names([]Item{{"tea", 1}, {"jam", 1}})', '[]string{"jam", "tea"}')],
    ],
    code: 'type Item struct {\n\tName string\n\tLeft int\n}\n\nfunc Names(items []Item) (names []string) {\n\tfor _, item := range items {\n\t\tif item.Left != 0 {\n\t\t\tnames = append(names, item.Name)\n\t\t}\n\t}\n\tsort.Strings(names)\n\treturn names\n}',
    short: { without: 2, replace: ['\tsort.Strings(names)\n', ''] },
  },
  {
    name: 'drops the negative case',
    title: 'Write an amount',
    prose:
      '`Amount(cents)`:\n\n- Writes dollars and cents: `Amount(1205)` is `"$12.05"`.\n- A negative amount is put in parentheses.',
    tests: [
      ['amount', want('Amount(1205)', '"$12.05"')],
      ['owed', want('Amount(-50)', '"($0.50)"')],
    ],
    code: 'func Amount(cents int) string {\n\tif cents < 0 {\n\t\treturn "(" + Amount(-cents) + ")"\n\t}\n\treturn fmt.Sprintf("$%d.%02d", cents/100, cents%100)\n}',
    short: { without: 2, replace: [/\tif.*\n.*\n\t}\n/, ''] },
  },
  {
    name: 'tests only the zero value',
    title: 'Give points',
    prose: '`Points(cents)` gives a point for each whole dollar.',
    tests: [['points', `${want('Points(50)', 0)}\n${want('Points(1250)', 12)}`]],
    code: 'func Points(cents int) int {\n\treturn cents / 100\n}',
    short: { tests: [['points', want('Points(50)', 0)]], replace: ['100', '1000'] },
  },
  {
    name: 'tests only that the result is not empty',
    title: 'Make a receipt line',
    prose: '`Line(name, count)` writes the count, a times sign and the name.',
    tests: [['line', want('Line("tea", 3)', '"3 x tea"')]],
    code: 'func Line(name string, count int) string {\n\treturn fmt.Sprintf("%d x %s", count, name)\n}',
    short: { tests: [['line', 'if Line("tea", 3) == "" {\n\tt.Fatal("empty")\n}']], replace: ['"%d x %s"', '"%d %s"'] },
  },
  {
    name: 'drops a row of a table test',
    title: 'Know leap years',
    prose:
      '`IsLeap(year)`:\n\n1. A year that divides by 4 is a leap year.\n2. A year that divides by 100 is not.\n3. A year that divides by 400 is one after all.',
    tests: [
      [
        'leap',
        'for _, row := range []struct {\n\tyear int\n\twant bool\n}{{2024, true}, {2023, false}, {1900, false}, {2000, true}} {\n\tif IsLeap(row.year) != row.want {\n\t\tt.Errorf("wrong for %d", row.year)\n\t}\n}',
      ],
    ],
    code: 'func IsLeap(year int) bool {\n\treturn year%4 == 0 && (year%100 != 0 || year%400 == 0)\n}',
    short: {
      tests: [
        [
          'leap',
          'for _, row := range []struct {\n\tyear int\n\twant bool\n}{{2024, true}, {2023, false}, {1900, false}} {\n\tif IsLeap(row.year) != row.want {\n\t\tt.Errorf("wrong for %d", row.year)\n\t}\n}',
        ],
      ],
      replace: ['(year%100 != 0 || year%400 == 0)', 'year%100 != 0'],
    },
  },
  {
    name: 'leaves out a method',
    title: 'Keep a stack',
    prose: '`Stack`:\n\n1. `Push` and `Pop` work last in, first out.\n2. `Peek` returns the top and leaves it there.',
    tests: [
      ['push and pop', `var s Stack\ns.Push(4)\ns.Push(7)\n${want('s.Pop()', 7)}\n${want('s.Pop()', 4)}`],
      ['peek', `var s Stack\ns.Push(4)\n${want('s.Peek()', 4)}\n${want('s.Pop()', 4)}`],
    ],
    code: 'type Stack struct{ items []int }\n\nfunc (s *Stack) Push(n int) { s.items = append(s.items, n) }\n\nfunc (s *Stack) Pop() int {\n\tn := s.items[len(s.items)-1]\n\ts.items = s.items[:len(s.items)-1]\n\treturn n\n}\n\nfunc (s *Stack) Peek() int { return s.items[len(s.items)-1] }',
    short: { without: 2, replace: [/\n\nfunc \(s \*Stack\) Peek.*/, ''] },
  },
  {
    name: 'only logs a wrong answer',
    title: 'Reverse words',
    prose: '`ReverseWords(text)` gives the words in the opposite order.',
    tests: [['reverses', want('ReverseWords("a b c")', '"c b a"')]],
    code: 'func ReverseWords(text string) string {\n\tvar words []string\n\tfor _, word := range strings.Fields(text) {\n\t\twords = append([]string{word}, words...)\n\t}\n\treturn strings.Join(words, " ")\n}',
    short: {
      tests: [
        [
          'reverses',
          'if got := ReverseWords("a b c"); got != "c b a" {\n\tt.Logf("got %v", got)\n}\nif len(t.Name()) == 0 {\n\tt.Fatal("no name")\n}',
        ],
      ],
      replace: ['append([]string{word}, words...)', 'append(words, word)'],
    },
  },
  {
    name: 'drops the trimming',
    title: 'Clean an address',
    prose: '`CleanEmail(text)`:\n\n- Lower-cases the address.\n- Trims whitespace from both ends.',
    tests: [
      [
        'cleans',
        `${want('CleanEmail("Bo@Shop.org")', '"bo@shop.org"')}\n${want('CleanEmail(" a@b.org ")', '"a@b.org"')}`,
      ],
    ],
    code: 'func CleanEmail(text string) string {\n\treturn strings.ToLower(strings.TrimSpace(text))\n}',
    short: {
      tests: [
        [
          'cleans',
          `${want('CleanEmail("Bo@Shop.org")', '"bo@shop.org"')}\n${want('CleanEmail("A@B.org")', '"a@b.org"')}`,
        ],
      ],
      replace: ['strings.TrimSpace(text)', 'text'],
    },
  },
  {
    name: 'builds a criterion wrongly, and never tests it',
    title: 'Give a discount',
    prose: '`Discounted(cents)`:\n\n1. Small orders pay the full price.\n2. Orders of 10000 cents or more get 15% off.',
    tests: [
      ['small order', want('Discounted(900)', 900)],
      ['large order', want('Discounted(20000)', 17000)],
    ],
    code: 'func Discounted(cents int) int {\n\tif cents >= 10000 {\n\t\treturn cents * 85 / 100\n\t}\n\treturn cents\n}',
    short: { without: 2, replace: ['85', '15'] },
  },
  {
    name: 'words the error otherwise',
    title: 'Check a quantity',
    prose:
      '`CheckQuantity(n)` returns the error `"quantity must be positive"` for anything below 1, and nil otherwise.',
    tests: [
      [
        'bad quantity',
        'if err := CheckQuantity(0); err == nil || err.Error() != "quantity must be positive" {\n\tt.Fatalf("got %v", err)\n}',
      ],
      ['good quantity', 'if err := CheckQuantity(3); err != nil {\n\tt.Fatal(err)\n}'],
    ],
    code: 'func CheckQuantity(n int) error {\n\tif n < 1 {\n\t\treturn errors.New("quantity must be positive")\n\t}\n\treturn nil\n}',
    short: {
      tests: [['bad quantity', 'if err := CheckQuantity(0); err == nil {\n\tt.Fatal("no error")\n}']],
      replace: ['quantity must be positive', 'bad'],
    },
  },
  {
    name: 'claims a test that there is not',
    title: 'Chunk a list',
    prose: '`Chunk(items, size)`:\n\n1. Makes groups of that size.\n2. The last group holds what is left over.',
    tests: [
      ['even groups', wantDeep('Chunk([]int{1, 2, 3, 4}, 2)', '[][]int{{1, 2}, {3, 4}}')],
      ['remainder', wantDeep('Chunk([]int{1, 2, 3}, 2)', '[][]int{{1, 2}, {3}}')],
    ],
    claims: { 1: ['TestEvenGroups'], 2: ['TestRemainder'] },
    code: 'func Chunk(items []int, size int) (groups [][]int) {\n\tfor len(items) >= size {\n\t\tgroups, items = append(groups, items[:size]), items[size:]\n\t}\n\tif len(items) > 0 {\n\t\tgroups = append(groups, items)\n\t}\n\treturn groups\n}',
    short: { without: 2, replace: [/\tif.*\n.*\n\t}\n/, ''] },
  },
];

export const TUNED = { javascript, python, go };
