import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './tools.js';

/** Every page of the manual, from the repository's root. */
export const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'), { recursive: true }).map((name) => `docs/${name}`),
].filter((page) => page.endsWith('.md'));
