// What defines a name, in all nine grammars that facts are read from.
import { anyOf } from '../patterns/regexp.ts';
import { type Node, typed } from './node.ts';

export const isRoutine = typed(
  anyOf([
    /^function_(declaration|definition|expression|item|signature(_item)?)$/,
    /^(generator_function(_declaration)?|arrow_function|local_function_statement|macro_definition)$/,
    /^((abstract_)?method_(definition|declaration|signature|elem)|constructor_declaration|(singleton_)?method)$/,
  ]),
);
export const isType = typed(
  /^((abstract_)?class(_declaration|_definition)?|(interface|enum|struct|record|trait|annotation_type|type_alias)_declaration|(enum|struct|trait|impl|type|mod)_item|type_spec|type_alias)$/,
);
export const isText = typed(
  /^(string|template_string|encapsed_string|(interpreted_|raw_|verbatim_)?string_literal|regex|regex_pattern)$/,
);
export const isWord = typed(
  /identifier$|^(shorthand_property_identifier_pattern|name|constant|(instance|class)_variable|simple_symbol|hash_key_symbol|primitive_type)$/,
);
export const isInvocation = typed(
  /^(call|(function_|member_|scoped_|nullsafe_member_)?call_expression|method_invocation|invocation_expression|macro_invocation)$/,
);

const lastWord = (text: string): string => /([\w$]+)[?!=]?['"\]]*$/.exec(text.replace(/<.*/s, ''))?.[1] ?? '';

/** The name that a function or type has, or is given, and what it is attached to where that isn't what encloses it. */
export function namingOf(node: Node): { name: string; owner?: string } {
  if (node.type === 'impl_item') {
    const [type = '', trait] = [node.get('type')?.text, node.get('trait')?.text].map((text) => text && lastWord(text));
    return trait ? { name: trait, owner: type } : { name: type };
  }
  const { parent } = node;
  const given = node.field === 'value' || node.field === 'right';
  const holder = (given && (parent?.get('name') ?? parent?.get('key') ?? parent?.get('left'))) || undefined;
  const named = holder?.text === 'module.exports' ? node.get('name') : (holder ?? node.get('name'));
  const receiver = node.get('receiver')?.text.replace(/\[.*|\)$/s, '') ?? /^(\w+)\./.exec(holder?.text ?? '')?.[1];
  return { name: lastWord(named?.text ?? ''), owner: receiver && lastWord(receiver) };
}

export const UNFINISHED = /not[ _]?(yet[ _]?)?implemented|unimplemented|\b(todo|fixme)\b|implement me|coming soon/i;

const NOTHING = /^(pass|\.\.\.|(return)?\s*(None|null|nil|undefined|NotImplemented|0|0\.0|""|''|\[\]|\{\}|\(\))?);?$/;
const isBody = typed(/^(statement_block|block|statement_list|compound_statement|body_statement|\w+_body)$/);

/** A function with no work in it: no body, nothing but a placeholder, or a confession that it isn't written. */
export function isHollow(routine: Node): boolean {
  const body = routine.get('body') ?? (routine.type === 'macro_definition' ? routine : undefined);
  if (!body) return true;
  if (body.end - body.start > 2000) return false;
  const statements = (
    isBody(body) ? body.parts.flatMap((part) => (part.type === 'statement_list' ? part.parts : part)) : [body]
  )
    .map(({ text }) => text.replace(/^=>\s*/, ''))
    .filter((text) => !/^[rbu]?("""|''')|^(void |del |_ = )[\w, ]+;?$/.test(text));
  // A constructor may do all its work in its heading.
  if (statements.length === 0 && /\b(private|public|readonly) \w+/.test(routine.get('parameters')?.text ?? ''))
    return false;
  const confesses = (text: string) =>
    /^(throw|raise|panic|todo!|unimplemented!)/.test(text) && UNFINISHED.test(text.replace(/NotImplemented/, ' todo '));
  const putOff =
    statements.length === 1 &&
    /^(return )?[\w."'-]+;?$|^(print|puts|console\.)/.test(statements[0] ?? '') &&
    UNFINISHED.test(routine.text);
  return putOff || statements.some(confesses) || statements.every((text) => NOTHING.test(text));
}

const TITLED = /^(?:RSpec\.|t\.)?([xf]?(?:describe|context|suite|it|test|specify)|Run)((?:\.\w+)*)$/;

/** A test or a group that is declared by a call with a title. */
export function titledTest(call: Node): { title: Node; idle: boolean } | undefined {
  const [title, ...rest] = call.get('arguments')?.parts ?? [];
  if (!title || title.start - call.start > 30) return undefined;
  const [, name, modifiers = ''] =
    TITLED.exec(call.text.slice(0, title.start - call.start).replace(/[\s(]+$/, '')) ?? [];
  if (name === undefined) return undefined;
  const body = rest.at(-1) ?? call.get('block');
  return {
    title,
    idle: name.startsWith('x') || /skip|todo/.test(modifiers) || !body || (isRoutine(body) && isHollow(body)),
  };
}
