import { beads } from './beads.ts';
import { checklist } from './checklist.ts';
import type { Importer } from './importer.ts';
import { ralph } from './ralph.ts';
import { taskMaster } from './task-master.ts';

/** The first that fits a file reads it. */
export const IMPORTERS: readonly Importer[] = [beads, ralph, taskMaster, checklist];

export const importerFor = (text: string): Importer => IMPORTERS.find(({ fits }) => fits(text)) ?? checklist;
