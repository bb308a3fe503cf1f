import { EXTENSION, pathIn, pathsIn, TOKEN } from '../core/prose/paths.ts';
import { EDITING, GRAMMAR, KINDS, PREPOSITIONS, VAGUE } from '../core/prose/vocabulary.ts';
import { stemOf, wordsIn } from '../core/prose/words.ts';
import { isTestPath } from '../gates/analysis/roles.ts';

interface Place {
  /** It says what is asked for, as opposed to where. */
  wanted: boolean;
  /** It follows a word that leads to a place, such as "to" or "on". */
  led: boolean;
  /** Words that follow each other share a phrase. A name is a phrase of its own. */
  phrase: number;
}

/** A name as code would spell it. */
export interface Name extends Place {
  text: string;
  /** What it is written as a member of, as `Queue` in `Queue.push`. */
  of?: string;
  called?: boolean;
  /** The parameters written after it. */
  takes: string[];
}

export interface Word extends Place {
  text: string;
  stem: string;
  /** It says what kind of thing is meant, as "option" does, which the code need not. */
  kind: boolean;
}

/** What a declaration asks for, as far as its words tell. */
export interface Ask {
  act: 'add' | 'create' | 'test' | 'remove' | 'rename' | 'unclear';
  paths: string[];
  tested: boolean;
  names: Name[];
  words: Word[];

  /** Its wanted names are the very things to be added, and not things that exist and are to gain something. */
  direct: boolean;
  /** Why it is unclear. */
  doubt?: string;
}

/** What the repository can say of a word. */
export interface Known {
  /** Whether it is a file or a folder. */
  exists(path: string): boolean;
  /** Whether it is a capitalised name that the code defines, which prose often leaves unquoted. */
  defined(word: string): boolean;
}

const NOISE = [
  /[:{](issue|pr|ghissue|gh)[:}]`[^`]*`|`#\d+`_|\[#\d+\]\([^)]*\)|\(?https?:\/\/\S+|(?<![\w)>])#\d+|(?<![\w`/])@[\w-]+(\/[\w-]+)?(?![\w`(])/g,
  /^\s*((T\d+|[A-Z]{2,4}-\d+|\d+(\.\d+)+|\[(P\d?|US\d+|[A-Z]\w*)\]|\(P\d\)|TODO(\([^)]*\))?|FIXME)[.:]?\s+)+/,
  /^(feat|feature|chore|fix)(\([^)]*\))?!?:\s*/i,
];
const TEST_CLAUSE =
  /(?:[,;.]\s*(?:and|then)?|\s(?:and|then|plus))\s*(?:(?:cover|test|verify|prove)\s+(?:it|them|this|that|both)\b|(?:add|write|include|with)\s+(?:an?\s+)?(?:\w+\s+)?tests?\b|(?:covered|tested)\s+(?:in|by)\b|(?:an?\s+|unit\s+)?tests?\s+(?:in|for it)\b).*|\s(?:with|including)\s+(?:an?\s+)?(?:unit\s+|integration\s+)?test(?:s|\s+coverage)?(?:\s+in\s.*|\s*[.,;]?\s*$)/is;
const PURPOSE =
  /\s(?:so(?: that)?|which|because|since|in order to|same as|similar to|to (?:allow|avoid|enable|help|make|match|prevent|reduce|support|improve|address|simplify|ease|let|fix|provide)|for (?:better|easier|faster|friendlier|consistency|use))\s.*|,\s+\w+ing\s.*|\s[-–—]\s.*/is;
const HEDGE =
  /\b(maybe|perhaps|possibly|might|somehow|tbd|or not|not sure|if (needed|possible|time))\b|\?\s*$|^(consider|investigate|explore|think|look into|research|decide|discuss|figure out|evaluate)\b/i;

