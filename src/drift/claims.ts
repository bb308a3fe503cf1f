import type { Ask } from './ask/ask.ts';
import type { Declaration } from './declarations/declaration.ts';
import { genreOf } from './declarations/sources.ts';
import type { Corpus } from './facts/corpus.ts';

const FIXES = /^\W*(bug ?)?fix/i;
const FIXED = /^\W*(bug ?)?fix(e[sd])?\W*$/i;
const ANNOUNCES = /^\W*(add|implement|introduc|support(s|ed)? for|support\b|new\b|feat)/i;
const REWORKS = /^\W*(improv|chang|deprecat|refactor|rework|simplif|streamlin|optimi[sz]|speed|perf)/i;

/**
 * Why a claim that the code's words don't bear out can't be called false, if that is so. A fix, or a change to how
 * something behaves, need leave no word behind. A claim of something new, or of a name that is not there, can be.
 */
export function untraceable(
  corpus: Corpus,
  { ticked, text, context, source }: Declaration,
  ask: Ask,
): string | undefined {
  const heading = context.at(-1) ?? '';
  if (!ticked) return undefined;
  if (FIXES.test(text) || FIXED.test(heading))
    return 'It claims a fix, and nothing in the code or its history shows one.';
  if (genreOf(source) !== 'changelog' || ask.act !== 'add' || [text, heading].some((one) => ANNOUNCES.test(one)))
    return undefined;
  const changes =
    ask.names.length > 0
      ? ask.names.every((name) => corpus.sightings(name.text).length > 0)
      : [text, heading].some((one) => REWORKS.test(one));
  return changes ? "It claims a change to what is there, which the code's words neither show nor deny." : undefined;
}
