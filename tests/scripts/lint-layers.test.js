import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

test.each([
  ['pipeline/a.ts', "import { b } from '../core/b.ts';", ''],
  [
    'importers/a.ts',
    "import type { B } from '../session/b.ts';",
    'src/importers/a.ts:1: importers/ imports from session/',
  ],
  ['mcp/deep/a.ts', "await import('../../cli/b.ts');", 'mcp/ imports from cli/'],
  ['jobs/a.ts', "import { b } from '../ledger/b.ts';", 'a job has no ledger'],
  ['session/a.ts', "await git.run(['status']);", 'only git/ gives commands to git'],
  ['git/a.ts', "await git.run(['status']);", ''],
  ['core/a.ts', "import { z } from 'zod';", 'every command loads the whole of zod'],
  ['engine/a.ts', '', 'engine/ has no place'],
])('the layers are checked in %s', (path, text, told) => {
  const dir = mkdtempSync(join(tmpdir(), 'pawl-layers-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  mkdirSync(dirname(join(dir, path)), { recursive: true });
  writeFileSync(join(dir, path), text);
  const { status, stderr } = spawnSync(process.execPath, ['scripts/lint-layers.js', dir], { encoding: 'utf8' });
  expect([status, stderr]).toEqual([told ? 1 : 0, expect.stringContaining(told)]);
});
