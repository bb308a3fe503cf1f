import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import type { Parser, Tree } from 'web-tree-sitter';
import { asset } from '../assets.ts';
import type { Language } from './language.ts';
import { Node } from './node.ts';
import { grammarOf, languageOf } from './registry.ts';

export const MAX_SOURCE_CHARS = 2 << 20;

export interface Source {
  path: string;
  language: Language;
  text: string;
  root: Node;
  /** The top-level nodes that the other side of a change doesn't have word for word. At first, all of them. */
  edited: Node[];
}

let library: Promise<typeof import('web-tree-sitter')> | undefined;
const parsers = new Map<string, Promise<Parser>>();

/** Starts loading the parser, so that it is ready by the time git has said what changed. The first call decides `much`. */
export function warmUp(much = false): Promise<typeof import('web-tree-sitter')> {
  library ??= import('web-tree-sitter').then(async (loaded) => {
    // Optimising a grammar takes longer than parsing a change with it, and the process can't exit until that is done.
    if (!much) setFlagsFromString('--liftoff-only');
    // Syntax trees outlive the young heap, which by default starts too small to hold even one.
    setFlagsFromString('--semi-space-growth-factor=16');
    await loaded.Parser.init({ locateFile: () => asset('grammars/runtime.wasm') });
    return loaded;
  });
  return library;
}

async function load(grammar: string): Promise<Parser> {
  const { Parser, Language } = await warmUp();
  return new Parser().setLanguage(await Language.load(readFileSync(asset(`grammars/${grammar}.wasm`))));
}

function copy(tree: Tree, text: string): Node {
  const cursor = tree.walk();
  let [line, lineEnd] = [1, text.indexOf('\n')];
  const order: Node[] = [];
  const { types } = tree.language;
  // Each question to the cursor crosses into WebAssembly, so none is asked whose answer is known.
  const namedTypes = new Map<number, boolean>();
  const here = (parent?: Node): Node => {
    const [id, start] = [cursor.nodeTypeId, cursor.startIndex];
    const type = types[id] || 'ERROR';
    const named = namedTypes.get(id) ?? cursor.nodeIsNamed;
    namedTypes.set(id, named);
    for (; lineEnd >= 0 && lineEnd < start; line++) lineEnd = text.indexOf('\n', lineEnd + 1);
    const end = !named && text.startsWith(type, start) ? start + type.length : cursor.endIndex;
    const node = new Node(text, order, type, named, named ? cursor.currentFieldName : null, start, end, line, parent);
    parent?.children.push(node);
    return node;
  };
  const root = here();
  for (let node: Node | undefined = root; node; ) {
    if (node.named && node.type !== 'identifier' && cursor.gotoFirstChild()) {
      node = here(node);
      continue;
    }
    for (; node; node = cursor.gotoParent() ? node.parent : undefined) {
      node.until = order.length;
      if (cursor.gotoNextSibling()) break;
    }
    node &&= here(node.parent);
  }
  cursor.delete();
  return root;
}

export async function parseWith(grammar: string, text: string): Promise<Node | undefined> {
  const parser = parsers.get(grammar) ?? load(grammar);
  parsers.set(grammar, parser);
  const tree = (await parser).parse(text);
  if (!tree) return undefined;
  const root = copy(tree, text);
  tree.delete();
  return root;
}

/** The syntax tree of a file in a language whose tests pawl reads, unless it is over the size limit. */
export async function parse(path: string, text: string | undefined): Promise<Source | undefined> {
  const [language, grammar] = [languageOf(path), grammarOf(path)];
  if (!language || !grammar || text === undefined || text.length > MAX_SOURCE_CHARS) return undefined;
  const root = await parseWith(grammar, text);
  return root && { path, language, text, root, edited: root.children };
}

/** Those of the texts, by path, that are in a language which pawl reads. */
export const parseAll = async (texts: ReadonlyMap<string, string>): Promise<Source[]> =>
  (await Promise.all([...texts].map(([path, text]) => parse(path, text)))).flatMap((source) => source ?? []);
