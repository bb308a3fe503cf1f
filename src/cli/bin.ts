#!/usr/bin/env node
// The entry point is CommonJS and imports nothing, because Node starts fastest that way.
import { version } from '../../package.json';

if (process.argv.length === 3 && process.argv[2] === '--version') require('node:fs').writeSync(1, `${version}\n`);
else import('./main.js');
