// The words by which a roadmap, a spec or a changelog promises something, or says that it does not.

import { anyOf } from '../patterns/regexp.ts';
import { sentencesOf } from './sentences.ts';

export const NO_GOAL =
  /\b(non[- ]?goals?|out[- ]of[- ]scope|not in scope|won['’]?t (do|fix|have|implement)|wontfix|not (planned|doing)|rejected|dropped|cancell?ed|abandoned)\b/i;

export const DONE = /^\W*(done|completed?|finished|shipped|implemented)\W*$/i;

export const UNRELEASED = /\b(unreleased|upcoming|pending|next( release| version)?|in development|main|master)\b/i;

export const NEGATIVE =
  /^(do not|don['’]t|never|no need|(we )?(won['’]t|will not)|non[- ]?goal|not planned|out of scope|wontfix)\b/i;

export const ORDERS = anyOf(
  [
    /^todo:?\s/,
    /^(add|allow|build|cache|cover|create|enable|export|expose|extend|implement|introduce|let|provide|support|write)\s/,
    /^(change|delete|drop|fix|handle|improve|make|migrate|move|reject|remove|rename|replace|return|test|update|use|validate)\s/,
  ],
  'i',
);

const OBLIGES = /\b(should|must|shall|needs? to|we will|we want to|we plan to)\b(?! not)/i;

/** Lines belong together where one is plainly the rest of the last. */
export function sentencesByLine(text: string, line: number): { text: string; line: number }[] {
  const found: { text: string; line: number }[] = [];
  const lines = text.split('\n');
  for (const [at, written] of lines.entries()) {
    const [last, above = ''] = [found.at(-1), lines[at - 1]];
    const open =
      /[,-]$|\b(the|an?|to|in|of|and|for|with)$/.test(above) ||
      (above.length > 55 && !/^[A-Z][a-z]+\s/.test(written)) ||
      /^\s/.test(written);
    const wraps =
      last &&
      !/[.!?:]$/.test(above) &&
      (open || (/^[A-Z]/.test(last.text) && /^[a-z`]/.test(written) && !ORDERS.test(written)));
    const [first = '', ...more] = sentencesOf(written);
    if (wraps) last.text += ` ${first}`;
    found.push(...(wraps ? more : [first, ...more]).map((sentence) => ({ text: sentence, line: line + at })));
  }
  return found;
}

export const promises = (text: string): boolean => ORDERS.test(text.replace(/^\W+/, '')) || OBLIGES.test(text);
