import { expect, test } from 'vitest';
import { intentOf } from '../../src/prose/prompt/intent.ts';

test.each([
  "it'd be really handy if the report could be sorted by date",
  'I wish the importer skipped blank rows',
  'a --quiet flag for the build command would be nice',
  'would be great to have dark mode in settings',
  "I'd love a way to export invoices as PDF",
  'can we have a button that clears the filters',
  'The login page crashes when the email is empty. Fix it.',
  'totals are off by one cent for refunds, fix that please',
  "the --json flag doesn't print anything on errors. sort it out",
  'TypeError: x is undefined\n    at total (src/cart.js:4:2)\nplease fix',
  'wrap the fetch call in a retry helper',
  'add 3 retries to the uploader',
  'add a response header for the request id',
  '$ npm test\n1 failing\n\nadd a null check to the parser',
])('asks for a change: %s', (prompt) => expect(intentOf(prompt)).toBe('yes'));

test.each([
  'I wish I knew why this is slow',
  'it would be nice to understand the cache',
  'a summary of that would be helpful',
  'fix it',
  '$ git log --format=%s\nAdd retries to the uploader\nFix the date parser on leap years',
  'a1b2c3d Merge main\n9f8e7d6 Start. Add retries to the uploader',
  'On branch main\nUse "git add" to track the new files',
  'warning: unused import\nRemove the unused import from this file\nwarning: 1 warning emitted',
  '3 high severity vulnerabilities\nUpdate the affected packages to their latest versions',
  "correct me if I'm wrong, but the cache is per user",
  'wrap up the work for today',
  'simplify your answer a little',
  'rewrite that paragraph for a manager',
  'add 17 and 25',
  'add up 3, 4 and 12.5',
  'convert 5 miles to km',
  'round 7.4862 to two decimal places',
  'a1b2c3d Add retries to the uploader',
  ' create mode 100644 src/retry.js',
  'rename src/{a => b}/retry.js (92%)',
  "Merge branch 'retry' into main",
  'thanks, that worked',
  'deploy to staging',
  'introduce yourself to the team briefly',
  'raise any concerns before you start',
])('asks for none: %s', (prompt) => expect(intentOf(prompt)).toBe('no'));

test.each([
  'the save button does nothing, can you look',
  'dates should be local',
  'page 2 repeats the last row of page 1',
  'sort order is wrong for accented names',
  'finance needs a VAT column in the export',
])("is for the host's model to judge, or is a request: %s", (prompt) => expect(intentOf(prompt)).not.toBe('no'));
