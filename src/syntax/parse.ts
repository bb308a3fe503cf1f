import { readFileSync } from 'node:fs';
import type { Parser, Tree } from 'web-tree-sitter';
import { asset } from '../assets.ts';
import type { Language } from './language.ts';
import { Node } from './node.ts';
import { languageOf } from './registry.ts';

export const MAX_SOURCE_CHARS = 2 << 20;

export interface Source {
  path: string;
  language: Language;
  root: Node;
}

let library: Promise<typeof import('web-tree-sitter')> | undefined;
const parsers = new Map<string, Promise<Parser>>();

async function load(grammar: string): Promise<Parser> {
  library ??= import('web-tree-sitter').then(async (loaded) => {
    // Optimising a grammar takes longer than parsing a change with it, and the process can't exit until that is done.
    (await import('node:v8')).setFlagsFromString('--liftoff-only');
    await loaded.Parser.init({ locateFile: () => asset('grammars/runtime.wasm') });
    return loaded;
  });
  const { Parser, Language } = await library;
  return new Parser().setLanguage(await Language.load(readFileSync(asset(`grammars/${grammar}.wasm`))));
}

function copy(tree: Tree, text: string): Node {
  const cursor = tree.walk();
  let [line, lineEnd] = [1, text.indexOf('\n')];
  const here = (parent?: Node): Node => {
    const start = cursor.startIndex;
    for (; lineEnd >= 0 && lineEnd < start; line++) lineEnd = text.indexOf('\n', lineEnd + 1);
    const node = new Node(
      text,
      cursor.nodeType,
      cursor.nodeIsNamed,
      cursor.currentFieldName,
      start,
      cursor.endIndex,
      line,
      parent,
    );
    parent?.children.push(node);
    return node;
  };
  const root = here();
  for (let node: Node | undefined = root; node; ) {
    if (node.named && cursor.gotoFirstChild()) node = here(node);
    else {
      while (node && !cursor.gotoNextSibling()) node = cursor.gotoParent() ? node.parent : undefined;
      node &&= here(node.parent);
    }
  }
  cursor.delete();
  return root;
}

/** The syntax tree of a file in a language that pawl reads, unless it is over the size limit. */
export async function parse(path: string, text: string | undefined): Promise<Source | undefined> {
  const language = languageOf(path);
  if (!language || text === undefined || text.length > MAX_SOURCE_CHARS) return undefined;
  const grammar = language.grammar(path);
  const parser = parsers.get(grammar) ?? load(grammar);
  parsers.set(grammar, parser);
  const tree = (await parser).parse(text);
  if (!tree) return undefined;
  const root = copy(tree, text);
  tree.delete();
  return { path, language, root };
}
