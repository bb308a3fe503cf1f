import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { asset } from '../assets.ts';
import { type Edit, wholeFile } from './edit.ts';

export const skillIn = (dir: string): Edit =>
  wholeFile(join(dir, 'skills/pawl/SKILL.md'), readFileSync(asset('SKILL.md'), 'utf8'));
