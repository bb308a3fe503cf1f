// Cuts a declaration down to the one clause that says what is asked for.

import { anyOf, inOrder } from '../../patterns/regexp.ts';
import { sentencesOf } from '../sentences.ts';
import { EDITING } from '../vocabulary.ts';

const LINKS_AND_MENTIONS = anyOf(
  [
    // Issue references, in Sphinx's forms, in Markdown's and bare.
    /[:{](issue|pr|ghissue|gh)[:}]`[^`]*`|`#\d+`_/,
    /\[#\d+\]\([^)]*\)/,
    /\(?https?:\/\/\S+/,
    /(?<![\w)>])#\d+/,
    // A person or a team.
    /(?<![\w`/])@[\w-]+(\/[\w-]+)?(?![\w`(])/,
  ],
  'g',
);
/** Task ids, numbers, tags and priorities, such as `T012 [P] [US1]`. */
const LEADING_LABELS =
  /^\s*((T\d+|[A-Z]{2,4}-\d+|\d+(\.\d+)+|\[(P\d?|US\d+|[A-Z]\w*)\]|\(P\d\)|TODO(\([^)]*\))?|FIXME)[.:]?\s+)+/;
const COMMIT_TYPE = /^(feat|feature|chore|fix)(\([^)]*\))?!?:\s*/i;
const SPHINX_ROLE = /(:\w+:|\{[\w:]+\})(?=`)/g;

export const withoutNoise = (declared: string): string =>
  [LINKS_AND_MENTIONS, LEADING_LABELS, COMMIT_TYPE, SPHINX_ROLE]
    .reduce((text, noise) => text.replace(noise, ''), declared)
    .trim();

const ANOTHER_CLAUSE = /[,;.]\s*(?:and|then)?|\s(?:and|then|plus)/;
const ASKS_FOR_TESTS = anyOf([
  /(?:cover|test|verify|prove)\s+(?:it|them|this|that|both)\b/,
  /(?:add|write|include|with)\s+(?:an?\s+)?(?:\w+\s+)?tests?\b/,
  /(?:covered|tested)\s+(?:in|by)\b/,
  /(?:an?\s+|unit\s+)?tests?\s+(?:in|for it)\b/,
]);
const WITH_TESTS =
  /\s(?:with|including)\s+(?:an?\s+)?(?:unit\s+|integration\s+)?test(?:s|\s+coverage)?(?:\s+in\s.*|\s*[.,;]?\s*$)/;

/** "…, and cover it with tests" or "… with unit tests", to the end of the text. */
export const TEST_CLAUSE = anyOf([inOrder([ANOTHER_CLAUSE, /\s*/, ASKS_FOR_TESTS, /.*/]), WITH_TESTS], 'is');

const LEADS_TO_A_PURPOSE = anyOf([
  /so(?: that)?|which|because|since|in order to|same as|similar to/,
  /to (?:allow|avoid|enable|help|make|match|prevent|reduce|support|improve|address|simplify|ease|let|fix|provide)/,
  /(?<=`\s|\)\s)to (?:access|check|control|create|disable|get|set|specify|configure|customi[sz]e|override|return|read)/,
  /for (?:better|easier|faster|friendlier|consistency|use)/,
]);
/** Why something is wanted, or an aside after a comma or a dash, to the end of the text. */
const PURPOSE = anyOf([inOrder([/\s/, LEADS_TO_A_PURPOSE, /\s.*/]), /,\s+\w+ing\s.*/, /\s[-–—]\s.*/], 'is');

const SOMEBODY_SHOULD =
  /^(?:we|i|you|it|(?:the )?(?:system|app|users?))\s+(?:should|must|shall|will|needs? to|have to|want to)\s+(?:be able to\s+)?/i;
const SOMETHING_SHOULD =
  /^(\S+(?: \S+){0,3}) (?:should|must|shall|will|needs? to) (?:be (removed|deleted)\b|(.*?))[.!]?$/i;

/** "The queue should keep order" asks what "keep order in the queue" asks. */
function asAnOrder(sentence: string): string {
  const bare = sentence.replace(SOMEBODY_SHOULD, '').replace(/^(?:need to|please)\s+/i, '');
  const [, subject, removed, wish = ''] = SOMETHING_SHOULD.exec(bare) ?? [];
  if (subject === undefined) return bare;
  if (removed) return `Remove ${subject}`;
  return `${wish.replace(/^(accept|take|have|support|expose|offer)\b/i, 'add')} in ${subject}`;
}

/** "Add a size attribute to UploadFile" spells a name, though nothing marks it as one. */
const PLAIN_MEMBER =
  /^(add(?:s|ed)? (?:an? |the )?)"?([a-z]\w+)"?(?= (?:argument|parameter|attribute|property|option|method|field) (?:to|on|for) (?:`|\w*[A-Z_.]))/i;

/** The first sentence as an order, less its tests, brackets and purpose. */
export function mainClause(text: string): string {
  const [sentence = ''] = sentencesOf(text.replace(TEST_CLAUSE, ''));
  return (
    asAnOrder(sentence)
      .replace(/\s\([^()]*\)/g, ' ')
      .replace(PURPOSE, '')
      .replace(PLAIN_MEMBER, (whole, verb: string, name: string) => (EDITING.has(name) ? whole : `${verb}\`${name}\``))
      // "Add `flush` Logger method" says whose method it is.
      .replace(/^(add \S+) ([A-Z]\w+) (method|field|option)$/i, '$1 $3 to `$2`')
      // A type with parameters, such as Map<K, V>, must stay one token.
      .replace(/(?<=\w<[^<>]*), /g, ',')
  );
}

export const HEDGE = anyOf(
  [
    /\b(maybe|perhaps|possibly|might|somehow|tbd|or not|not sure|if (needed|possible|time))\b/,
    /\?\s*$/,
    // It points at a conversation, which the code can't be held to.
    /\b(we|you|I|they) (\w+ )?(talked|discussed|agreed|said|mentioned|spoke)\b|\bas (discussed|agreed)\W*$/,
    /^(sort out|deal with|take care of|follow up|circle back|get back to|look at|see (to|about))\b[^`]*$/,
    /^(consider|investigate|explore|think|look into|research|decide|discuss|figure out|evaluate)\b/,
  ],
  'i',
);
