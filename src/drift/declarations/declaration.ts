import { sha256 } from '../../core/hash.ts';
import type { ItemKind } from '../../prose/task-kind.ts';
import { isTelling } from '../../prose/vocabulary.ts';
import { plainName, wordsIn } from '../../prose/words.ts';

/** One promise, in its writer's own words. */
export interface Declaration {
  id: string;
  source: string;
  line: number;
  text: string;
  /** Its writer says that it is done. */
  ticked: boolean;
  /** The headings and items above it, outermost first. */
  context: string[];
  /** Where it is an item of a task file: its words less its id and labels, and the text under it. */
  item?: { title: string; details: string; kind: ItemKind };
  /** Who its source says is responsible. */
  assignee?: string;
  /** Set where it is a task of one of pawl's own goals. */
  goal?: string;
}

/** The same for the same words in the same place, wherever the line moves and whether or not it is ticked. */
export function idOf(text: string, paths: readonly string[] = []): string {
  const telling = wordsIn(text).filter(isTelling);
  return [telling.slice(0, 3).join('-').slice(0, 40), sha256(plainName([text, ...paths].join(' '))).slice(0, 6)]
    .filter(Boolean)
    .join('-');
}
