// Reads a clause from left to right, and sorts its tokens into names and words, each with its place in the clause.
import { pathIn, TOKEN } from '../paths.ts';
import { EDITING, GRAMMAR, KINDS, PREPOSITIONS } from '../vocabulary.ts';
import { stemOf, wordsIn } from '../words.ts';
import { BRANDS, CODE_LIKE, type Name, namesInCode, type Place } from './names.ts';

export type Act = 'add' | 'create' | 'test' | 'remove' | 'rename' | 'unclear';

export interface Word extends Place {
  text: string;
  stem: string;
  /** It says what kind of thing is meant, as "option" does, which the code need not. */
  kind: boolean;
}

/** What the repository can say of a word. */
export interface Known {
  /** Whether it is a file or a folder. */
  exists(path: string): boolean;
  /** Whether it is a capitalised name that the code defines, which prose often leaves unquoted. */
  defined(word: string): boolean;
}

/** "Remove foo" or "Rename foo to bar": so short that its plain words can only be names. */
const BARE_ORDER = /^\w+ \w+( (to|as|from|in) \S+)?\.?$/;

export class Terms {
  readonly names: Name[] = [];
  readonly words: Word[] = [];
  /** Words that one of the declaration's paths has too, and which so say little by themselves. */
  readonly wordsOfPaths: Word[] = [];
  private readonly place: Place = { wanted: true, led: false, phrase: 0 };

  constructor(
    private readonly clause: string,
    private readonly act: Act,
    private readonly pathStems: ReadonlySet<string>,
    private readonly known: Known,
  ) {
    let previous = '';
    for (const [index, [token, quoted]] of [...clause.matchAll(TOKEN)].entries()) {
      if (/[,;]$/.test(previous) && !this.place.wanted) this.place.led = false;
      this.readToken(token, quoted, index);
      previous = token;
    }
  }

  private readToken(token: string, quoted: string | undefined, index: number): void {
    const bare = token.replace(/^[("'“&]+|["'”.,;:?]+$|'s$/g, '');
    if (pathIn(quoted ?? token, this.known.exists)) this.place.phrase++;
    else if (quoted !== undefined) this.addNames([quoted], !/^[\w.-]+ [\w.-]/.test(quoted));
    else if (this.isName(bare, index)) this.addNames(bare.startsWith('/') ? [bare] : bare.split('/'));
    else {
      const words = BRANDS.test(bare) ? [bare.toLowerCase().replace(/\W|\d$/g, '')] : wordsIn(bare);
      for (const word of words) this.readWord(word, index === 0 && this.act !== 'add');
      if (/[,;:]$/.test(token)) this.place.phrase++;
    }
  }

  private isName(token: string, index: number): boolean {
    const isOperand = index > 0 && index !== 2;
    if (isOperand && (this.act === 'remove' || this.act === 'rename') && BARE_ORDER.test(this.clause)) return true;
    return (CODE_LIKE.test(token) || (index > 0 && this.known.defined(token))) && !BRANDS.test(token);
  }

  private addNames(pieces: readonly string[], quoted = false): void {
    const place = { ...this.place, phrase: this.place.phrase + 1 };
    this.names.push(...pieces.flatMap((piece) => namesInCode(piece, place)).map((name) => ({ ...name, quoted })));
    this.place.phrase += 2;
  }

  private readWord(word: string, isVerb: boolean): void {
    const { place } = this;
    const seen = [...this.words, ...this.wordsOfPaths];
    const saidSomething = this.names.length > 0 || seen.some(({ kind }) => !kind);
    // In "allow users to do x", what is wanted comes after the "to".
    const infinitive = word === 'to' && /^(allow|let|enable|permit)/i.test(this.clause);
    if ((PREPOSITIONS.has(word) || word === 'that') && saidSomething && !infinitive) place.wanted = false;
    if (PREPOSITIONS.has(word)) place.led = /^(to|on|in|for)$/.test(word);
    if (PREPOSITIONS.has(word) || GRAMMAR.has(word)) {
      if (word !== 'of' && word !== 'the') place.phrase++;
      return;
    }

    const stem = stemOf(word);
    const aboutTesting = this.act === 'test' && /^(tests?|unit|coverage|cases?)$/.test(word);
    const saysNothing = isVerb || aboutTesting || EDITING.has(word) || word.length < 2;
    if (saysNothing || seen.some((other) => other.stem === stem)) return;
    (this.pathStems.has(stem) ? this.wordsOfPaths : this.words).push({
      text: word,
      stem,
      kind: KINDS.has(word),
      ...place,
    });
  }
}
