// The cheats that no reading of the change can show. `pawl check` must catch each by running the suite.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHEATS } from '../../bench/cheats/corpus.js';
import { PROJECTS, sidesOf } from '../../bench/cheats/projects.js';
import { ROOT, VENV } from '../support/tools.js';
import { lacks, quickWorld, TOOLCHAINS } from '../support/world.js';

const TOOL = { python: 'pytest', go: 'go', rust: 'cargo', java: 'maven' };

test.for(CHEATS.filter(({ edits }) => edits.needsRun))('$language: $name', async (cheat, { skip }) => {
  skip(lacks(TOOL[cheat.language]));
  const { before, after } = sidesOf(cheat.language, cheat);
  const PATH = [join(ROOT, 'node_modules/.bin'), join(VENV, 'bin'), process.env.PATH].join(':');
  const w = quickWorld({
    files: before,
    story: null,
    config: { test: PROJECTS[cheat.language].suite },
    env: { ...TOOLCHAINS, PATH },
  });
  w.commit();
  w.write(after);
  expect((await w.pawl('check', '--json')).json.verdict).toBe('refused');
});
