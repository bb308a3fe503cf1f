import { wordsIn } from './words.ts';

const set = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));
/** A stemmer would also take "help" for "helpful", so these are only inflected. */
const inflected = (words: string): ReadonlySet<string> =>
  new Set(
    [...set(words)].flatMap((word) => {
      const root = word.replace(/e$/, '');
      return [
        word,
        `${word}s`,
        `${word}es`,
        `${root}ed`,
        `${root}ing`,
        ...['ies', 'ied'].map((end) => word.replace(/y$/, end)),
      ];
    }),
  );

/** After one of these, a sentence says where or when, and no longer what. */
export const PREPOSITIONS = set(
  'to for in on into from with when via by at inside within using if through while after before as across during over per under like',
);

export const GRAMMAR = set(`
  a an the and or but nor of it its this that these those be is are was were been being has have had can could should
  would shall must will may might do does not no also too so than then there their them they we you your our us i my me
  some any each every all both such other own same just only very more most less now yet still again here how what which who
  whether where why etc eg ie up out off s t d ll re ve via vs instead rather even well already always about
`);

/** Words about the act of editing, or that say how good a thing is. No code is about them. */
export const EDITING = inflected(`
  add implement update verify support allow introduce expose create make provide enable ensure build write change modify
  improve fix handle use let give offer permit accept extend include bring need want please todo feat impl land finish
  new ability able possible possibility capability functionality feature way basic simple initial proper properly correct correctly
  better best good nice easy easily fully full explicit explicitly direct directly automatically convenience convenient
  specify pass existing current experimental user people thing something stuff code actually really first additional
  useful helpful friendly completeness dx builtin built optionally otherwise without between necessary appropriate
  given certain specific single different various able get set take return call define work run free top level
`);

/** What kind of thing a name is. The code need not say so. */
export const KINDS = inflected(`
  option parameter argument flag method function class field property attribute helper utility util module interface type
  trait struct enum constant const variable api endpoint route command subcommand setting keyword kwarg object instance
  getter setter accessor macro decorator export switch key file logic mode
`);

/** Wishes that name no capability. A declaration made of nothing else is for a person to sharpen. */
export const VAGUE = inflected(`
  fast faster slow speed perf performance robust robustness quality clean cleaner cleanup polish refactor tidy optimize
  optimization rework revisit rethink look review investigate think consider explore research figure decide discuss
  bug issue problem misc miscellaneous various general overall everything anything work ux ui experience usability
  great awesome modern modernize scalable scalability maintainable readable readability stable stability reliable reliability
  nicer simpler simplify smarter pretty prettier enhance enhancement tweak up later somehow tbd wip ship done ready right
  architecture design structure codebase project app system error edge case security secure intuitive pleasant feel
`);

/** Whether a word says anything of what a text is about. */
export const isTelling = (word: string): boolean => ![EDITING, GRAMMAR, PREPOSITIONS].some((words) => words.has(word));

/** What a text is about, less the words that only say what kind of thing that is. */
export const tellingWordsIn = (text: string): string[] =>
  wordsIn(text).filter((word) => isTelling(word) && !KINDS.has(word));
