#!/usr/bin/env node
// The entry point is CommonJS and imports nothing, because Node starts fastest that way.
import { version } from '../../package.json';

const chunk = (name: string) => require('./chunks.cjs').load(name);
const [first, second = '', ...more] = process.argv.slice(2).filter((word) => word !== '--json');

if (first === '--version' && !second) require('node:fs').writeSync(1, `${version}\n`);
else if (first === 'hook' && /^(claude|codex|opencode)$/.test(second) && more.length === 0)
  require('./hook.cjs').hook(second, async () => chunk('./hook-slow.cjs'));
else chunk('./main.cjs');
