import { expect, test } from 'vitest';
import { criteriaInFile } from '../../src/usecases/check/story-file.ts';

const WANT = '`withTax(999, 7)` is `1069`.';
const read = (story) => criteriaInFile('story.md', story)?.list.map(({ text }) => text);

test.each([
  [
    'a bug report',
    `**Describe the bug**\nTax is wrong.\n\n**To Reproduce**\n1. Go to the basket\n\n**Expected behavior**\n${WANT}\n\n**Desktop:**\n - OS: iOS\n - Version 22\n`,
  ],
  [
    'an issue form',
    `### Is there an existing issue?\n\n- [X] I have searched\n\n### Expected Behavior\n\n${WANT}\n\n### Anything else?\n\n_No response_\n`,
  ],
  ['a pull request', `## Description\n${WANT}\n\nFixes #12\n\n## Type of change\n- [ ] Bug fix\n- [x] New feature\n`],
  [
    'a table',
    `# Tax\n\n## Acceptance criteria\n\n| # | Criterion |\n|---|---|\n| 1 | ${WANT} |\n\n## Notes\n- ask around\n`,
  ],
  ['a sub-heading', `# Tax\n\n## Acceptance criteria\n\n### Rounding\n- ${WANT}\n`],
  ['what is out of scope', `# Tax\n\n- ${WANT}\n\n## Out of scope (for now)\n\n### Later\n- VAT ids\n`],
  ['a comment', `# Tax\n\n## Acceptance criteria\n- [ ] <!-- first criterion -->\n- [ ] ${WANT}\n`],
  ['a list of versions', `${WANT}\n\n- node: v20.1.0\n- shop 3.2\n`],
])('%s has its one criterion, and none of its template', (_name, story) => expect(read(story)).toEqual([WANT]));

test.each(['Steps', 'Logging', 'Context menu', 'Version pinning'])(
  'a heading that only sounds like a template, %s, keeps its list',
  (heading) => {
    expect(read(`# Tax\n\n## ${heading}\n- ${WANT}\n`)).toEqual([WANT]);
  },
);

test.each([
  '`--version` prints the name',
  'The total is 10.50',
  '[ ] I can log in',
  'Device tokens expire after a day',
])('a criterion that only looks like a template, %s, is kept', (item) =>
  expect(read(`## Acceptance criteria\n- ${item}\n- ${WANT}\n`)).toHaveLength(2),
);

test.each(['Context', 'Rotate the logs', 'Make builds reproducible'])('criteria under "%s" are kept', (heading) =>
  expect(read(`## ${heading}\n\n### Acceptance criteria\n- ${WANT}\n`)).toEqual([WANT]),
);

test('the mark of a comment, shown as code, hides nothing', () =>
  expect(read(`- \`<!--\` is text.\n- ${WANT}\n<!-- - hidden -->`)).toEqual(['`<!--` is text.', WANT]));

test('of a template alone, pawl cannot tell', () => {
  expect(read('### Environment\n- OS: Linux\n\n### Checklist\n- [x] I have read the guide\n')).toBeUndefined();
});
