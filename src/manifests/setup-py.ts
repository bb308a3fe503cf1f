// setup.py is a program. What can be read is the literal lists given to setup(), directly or through a variable.
import { contentOf, isString, type Node } from '../syntax/node.ts';
import { parseWith } from '../syntax/parse.ts';

const LISTS_REQUIREMENTS = /^(install_requires|tests_require|setup_requires|extras_require)$/;
const BINDING = /^(keyword_argument|assignment|augmented_assignment)$/;
const LITERAL = /^(list|tuple|set|dictionary)$/;

const nameOf = (binding: Node): string => (binding.get('name') ?? binding.get('left'))?.text ?? '';
const boundBy = (binding: Node): Node | undefined => binding.get('value') ?? binding.get('right');

/** A literal list, or the lists of a sum such as `BASE + ["x"]`. */
function literalsIn(value: Node | undefined): Node[] {
  if (value?.type === 'binary_operator') return value.parts.flatMap(literalsIn);
  return value && LITERAL.test(value.type) ? [value] : [];
}

/** The requirements that a setup.py lists, and its tokens without those lists. */
export async function readSetupPy(source: string): Promise<{ requirements: string[]; rest: string }> {
  const root = await parseWith('python', source);
  if (!root) throw new Error('it is not Python');
  const bindings = root.all(({ type }) => BINDING.test(type));
  const variables = bindings
    .filter((binding) => LISTS_REQUIREMENTS.test(nameOf(binding)))
    .flatMap((binding) => boundBy(binding)?.all(({ type }) => type === 'identifier') ?? [])
    .map(({ text }) => text);
  const lists = bindings
    .filter((binding) => LISTS_REQUIREMENTS.test(nameOf(binding)) || variables.includes(nameOf(binding)))
    .flatMap((binding) => literalsIn(boundBy(binding)));
  const strings = lists.flatMap((list) => list.all((node) => isString(node) && node.field !== 'key'));

  const rest: string[] = [];
  root.walk((node) => {
    if (lists.includes(node) || node.isComment) return false;
    const isToken = isString(node) || node.children.length === 0;
    if (isToken) rest.push(...node.tokens);
    return !isToken;
  });
  return { requirements: strings.map(contentOf), rest: rest.join(' ') };
}
