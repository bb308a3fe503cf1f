/** A syntax node as plain data, so that nothing above this folder holds WebAssembly memory. */
export class Node {
  readonly children: Node[] = [];
  /** The place in `order` after its last descendant. Set by the parser. */
  until = 0;
  private readonly at: number;
  private meaningful?: Node[];
  private spelled?: string[];
  private joined?: string;
  private emptied?: string;

  constructor(
    private readonly source: string,
    /** Every node of the file in source order. A node adds itself. */
    private readonly order: Node[],
    readonly type: string,
    readonly named: boolean,
    /** Its role in its parent. */
    readonly field: string | null,
    readonly start: number,
    readonly end: number,
    readonly line: number,
    readonly parent?: Node,
  ) {
    this.at = order.push(this) - 1;
  }

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  get isComment(): boolean {
    return this.type.endsWith('comment');
  }

  /** The children that mean something: no punctuation, no comments. */
  get parts(): Node[] {
    this.meaningful ??= this.children.filter((child) => child.named && !child.isComment);
    return this.meaningful;
  }

  /** Its tokens, the same however it is laid out, quoted or commented. */
  get tokens(): string[] {
    if (!this.spelled) {
      const tokens: string[] = [];
      this.walk((node) => {
        if (node.isComment) return false;
        if (isString(node)) tokens.push(`"${contentOf(node)}"`);
        else if (node.children.length === 0 && node.type !== ',' && node.type !== ';' && node.end > node.start)
          tokens.push(node.text);
        return !isString(node);
      });
      this.spelled = tokens;
    }
    return this.spelled;
  }

  /** Its tokens as one string, in which a literal can still be told from code. */
  get code(): string {
    this.joined ??= spell(this.tokens);
    return this.joined;
  }

  /** Like `code`, with every string emptied, for patterns that a string must not set off. */
  get bare(): string {
    this.emptied ??= spell(this.tokens.map((token) => (token.startsWith('"') ? '""' : token)));
    return this.emptied;
  }

  get(field: string): Node | undefined {
    return this.children.find((child) => child.field === field);
  }

  /** Visits it and all below it in source order, except below a node for which `visit` returns false. */
  walk(visit: (node: Node) => unknown): void {
    for (let node: Node | undefined = this; node && node.at < this.until; ) {
      node = this.order[visit(node) === false ? node.until : node.at + 1];
    }
  }

  all(wanted: (node: Node) => unknown): Node[] {
    const found: Node[] = [];
    this.walk((node) => {
      if (wanted(node)) found.push(node);
    });
    return found;
  }

  /** Its ancestors, nearest first, stopping short of `limit`. */
  above(limit?: Node): Node[] {
    const chain: Node[] = [];
    for (let node = this.parent; node && node !== limit; node = node.parent) chain.push(node);
    return chain;
  }

  holds(other: Node): boolean {
    return this.start <= other.start && other.end <= this.end;
  }
}

/** A test of a node's type. There are few types and many nodes, so each answer is kept. */
export function typed(pattern: RegExp): (node: Node) => boolean {
  const answers = new Map<string, boolean>();
  return ({ named, type }) => {
    if (!named) return false;
    const answer = answers.get(type);
    return answer ?? answers.set(type, pattern.test(type)).get(type) === true;
  };
}

const isStringType = typed(
  /^(string|template_string|(interpreted_|raw_)?string_literal|char(acter)?_literal|rune_literal)$/,
);

export const isString = (node: Node): boolean =>
  isStringType(node) && !node.children.some(({ type }) => type === 'template_substitution' || type === 'interpolation');

export const contentOf = ({ text }: Node): string =>
  text.replace(/^[a-zA-Z]*#*("""|'''|["'`])([\s\S]*)\1#*$/, '$2').replace(/\\(["'])/g, '$1');

export const spell = (tokens: readonly string[]): string => tokens.join(' ').replace(/ ?([.()[\]!:]) ?/g, '$1');