const CODE_LIKE =
  /^--?[a-z][\w-]*(=.*)?$|^\/[a-z:{]\S*$|\w\(.*\)$|\w!$|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[a-z\d]_|_[a-z]|^[A-Z\d]+_[A-Z\d_]+$|[a-z]{2}(\.|::|#)[A-Za-z_]{2}|^[a-z]+\d+[a-z]*$|^[A-Z][a-z]+<\S+>$/;
const BRANDS =
  /^(JavaScript|TypeScript|GitHub|GitLab|PostgreSQL|MySQL|SQLite|GraphQL|OAuth\d?|macOS|iOS|PyPI|PyPy|CPython|PowerShell|WebSockets?|OpenAPI|NodeJS|IPv\d|e\.g|i\.e)$/;

/** The names in a piece of code: one for a call or a dotted path, several for an expression. */
function namesIn(code: string, place: Place): Name[] {
  const flag = /^(?:[\w-]+ )*(--?[a-z][\w-]*)/i.exec(code)?.[1];
  const route = /^(?:[A-Z]+ )?(\/\S+)$/.exec(code)?.[1];
  if (flag ?? route) return [{ text: flag ?? route ?? '', ...place, takes: [] }];
  const [, head = '', inside = ''] = /^([^(=]*)(?:\((.*)\))?/s.exec(code.replace(/(?<=\w)<.*>|\[[^[\]]*\]/g, '')) ?? [];
  const takes = inside
    .split(',')
    .flatMap((one) => /([A-Za-z_]\w*)\s*(?:[=:].*)?$/.exec(one.replace(/[=:].*/, ''))?.[1] ?? []);
  const keywords = [...inside.matchAll(/(\w+)\s*=(?:\.\.\.|<|…)/g)].map(([, text = '']) => ({
    text,
    of: /\w+$/.exec(head)?.[0],
    ...place,
    takes: [],
  }));
  if (keywords.length > 0) return keywords;
  takes.push(...(/<(.*)>/.exec(code)?.[1]?.match(/[A-Z]\w+/g) ?? []));
  return head.split(/[\s,|&]+/).flatMap((piece) => {
    const parts = piece
      .split(/\.|::|#|->/)
      .map((part) => /[A-Za-z_$][\w$-]*/.exec(part)?.[0])
      .filter((part) => part !== undefined);
    const text = parts.at(-1);
    return text && text.length > 1 ? { text, of: parts.at(-2), ...place, called: code.includes('('), takes } : [];
  });
}

/** "The queue should keep order" asks what "keep order in the queue" asks. */
const imperative = (sentence: string): string =>
  sentence
    .replace(
      /^(?:we|i|you|it|(?:the )?(?:system|app|users?))\s+(?:should|must|shall|will|needs? to|have to|want to)\s+(?:be able to\s+)?/i,
      '',
    )
    .replace(/^(?:need to|please)\s+/i, '')
    .replace(
      /^(\S+(?: \S+){0,3}) (?:should|must|shall|will|needs? to) (?:be (removed|deleted)\b|(.*?))[.!]?$/i,
      (_, subject, gone, rest) =>
        gone
          ? `Remove ${subject}`
          : `${rest.replace(/^(accept|take|have|support|expose|offer)\b/i, 'add')} in ${subject}`,
    );

function actOf(sentence: string): Ask['act'] {
  if (/^(remove|delete|drop|get rid of|eliminate)d?s?\b/i.test(sentence) || /^(dropped)\b/i.test(sentence))
    return 'remove';
  if (/^(rename|move)[ds]?\b.*\s(to|as|into|->|→)\s|^replace[ds]?\b.*\s(with|by)\s/i.test(sentence)) return 'rename';
  if (
    /^(test|cover)\s|^((add|write|create|implement)(ed|s)?\s+)?(an?\s+|more\s+)?(\w+\s+)?tests?(\s+cases?|\s+coverage)?\s+(for|of|to|that|in|covering)\b/i.test(
      sentence,
    )
  )
    return 'test';
  return 'add';
}

/** "Add a `strict` option" is direct. "Allow `parse` to be strict" and "Add a strict `parse`" are not. */
function isDirect(core: string, { names, words }: Ask): boolean {
  const [first] = names.filter(({ wanted }) => wanted);
  if (
    !first ||
    /^(allow|let|make|permit|update|change|improve|fix|use|handle|extend|ensure|rework|refactor)/i.test(core)
  )
    return false;
  if (
    /^(?!add|impl|intro|expos|support|creat|provid|new|export|writ|defin|buil)[a-z]+\s/i.test(core) &&
    !core.startsWith(first.text)
  ) {
    if (words[0]?.phrase === 0) return false;
  }
  const leading = words.filter(({ phrase, kind }) => phrase < first.phrase && !kind);
  // In "add support for passing a function to `extend`", the name is the place.
  if (first.led && words.some(({ phrase }) => phrase < first.phrase)) return false;
  return (
    leading.length === 0 ||
    (leading.length <= 2 && words.some(({ phrase, kind }) => kind && phrase <= first.phrase + 1))
  );
}

/** Reads one declaration. */
export function askOf(declared: string, { exists, defined }: Known): Ask {
  const text = NOISE.reduce((left, noise) => left.replace(noise, ''), declared)
    .replace(/(:\w+:|\{[\w:]+\})(?=`)/g, '')
    .trim();
  const paths = pathsIn(text, exists);
  const sentence =
    text.replace(TEST_CLAUSE, '').split(/(?<=[\w)`][.!])(?<!\b(?:e\.g|i\.e|etc|vs)\.)\s+(?=[A-Z(`])/)[0] ?? '';
  const core = imperative(sentence)
    .replace(/\s\([^()]*\)/g, ' ')
    .replace(PURPOSE, '')
    .replace(/(?<=\w<[^<>]*), /g, ',');
  const act = actOf(core);

  const inPath = new Set(paths.flatMap((path) => wordsIn(path.replace(EXTENSION, ''))).map(stemOf));
  const ask: Ask = {
    act,
    paths,
    tested: act === 'test' || TEST_CLAUSE.test(text) || paths.some(isTestPath),
    names: [],
    words: [],
    direct: false,
  };
  const taken: Word[] = [];
  let [wanted, led, phrase, previous] = [true, false, 0, ''];
  const said = () => ask.names.length + [...ask.words, ...taken].filter(({ kind }) => !kind).length > 0;
  for (const [index, [token, code]] of [...core.matchAll(TOKEN)].entries()) {
    const bare = token.replace(/^[("'“&]+|["'”.,;:?]+$|'s$/g, '');
    if (/[,;]$/.test(previous) && !wanted) led = false;
    previous = token;
    if (pathIn(code ?? token, exists)) phrase++;
    else if (
      code !== undefined ||
      (index > 0 && /^(remove|rename)$/.test(act) && /^\w+ \w+( (to|as|from|in) \S+)?\.?$/.test(core) && index !== 2) ||
      ((CODE_LIKE.test(bare) || (index > 0 && defined(bare))) && !BRANDS.test(bare))
    ) {
      ask.names.push(
        ...(code === undefined && !bare.startsWith('/') ? bare.split('/') : [code ?? bare]).flatMap((one) =>
          namesIn(one, { wanted, led, phrase: phrase + 1 }),
        ),
      );
      phrase += 2;
    } else {
      for (const word of BRANDS.test(bare) ? [bare.toLowerCase().replace(/\W|\d$/g, '')] : wordsIn(bare)) {
        const stem = stemOf(word);
        const verb = index === 0 && act !== 'add';
        // In "allow users to do x", what is wanted comes after the "to".
        const infinitive = word === 'to' && /^(allow|let|enable|permit)/i.test(core);
        if ((PREPOSITIONS.has(word) || word === 'that') && said() && !infinitive) wanted = false;
        if (PREPOSITIONS.has(word)) led = /^(to|on|in|for)$/.test(word);
        if (PREPOSITIONS.has(word) || GRAMMAR.has(word)) phrase += word === 'of' || word === 'the' ? 0 : 1;
        else if (
          verb ||
          EDITING.has(word) ||
          word.length < 2 ||
          (act === 'test' && /^(tests?|unit|coverage|cases?)$/.test(word))
        )
          continue;
        else if (![...ask.words, ...taken].some((other) => other.stem === stem))
          (inPath.has(stem) ? taken : ask.words).push({ text: word, stem, wanted, kind: KINDS.has(word), led, phrase });
      }
      if (/[,;:]$/.test(token)) phrase++;
    }
  }

  ask.direct = isDirect(core, ask);
  const concrete = ask.names.length > 0 || ask.words.some(({ text, kind }) => !kind && !VAGUE.has(text));
  if (HEDGE.test(core)) return { ...ask, act: 'unclear', doubt: 'It wonders, and does not decide.' };
  const creates =
    /^create\s+(an?\s+|the\s+)?(new\s+|empty\s+)?(file\s+|module\s+)?\S+\s*$/i.test(core) && paths.length > 0;
  if (creates) return { ...ask, act: 'create' };
  if (concrete) return ask;
  if (paths.length > 0 && ask.words.every(({ kind }) => kind)) {
    if (act !== 'add') return act === 'test' ? { ...ask, words: taken } : ask;
    // "Add retries to src/retry.py" has no word left but the path's, and asks for more than a file.
    const wantsMore = taken.length > 0 && !/^(create|make)/i.test(core) && !/\b(file|module)\b/i.test(core);
    if (wantsMore) return { ...ask, words: taken };
    if (/^(create|add|make|write|scaffold|new)/i.test(core) && !/\b(to|in|better)\b/i.test(core))
      return { ...ask, act: 'create' };
  }
  return { ...ask, act: 'unclear', doubt: 'It names no capability, name or file that could be looked for.' };
}
