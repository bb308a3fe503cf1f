import {
  isHollow,
  isInvocation,
  isRoutine,
  isText,
  isType,
  isWord,
  namingOf,
  titledTest,
  UNFINISHED,
} from './definitions.ts';
import { contentOf, type Node, typed } from './node.ts';

export type FactKind =
  | 'symbol'
  | 'variable'
  | 'parameter'
  | 'call'
  | 'flag'
  | 'route'
  | 'key'
  | 'string'
  | 'import'
  | 'name'
  | 'operation'
  | 'test';

/** Something that the code says, and the line on which its unit first says it. A tuple, since millions are stored. */
export type Fact = [text: string, kind: FactKind, line: number];

/** A function, type, test or top-level statement, with the facts that stand directly in it. */
export interface Unit {
  name: string;
  /** The types, functions or test groups around it, outermost first. */
  owner: string;
  line: number;
  test?: true;
  /** It has a name and no work behind it. */
  hollow?: true;
  facts: Fact[];
}

const MAX_TEXT = 240;

const isImport = typed(
  /^(import_(statement|from_statement|declaration)|use_declaration|using_directive|namespace_use_declaration|package_\w+)$/,
);
const isParameters = typed(/^(formal_parameters|parameters|parameter_list|method_parameters)$/);
const isContainer = typed(/^(module|namespace_(declaration|definition)|internal_module)$/);
const isLead = typed(/^(decorator|attribute_item)$/);
const SKIPPED = /\b(skip|xfail|Disabled|Ignore|ignore)\b(?!_)/;

/** What operators and built-ins do, in the words that people ask for it with. */
const OPERATIONS = new Map([
  ['**', 'exponential'],
  ['**=', 'exponential'],
  ['*=', 'exponential'],
  ['<<', 'exponential'],
  ['pow', 'exponential'],
  ['Pow', 'exponential'],
  ['min', 'cap'],
  ['Min', 'cap'],
  ['async', 'async'],
]);

function kindOfWord({ field, parent }: Node): FactKind {
  if (!parent) return 'name';
  if (field === 'key' || parent.type === 'keyword_argument') return 'key';
  if (field === 'function' || field === 'method' || (parent.field === 'function' && field !== 'object')) return 'call';
  if (field === 'name')
    return isInvocation(parent)
      ? 'call'
      : /declarator|declaration|signature|definition|_item|_spec|variant|enum_/.test(parent.type)
        ? 'symbol'
        : 'name';
  return field === 'left' && parent.type === 'assignment' ? 'symbol' : 'name';
}

