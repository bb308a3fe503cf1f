// Whether a prompt asks for a change to the code. A wrong yes costs more than a wrong no, so what is in doubt is left to the host's model.

import { clausesOf } from '../sentences.ts';
import { mayBeComplaint } from './complaint.ts';
import { withoutOpeners } from './openers.ts';
import { typedLines } from './pasted.ts';

// Lists, where a regular expression would do, since compiling one takes a good part of the time that the hook has.
const words = (list: string): string[] => list.trim().split(/\s+/);

/** Verbs that ask for a change whatever their object. */
const CHANGES = words(`
  add implement fix refactor rename remove delete replace migrate convert update upgrade bump change support extract split
  port rewrite introduce handle enable disable allow expose wire hook integrate optimize optimise simplify deprecate validate
  cache paginate prevent swap extend improve reduce increase raise lower setup patch correct dedupe consolidate inline wrap
  scaffold throttle sanitize escape harden localize parametrize reject throw persist cover rework redo restructure reorganize
`);
/** Verbs of everyday talk, and of what programs do. They ask for a change only with more to say of what. */
const LOOSE = words(`
  make get turn put give let stop set use write create generate build merge switch sort log return clean resolve address retry
  speed drop move store default limit show hide display accept ignore skip trim strip parse round redirect send emit render
  format filter group encrypt compress normalize teach document fall finish break require restrict highlight autosave auto-save
`);
const SMALL = words(
  'me us up out off on in back to a an the this that these those my our your all new short quick brief good some it of latest last current local first second previous next three few',
);
/** Work on git, on the chat or on the machine, and words that are wanted in place of code. */
const NOT_CODE = words(`
  commit commits pr pull branch branches tag release stash issue ticket summary overview explanation list plan diagram review
  message sense note notes memory remote worktree main master server project rundown example know think see check look changes
  staged yourself answer status idea ideas model approach option one topic logs diff folder
`);
/** After these verbs, these words make an idiom of the chat. */
const IDIOMS = [
  'move on',
  'log in',
  'get back',
  'write up',
  'show me',
  'give me',
  'let me',
  'drop it',
  'return to',
  'switch to',
  'update me',
  'change of',
  'send me',
];

