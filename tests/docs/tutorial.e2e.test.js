// Types the tutorial's commands at a real terminal, and holds what they print to what the page shows.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { github } from '../support/forges.js';
import { ROOT } from '../support/tools.js';
import { lacks, PAWL, world } from '../support/world.js';

const stepsOf = (page) =>
  [...readFileSync(join(ROOT, page), 'utf8').matchAll(/^```console\n([\s\S]*?)^```/gm)]
    .flatMap(([, block]) => block.split(/^\$ /m).slice(1))
    .map((step) => ({ command: step.slice(0, step.indexOf('\n')), shown: step.slice(step.indexOf('\n') + 1) }));

/** Without colours, the live line, commit ids and the wrapping of the terminal. */
const plain = (text) =>
  stripVTControlCharacters(text)
    .replace(/[\u2800-\u28ff].*\n/g, '')
    .replace(/\b[0-9a-f]{7}\b/g, 'commit')
    .replace(/\s+/g, ' ')
    .trim();

function expectShown(printed, shown) {
  const pattern = shown.split('…').map((part) => plain(part).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  expect(plain(printed)).toMatch(new RegExp(`^${pattern.join('.*')}`));
}

test.skipIf(lacks('gh'))('the tutorial works word for word, and the README shows the same run', async () => {
  const w = world({ config: null, story: null });
  w.write({ '../bin/pawl': `#!/bin/sh\nexec node ${PAWL} "$@"` });
  w.env.PATH = `${w.dir}/bin:${w.env.PATH}`;
  w.sh('git init -q --bare -b main ../origin.git');
  let [cwd, forge] = [w.dir];
  const git = (...args) => w.git('-C', cwd, ...args);

  for (const { command, shown } of stepsOf('docs/tutorial.md')) {
    if (command.startsWith('cd ')) {
      cwd = join(cwd, command.slice(3));
      continue;
    }
    if (command.startsWith('pawl pr')) forge = await github({ ...w, git });
    // The reader presses "Squash and merge".
    if (command.startsWith('git pull')) {
      const tree = git('rev-parse', 'origin/pawl/csv-export^{tree}');
      git('push', '-q', 'origin', `${git('commit-tree', tree, '-p', 'main', '-m', 'Add a CSV export (#1)')}:main`);
    }
    const { code, out } = await w.typed(command.replace('<address>', `${w.dir}/origin.git`), { cwd, input: 'y\n' });
    expect(code, `${command}\n${out}`).toBe(0);
    expectShown(out, shown);
    for (const same of stepsOf('README.md').filter((step) => step.command === command)) expectShown(out, same.shown);
  }
  expect(forge.requests).toMatchObject([{ body: expect.stringContaining('Joins cells with commas') }]);
});
