import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { criteriaOf, exampleCommandsOf } from '../../src/core/plan/criteria.ts';
import { matchesOutput, stepsIn } from '../../src/core/plan/examples.ts';
import { parseStory } from '../../src/core/plan/story.ts';
import { decode } from '../../src/core/text.ts';

const textsOf = (prose) => criteriaOf({ title: 'Title', prose }).list.map(({ text }) => text);
const EXAMPLE = '```example\n$ shop tax 1000\n1200\n```';

describe('the criteria of a task', () => {
  test.each([
    ['numbered items', '`f(n)`:\n\n1. One.\n2) Two,\n   wrapped.', ['One.', 'Two, wrapped.']],
    ['any bullets', '* One\n\n+ Two\n• Three', ['One', 'Two', 'Three']],
    ['checkboxes', '- [ ] One\n- [x] Two', ['One', 'Two']],
    ['an item with its parts', '- One:\n  - part\n- Two', ['One: - part', 'Two']],
    [
      'scenarios',
      'Given a\nWhen b\nThen c\nAnd d\n\nGiven e, when f, then g',
      ['Given a When b Then c And d', 'Given e, when f, then g'],
    ],
    [
      'scenarios whose steps are items',
      '### Scenario: x\n- **WHEN** a\n- **THEN** b\n- **WHEN** c\n- **THEN** d',
      ['**WHEN** a **THEN** b', '**WHEN** c **THEN** d'],
    ],
    [
      'items that each begin with when',
      '- When a, it is b.\n- When c, it is d.',
      ['When a, it is b.', 'When c, it is d.'],
    ],
    ['prose with no list, whole', 'One thing.\n\nAnd another.', ['One thing. And another.']],
    ['the title, with no prose', '', ['Title']],
    ['the list that is called that', '- context\n\n### Acceptance criteria\n- One\n\n### Notes\n- note', ['One']],
    ['not what is out of scope', '- One\n\nOut of scope:\n- Two', ['One']],
    ['not a list in a fence or a comment', 'One.\n\n<!--\n- no\n-->', ['One.']],
    [
      'the list of an imported task',
      '> Text.\n>\n> acceptanceCriteria:\n> - One\n>\n> Part of: All\n> - Other',
      ['One'],
    ],
    ['the prose, and then each example', `${EXAMPLE}\n\nIt adds tax.`, ['It adds tax.', '$ shop tax 1000\n1200']],
  ])('are %s', (_what, prose, texts) => expect(textsOf(prose)).toEqual(texts));

  test('read the same from a story that was saved on Windows', () => {
    const story = `## a: A\n- files: a\n\n1. One.\n2. Two.\n\n${EXAMPLE}\n`;
    const read = (text) => criteriaOf(parseStory('s.md', decode(Buffer.from(text))).tasks[0]);
    expect(read(`\ufeff${story.replaceAll('\n', '\r\n')}`)).toEqual(read(story));
    expect(read(story).list.map(({ id }) => id)).toEqual(['1', '2', '3']);
  });
});

describe('an example', () => {
  test.each([
    ['in a quotation', EXAMPLE.replace(/^/gm, '> ')],
    ['in a quotation beside other text', `Somebody wrote:\n\n${EXAMPLE.replace(/^/gm, '> ')}`],
    ['inside another fence', `~~~markdown\n${EXAMPLE}\n~~~`],
    ['in a comment', `<!--\n${EXAMPLE}\n-->`],
    ['under another mark', EXAMPLE.replace('example', 'console')],
  ])('%s never runs', (_where, prose) => expect(exampleCommandsOf({ title: 'An example', prose })).toEqual([]));

  test('runs under an item, and below imported text', () => {
    for (const prose of [`1. One.\n\n${EXAMPLE.replace(/^/gm, '   ')}`, `> - One.\n\n${EXAMPLE}`])
      expect([textsOf(prose)[0], exampleCommandsOf({ title: '', prose })]).toEqual(['One.', ['shop tax 1000']]);
  });

  test('has commands, their output and their exit codes', () => {
    expect(stepsIn('A remark\n$ one \\\n  more\na\n[1]\nb\n\n$ two\n[2]\n')).toEqual([
      { command: 'one \\\n  more', output: ['a', '[1]', 'b'], exitCode: 0 },
      { command: 'two', output: [], exitCode: 2 },
    ]);
  });

  test.each([
    [['1200'], '1200  \r\n', true],
    [['1200'], '11200\n', false],
    [['1200'], '1200\nmore\n', false],
    [[], '', true],
    [[], 'text', false],
    [['a ... d'], 'a b\nc d\n', true],
    [['a', '...', 'b'], 'a\nb\n', true],
    [['a', '...', 'b'], 'a\nxb\n', false],
    [['ab...bc'], 'abc', false],
    [['(a+)*$'], '(a+)*$', true],
  ])('of %j against %j is %s', (expected, printed, holds) => expect(matchesOutput(expected, printed)).toBe(holds));

  test('holds for its own output, with any stretch of that left out as dots', () => {
    const line = fc.stringMatching(/^[a-z][a-z ]{0,6}[a-z]$/);
    const property = fc.property(fc.array(line, { minLength: 1 }), fc.nat(), fc.nat(), (lines, from, length) => {
      const text = lines.join('\n');
      const at = from % text.length;
      const elided = `${text.slice(0, at)}...${text.slice(at + (length % 9))}`;
      expect([matchesOutput(elided.split('\n'), text), matchesOutput(lines, `${text}!`)]).toEqual([true, false]);
    });
    fc.assert(property, { seed: 16 });
  });
});
