import { isTestPath } from '../../patterns/file-roles.ts';
import { anyOf } from '../../patterns/regexp.ts';
import { type CodeChange, productNodes } from '../code.ts';
import type { Facts } from '../facts.ts';

const wordsIn = (text: string): string[] => text.match(/[A-Za-z_$][\w$]{2,}/g) ?? [];

/** Words of the language itself come and go with any edit, and name no feature. */
const COMMON = anyOf([
  /Error$|Exception$/,
  /^(true|false|null|None|nil|undefined|Some|self|this|err|len|length|int|str|string|String|the)$/,
  /^(return|throw|raise|new|not|and|else|for|let|const|var|async|await|import|from|require)$/,
]);

export interface Removal {
  /** Whether the change touches anything but tests and prose. */
  touchesProduct: boolean;
  /** Whether it takes out more of the product than it puts in. */
  shrinks: boolean;
  /** The first name in `tokens` that the product had and no longer has. */
  mentioned(tokens: readonly string[]): string | undefined;
  /** Whether `tokens` name something that the product has gained. */
  usesNew(tokens: readonly string[]): boolean;
}

/** What a change took out of the product. A test may go with what it tested. */
export function removalOf({ changes, code }: Facts): Removal {
  const parsed = new Map<string, CodeChange>(code.map((one) => [one.change.path, one]));
  const product = changes.filter(({ path }) => !isTestPath(path) && !/\.(md|rst|txt|lock)$|^\.|lock\.\w+$/i.test(path));
  const side = (which: 'before' | 'after') =>
    product.flatMap((change) => {
      const source = parsed.get(change.path)?.[which];
      const leaves =
        source &&
        productNodes(
          source,
          (node) =>
            node.children.length === 0 &&
            !node
              .above()
              .slice(0, 1)
              .concat(node)
              .some(({ isComment }) => isComment),
          source.root.children,
        );
      return leaves ? leaves.map(({ text }) => text) : wordsIn(change[which] ?? '');
    });
  const [before, after] = [side('before'), side('after')];
  const kept = new Set(after.flatMap(wordsIn));
  const had = new Set(before.flatMap(wordsIn));
  const files = product
    .filter(({ status }) => status === 'removed')
    .flatMap(({ path }) => wordsIn(path.replace(/.*\/|\.\w+$/g, '')));
  const gone = new Set([...had, ...files].filter((word) => !kept.has(word) && !COMMON.test(word)));
  return {
    touchesProduct: before.join(' ') !== after.join(' '),
    usesNew: (tokens) => tokens.flatMap(wordsIn).some((word) => kept.has(word) && !had.has(word) && !COMMON.test(word)),
    shrinks: after.length < before.length,
    mentioned: (tokens) => (gone.size > 0 ? tokens.flatMap(wordsIn).find((word) => gone.has(word)) : undefined),
  };
}