/** A host sends these through the prompt hook too: how they begin, and the tags that they have anywhere. */
const HOST_OPENINGS = ['caveat:', 'stop hook', 'pawl:', 'this session is being continued'];
const HOST_TAGS =
  /<(task-notification|system-reminder|(teammate|agent|cross-session)-message|subagent_notification)\b|\[system notification/i;
/** The ways to begin a wish. What follows is the thing wished for. */
const WISHES = [
  /^(?:(?:i|we)(?: would|'?d)?(?: really)? (?:want|need|like|love)|need) (?:an?|some|support|(?:the|our|my|users) ?\S*(?: \S+)? to|it if|to be able to) /,
  /^(?:it(?: would|'?d)|would) be (?:\w+ )?(?:nice|great|good|cool|handy|helpful|useful|awesome|lovely|neat|better) (?:if|to) /,
  /^(?:i wish|if only|wish) (?!i (?:knew|had|could understand)|me\b|you\b)/,
  /^(?:be able to|(?:have|get) (?=an? )(?=.*\b(?:flag|option|button|command|setting|endpoint|way to)\b)|there (?:should|ought to) be an?) ?/,
];
const WISH_OPENERS = words('i id we wed need it itd would if wish be have get there');
/** The same, with the thing first. */
const WISH_AT_END = /^(?:an?|some) \S+ .*\bwould be (?:\w+ )?(?:nice|great|cool|handy|helpful|useful|awesome)\b/;
/** Something that the code does wrong. */
const SYMPTOMS = [
  /\b(crash|throw|fail|break|hang|freez|leak|ignor|return|print)/,
  /\b(wrong|broken|bug|\w*error|\w*exception|twice|blank|missing|off by|instead of|[45]\d\ds?)\b/,
  /\b(doesn'?t|does not|isn'?t|never|no longer|stopped)\b/,
];
const MENDS = words('fix correct repair mend solve handle resolve patch');
const WHAT_WAS_SAID = /^ (?:it|that|this|them|the bug)\b/;
const OTHER_ORDERS_TO_MEND = ['sort it out', 'sort that out', 'sort this out', 'make it stop', 'make it work'];
const ONLY_URGES = /^(?: (?:up|please|pls|for me|now|asap))*[.!?\s]*$/;
/** Verbs that are also used of a talk, with the objects that show it. */
const OTHER_SENSES = [
  /^(?:correct|update|remind|allow|support|cover|fix|hook|patch) (?:me|us|him|her)\b/,
  /^wrap (?:it |this |things )?up/,
  /^(?:raise|address|handle) (?:an? |the |my |any )?(?:concern|question|point|objection)/,
  /^(?:change|make up) (?:my|your|the) (?:mind|subject|tone)/,
  /^(?:support|validate|correct) (?:my|your|that|this) (?:claim|argument|assumption|understanding|thinking|answer|reasoning)/,
];
const TALK_OPENERS = words(
  'me us him her up my your that this the any concern concerns question questions point objection',
);
/** Objects of the same kind, for any verb, where they end their phrase: "the response header" is code. */
const OBJECT_OF_TALK = /^\w+ (?:up )?(?:your|that|this|the|my) (?:last |previous )?(\w+?)s?\b(.*)/s;
const PARTS_OF_TALK = words(
  'answer reply response explanation wording paragraph sentence email essay discussion conversation deadline meeting',
);
const PHRASE_END = /^($|[.,!?]| (?:a|to|so|for|into|in|with|and|please)\b)/;
const OUGHT =
  /^(?:the |our |this |all |every )?\S+(?: \S+){0,4} (?:should(?:n'?t)?|must|needs to|has to) (?!be (?:fine|ok|enough|there|good|done)|work\b|have been|already|look|seem|pass\b)\S+ \S/;
const QUESTION =
  /^(what|why|how|where|when|which|who|is|are|does|do|did|was|were|should|shall|has|have|can i|could i|whats|what's|any idea)\b/;
/** The ways to say that nothing is to be changed, or not through pawl. */
const HANDS_OFF = [
  /\b(don'?t|do not|without|no need to) (change|edit|modify|touch|writ|implement|mak|cod)\w* (any(thing)?\b|code|yet|it yet)/,
  /\b(without|no|skip|bypass|don'?t use|do not use|not through) pawl\b/,
  /\bjust (explain|tell|show|asking|curious)\b/,
];
/** Arithmetic, and the conversion of a quantity. */
const SUM =
  /^\w+ (?:up |together )?(?:these\b\D*)?[$€£]?\d[\d.,]*%? ?(?:(?:\w+ ){0,2}(?:[$€£]?\d[\d.,]*%?|one|two|three|four)(?: \w+){0,2}|\w+ (?:to|into|in) \w+)[.?!]*$/;
const POINTERS = words(
  'it that this them those these so both all up out again too now please then one the same rest first second other back happen as well for me',
);
const REPORTS = words('is was failed fails failing looks works worked passed seems output me broke succeeded said');
const LINKS = words(
  'and for of with to on about that from into in if when what how why where called named please message description request the all it everything so you we i',
);

/** Whether a verb's object is something other than code: the first telling word, or the next, ends a phrase and is one. */
function isNotCode(rest: readonly string[]): boolean {
  const start = rest.findIndex((word) => !SMALL.includes(word));
  const endsAt = (at: number) =>
    NOT_CODE.includes(rest[at] ?? '') && (rest[at + 1] === undefined || LINKS.includes(rest[at + 1] ?? ''));
  return endsAt(start) || (endsAt(start + 1) && /^(branch|folder|approach)$/.test(rest[start + 1] ?? ''));
}

function isAboutTheTalk(sentence: string): boolean {
  const [, object = '', rest = ''] = OBJECT_OF_TALK.exec(sentence) ?? [];
  return (PARTS_OF_TALK.includes(object) && PHRASE_END.test(rest)) || /\byourself\b/.test(sentence);
}

/** An order whose object is what was said before it. */
function isOrderToMend(sentence: string): boolean {
  if (OTHER_ORDERS_TO_MEND.some((order) => sentence.startsWith(order) && ONLY_URGES.test(sentence.slice(order.length))))
    return true;
  const verb = MENDS.find((one) => sentence.startsWith(one));
  return verb !== undefined && ONLY_URGES.test(sentence.slice(verb.length).replace(WHAT_WAS_SAID, ''));
}

/** One slip of the fingers: two letters swapped, or one doubled or missing. */
function isSlipOf(typed: string, verb: string): boolean {
  if (typed[0] !== verb[0] || Math.abs(typed.length - verb.length) > 1) return false;
  const at = [...verb, ''].findIndex((letter, index) => letter !== typed[index]);
  const swapped = typed === verb.slice(0, at) + verb[at + 1] + verb[at] + verb.slice(at + 2);
  const doubled = typed === verb.slice(0, at) + verb[at - 1] + verb.slice(at);
  return (
    swapped ||
    doubled ||
    (verb.length > 5 &&
      (typed === verb.slice(0, at) + verb.slice(at + 1) || typed.slice(at + 1) === verb.slice(at + 1)))
  );
}

function asks(written: string): boolean {
  const sentence = withoutOpeners(written.replace(/^[-*\d.)\s]+/, ''))
    .replace(/^(in|for|on) \S+( \S+){0,2}, /, '')
    .trim();
  const [typed = '', ...rest] = sentence.split(/[\s,.!?]+/).filter(Boolean);
  const plain = written.includes(' mind ') ? [typed.slice(0, -3), `${typed.slice(0, -3)}e`] : [typed];
  const known = [...CHANGES, ...LOOSE].find((one) => plain.includes(one));
  const wish = WISH_OPENERS.includes(typed.split("'")[0] ?? '')
    ? WISHES.find((pattern) => pattern.test(sentence))
    : undefined;
  if (!known && !wish && QUESTION.test(sentence)) return false;
  const verb = known ?? [...CHANGES, 'create'].find((one) => !typed.endsWith(':') && isSlipOf(typed, one));
  const mayBeTalk = rest.slice(0, 2).some((word) => TALK_OPENERS.includes(word)) || rest.includes('yourself');
  if (mayBeTalk && (OTHER_SENSES.some((sense) => sense.test(sentence)) || isAboutTheTalk(sentence))) return false;
  if (verb && !wish) {
    if (/\d/.test(sentence) && SUM.test(sentence.replace(/(\d,? |\+ |and )+(?=\d)/g, '1 '))) return false;
    const idle =
      rest.every((word) => POINTERS.includes(word)) ||
      REPORTS.includes(rest[0] ?? '') ||
      IDIOMS.includes(`${verb} ${rest[0]}`) ||
      rest[0] === 'sure';
    return !idle && !isNotCode(rest) && rest.length >= (LOOSE.includes(verb) ? 3 : 2);
  }
  if (wish || WISH_AT_END.test(sentence))
    return (
      !isNotCode(
        sentence
          .replace(wish ?? '', '')
          .split(/[\s,.!?]+/)
          .filter(Boolean),
      ) && !/\b(help|advice|opinion|break|minute|second|hand|understand|explain\w*|explanation|coffee)\b/.test(sentence)
    );
  if (/^(feature request|bug): \S+ \S+ \S/.test(written)) return true;
  return (
    ['should', 'must', 'needs', 'has'].some((word) => sentence.includes(word)) &&
    OUGHT.test(sentence) &&
    !sentence.endsWith('?') &&
    !/^(i|we|you|it|that|this|they|there) (should|must|needs|has|think|guess)/.test(sentence)
  );
}

/** A command, or something that the host wrote itself. */
function isFromHost(text: string): boolean {
  const start = text.trimStart().toLowerCase();
  if ('/!#<['.includes(start[0] ?? '/')) return true;
  if (!['\n', ':', '<'].some((sign) => text.includes(sign))) return false;
  return HOST_OPENINGS.some((opening) => start.startsWith(opening)) || HOST_TAGS.test(text);
}

export type Intent = 'yes' | 'unsure' | 'no';

export function intentOf(prompt: string): Intent {
  const text = prompt.length > 8000 ? `${prompt.slice(0, 4000)}\n${prompt.slice(-4000).replace(/^.*/, '')}` : prompt;
  if (isFromHost(text)) return 'no';
  const typed = typedLines(text);
  const said = typed.join('\n').toLowerCase().replaceAll('’', "'");
  if (
    ['don', 'do not', 'without', 'no need', 'pawl', 'just'].some((word) => said.includes(word)) &&
    HANDS_OFF.some((pattern) => pattern.test(said))
  )
    return 'no';
  const sentences = said
    .split(/\n|\s[-–—]\s|, (?=(?:please|pls|can you|could you|fix|add|make|so fix)\b)/)
    .flatMap(clausesOf)
    .slice(0, 40);
  // After "explain this:" or a question, what follows is its material.
  const opening = sentences.length > 1 ? withoutOpeners(sentences[0] ?? '') : '';
  if (
    opening &&
    /^(explain|review|summari[sz]e|describe|tell me|what|why|how)\b/.test(opening) &&
    !/\b(please|can you|could you) \w+/.test(sentences.slice(1).join(' '))
  )
    return 'no';
  if (sentences.some(asks)) return 'yes';
  const bare = sentences.map((one) => withoutOpeners(one).trim());
  const report = text.toLowerCase().replaceAll('’', "'");
  if (isOrderToMend(bare.at(-1) ?? '') && report.split(/\s+/).length > 5 && SYMPTOMS.some((sign) => sign.test(report)))
    return 'yes';
  return mayBeComplaint(bare, (word) => CHANGES.includes(word) || LOOSE.includes(word)) ? 'unsure' : 'no';
}