const kindOfText = (text: string, node: Node): FactKind =>
  /^--?[a-z]/i.test(text)
    ? 'flag'
    : /^([A-Z]+ )?\/[\w:{<]/.test(text) && node.type !== 'regex'
      ? 'route'
      : node.field === 'key'
        ? 'key'
        : 'string';

/** Parameters that nothing reads. Accepting an option and ignoring it is not having it. */
function unusedParameters(routine: Node): Set<string> {
  const [parameters, body] = [routine.get('parameters'), routine.get('body')];
  if (!parameters || !body || parameters.parts.length === 0) return new Set();
  if (/\b(private|public|protected|readonly) /.test(parameters.text)) return new Set();
  const read = new Set<string>();
  routine.walk((node) => {
    if (node === parameters || node.isComment) return false;
    if (isWord(node) || node.type === 'super') read.add(node.text);
    else if (/^string_(content|literal)$/.test(node.type))
      for (const [, name = ''] of node.text.matchAll(/\{(\w+)[:}]/g)) read.add(name);
    return true;
  });
  if (['locals', 'arguments', 'func_get_args'].some((all) => read.has(all))) return new Set();
  const declared = parameters.all(
    (node) =>
      /^(identifier|name|shorthand_property_identifier_pattern)$/.test(node.type) &&
      !node
        .above(parameters)
        .concat(node)
        .some(({ field }) => field === 'type' || field === 'value' || field === 'right'),
  );
  return new Set(declared.map(({ text }) => text).filter((name) => !read.has(name)));
}

/** Reads a file's syntax tree as units. Comments and docstrings are no facts. */
export function unitsOf(root: Node, inTests: boolean): Unit[] {
  const units: Unit[] = [];

  const read = (top: Node, unit: Unit, lead: readonly Node[]): void => {
    units.push(unit);
    const seen = new Set<string>(isRoutine(top) ? unusedParameters(top) : []).add(unit.name);
    const add = (text: string, kind: FactKind, line: number) => {
      if (text.length > 1 && !seen.has(text)) unit.facts.push([text, kind, line]);
      seen.add(text);
    };
    const owner = [unit.owner, unit.name].filter(Boolean).join(' ');
    const inner: Unit[] = [];
    let leads: Node[] = [];
    let zone: { kind: FactKind; end: number } | undefined;
    const open = (node: Node, made: Pick<Unit, 'name'> & Partial<Unit>): false => {
      const before = leads;
      const marks = before.map(({ text }) => text).join(' ');
      const test = unit.test ?? made.test ?? (/#\[(cfg\()?(\w+::)?test\b/.test(marks) || undefined);
      const hollow = (made.hollow ?? (test && (unit.hollow || SKIPPED.test(marks)))) || undefined;
      const own: Unit = { name: made.name, owner: made.owner ?? owner, line: node.line, test, hollow, facts: [] };
      if (own.name) own.facts.push([own.name, test ? 'test' : 'symbol', node.line]);
      leads = [];
      inner.push(own);
      read(node, own, before);
      return false;
    };

    const visit = (node: Node): boolean => {
      if (node.isComment) return false;
      if (!node.named) {
        const operation = node.parent && !/splat|pattern/.test(node.parent.type) && OPERATIONS.get(node.type);
        if (operation) add(operation, 'operation', node.line);
        return false;
      }
      if (zone && node.start >= zone.end) zone = undefined;
      if (isWord(node)) {
        const text = node.text.replace(/^[@:$#]+/, '');
        const kind = zone?.kind === 'parameter' && /type/.test(node.type) ? 'name' : (zone?.kind ?? kindOfWord(node));
        add(
          text,
          kind === 'symbol' && isRoutine(top) && !/signature/.test(`${node.parent?.type}`) ? 'variable' : kind,
          node.line,
        );
        const operation = OPERATIONS.get(text);
        if (operation) add(operation, 'operation', node.line);
        return false;
      }
      if (isText(node)) {
        if (node.parent?.type === 'expression_statement' || node.end - node.start > MAX_TEXT * 8) return false;
        const text = contentOf(node);
        if (text.length <= MAX_TEXT && !UNFINISHED.test(text))
          add(text, zone?.kind === 'import' ? 'import' : kindOfText(text, node), node.line);
        return true;
      }
      if (node === top || lead.includes(node)) return true;
      if (
        isLead(node) &&
        !isRoutine(node.parent ?? node) &&
        !isType(node.parent ?? node) &&
        !/field|variant/.test(`${node.parent?.type}`)
      ) {
        leads.push(node);
        return false;
      }
      if (isRoutine(node) || isType(node) || isContainer(node)) {
        const naming = namingOf(node);
        if (naming.name) return open(node, { ...naming, hollow: (isRoutine(node) && isHollow(node)) || undefined });
      }
      const titled = unit.test && isInvocation(node) ? titledTest(node) : undefined;
      if (titled)
        return open(node, { name: contentOf(titled.title).slice(0, MAX_TEXT), hollow: titled.idle || undefined });
      if (node.parent === root && node.type !== 'decorated_definition') return open(node, { name: '' });
      if (isImport(node)) zone = { kind: 'import', end: node.end };
      else if (isParameters(node) && node.parent === top) zone = { kind: 'parameter', end: node.end };
      return true;
    };
    if (isImport(top)) zone = { kind: 'import', end: top.end };
    for (const node of [...lead, top]) node.walk(visit);

    // A type is hollow if it has no member that works, no field and nothing that it extends.
    if (isType(top) && top.type !== 'impl_item' && top.get('body') && !/interface|trait/.test(top.type)) {
      const bare = unit.facts.length <= 1 && inner.every(({ hollow }) => hollow);
      if (bare) unit.hollow = true;
    }
  };

  read(root, { name: '', owner: '', line: 1, test: inTests || undefined, facts: [] }, []);
  return units.filter(({ facts }) => facts.length > 0);
}
