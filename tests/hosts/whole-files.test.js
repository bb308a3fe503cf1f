import { expect, test } from 'vitest';
import { wholeFilesIn } from '../../src/hosts/whole-files.ts';

const fence = (info, text = 'x = 1\n') => `\`\`\`${info}\n${text}\`\`\`\n`;

test.each([
  ['a line above', `src/a.py\n${fence('python')}`],
  ['a heading', `## \`src/a.py\`:\n\n${fence('')}`],
  ['a sentence', `Here is the new src/a.py, as asked:\n\n${fence('python')}`],
  ['a fence of its own', fence('', 'src/a.py\n') + fence('python')],
  ['the fence', fence('python src/a.py')],
])('a file is named by %s', (_how, reply) => {
  expect(wholeFilesIn(reply, ['src/**'])).toEqual([['src/a.py', 'x = 1\n']]);
});

test('the only file that may be written needs no name, and neither a command nor an example takes its place', () => {
  const reply = `${fence('bash', 'pip install x\n')}Use math.floor:\n${fence('python')}So:\n${fence('python', 'print(x)\n')}`;
  expect(wholeFilesIn(reply, ['src/a.py'])).toEqual([['src/a.py', 'x = 1\n']]);
});

test('a file beyond the task is handed on for the gates to refuse, and one beyond the worktree is not', () => {
  const reply = ['other/b.py', '../up.py', '.git/config.py'].map((path) => `${path}\n${fence('python')}`).join('');
  expect(wholeFilesIn(reply, ['src/**']).map(([path]) => path)).toEqual(['other/b.py']);
});
