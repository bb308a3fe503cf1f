import { readProbed } from './reports.ts';
import type { Runner } from './runner.ts';

export const mocha: Runner = { id: 'mocha', selects: () => true, read: (site) => readProbed(site, 'mocha') };
