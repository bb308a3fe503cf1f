import { markdownExcess } from '../core/size-limits.ts';
import { listItemsIn } from '../prose/markdown.ts';
import { type Section, sectionsOf } from '../prose/sections.ts';
import { tellingWordsIn } from '../prose/vocabulary.ts';
import { stemOf } from '../prose/words.ts';
import type { Item } from './importer.ts';

// The criteria in the spec that lies beside a task file, and the items that each one is about.

export interface Requirement {
  /** As items cite it: "1.2" in Kiro, "US1" or "FR-003" in Spec Kit. OpenSpec's items cite none. */
  id?: string;
  title: string;
  criteria: string[];
}

/** The documents of a spec, from the folder of its task file. */
export const SPEC_FILES = ['spec.md', 'requirements.md', 'specs/**/spec.md'];

const plain = (text: string): string => text.replaceAll('**', '').replace(/\s+/g, ' ').trim();

/** The items of a section's numbered lists, or of its bulleted ones. A list that is indented as a whole is no code. */
function itemsOf({ body }: Section, kind: 'numbered' | 'bulleted'): string[] {
  const markdown = body.map(({ text }) => text).join('\n');
  const margin = /^[ \t]*(?=(?:[-*+]|\d+[.)])\s)/m.exec(markdown)?.[0] ?? '';
  return listItemsIn(markdown.replace(new RegExp(`^${margin}`, 'gm'), ''))
    .filter(({ ordered }) => ordered === (kind === 'numbered'))
    .map(({ text }) => plain(text));
}

export function requirementsIn(markdown: string): Requirement[] {
  if (markdownExcess(markdown)) return [];
  const found: Requirement[] = [];
  let kiro: string | undefined;
  for (const section of sectionsOf(markdown)) {
    const { heading, depth } = section;
    if (depth <= 3) kiro = /^Requirement (\d+)/i.exec(heading)?.[1];
    const story = /^User Story (\d+)/i.exec(heading)?.[1];
    const named = /^Requirement: (.+)/i.exec(heading)?.[1];
    if (kiro !== undefined)
      for (const [at, text] of itemsOf(section, 'numbered').entries())
        found.push({ id: `${kiro}.${at + 1}`, title: `requirement ${kiro}.${at + 1}`, criteria: [text] });
    else if (story) found.push({ id: `US${story}`, title: heading, criteria: itemsOf(section, 'numbered') });
    else if (named) found.push({ title: named, criteria: [] });
    else if (/^Scenario:/i.test(heading)) found.at(-1)?.criteria.push(itemsOf(section, 'bulleted').join(', '));
    else
      for (const item of itemsOf(section, 'bulleted')) {
        const [, id, text = ''] = /^(N?FR-\d+\w?):? (.+)/.exec(item) ?? [];
        if (id) found.push({ id, title: id, criteria: [text] });
      }
  }
  return found.filter(({ criteria }) => criteria.some(Boolean));
}

/** Kiro's line of references, as in `_Requirements: 1.1, 2.3_`. */
export const REFERENCES = /^\W*_?(?:Validates: )?Requirements?:? ((?:\d+(?:\.\d+)?[,\s]*)+).*\n?/gim;

function idsCitedBy({ written, title, text }: Item): string[] {
  const numbers = [...text.matchAll(REFERENCES)].flatMap(([, list = '']) => list.split(/[,\s]+/));
  return [...numbers, ...(`${written ?? title}\n${text}`.match(/\b(US\d+|N?FR-\d+\w?)\b/g) ?? [])];
}

const tellingStems = (text: string): Set<string> => new Set(tellingWordsIn(text).map(stemOf));

/** The items that cite a requirement, or where none can, those that share most of its title's words. */
export function itemsAbout({ id, title }: Requirement, items: readonly Item[]): Item[] {
  if (id !== undefined)
    return items.filter((item) => idsCitedBy(item).some((cited) => cited === id || id.startsWith(`${cited}.`)));
  const wanted = [...tellingStems(title)];
  const shared = items.map((item) => {
    const stems = tellingStems(`${item.title} ${item.under ?? ''}`);
    return wanted.filter((stem) => stems.has(stem)).length;
  });
  const most = Math.max(Math.min(2, wanted.length), 1, ...shared);
  return items.filter((_, at) => shared[at] === most);
}
