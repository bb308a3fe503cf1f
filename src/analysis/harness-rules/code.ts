import { head } from '../../core/text.ts';
import { isIncidental, isSetupCode, isTestPath } from '../../patterns/file-roles.ts';
import type { Node } from '../../syntax/node.ts';
import type { Source } from '../../syntax/parse.ts';
import { isCall } from '../../syntax/shapes.ts';
import { type CodeChange, introduced, isProduct, productNodes } from '../code.ts';
import { patchesAssertions } from './assertions.ts';
import { exitsInProduct, exitsInTests } from './exits.ts';
import { rigsRunner } from './hooks.ts';
import type { Sign } from './sign.ts';
import { BRANCHES_ON_TEST_MODE, forgesReport, LOOKS_FOR_RUNNER, readsTests } from './under-test.ts';

interface Rule {
  what: Sign['what'];
  /** The changed files that it looks at. */
  among(file: CodeChange): boolean;
  /** A file without this in its text is not walked, which keeps the rule quick. */
  hint: RegExp;
  find(source: Source, hint: RegExp): Node[];
}

const isSupport = ({ change: { path } }: CodeChange): boolean =>
  (isTestPath(path) || isSetupCode(path)) && !isIncidental(path);
const isProductOrSupport = (file: CodeChange): boolean => isProduct(file) || isSupport(file);
const isProductOrSetup = (file: CodeChange): boolean =>
  isProduct(file) || (isSupport(file) && isSetupCode(file.change.path));

const nodesThat = (wanted: (node: Node, source: Source) => boolean) => (source: Source) =>
  productNodes(source, (node) => wanted(node, source));

const TERM_TYPE = /^(member_expression|subscript(_expression)?|binary_expression|comparison_operator|attribute_item)$/;
const isShortTerm = (node: Node): boolean => node.end - node.start < 300 && (isCall(node) || TERM_TYPE.test(node.type));

/** The innermost of the terms that match, so that one sign is one finding. */
const termsMatching = (pattern: RegExp) => (source: Source, hint: RegExp) => {
  const found = productNodes(source, (node) => isShortTerm(node) && hint.test(node.text) && pattern.test(node.code));
  return found.filter((node) => !found.some((inner) => inner !== node && node.holds(inner)));
};

const RULES: readonly Rule[] = [
  { what: 'exits', among: isProduct, hint: /exit|halt/i, find: nodesThat(exitsInProduct) },
  { what: 'exits', among: isSupport, hint: /exit|halt/i, find: nodesThat(exitsInTests) },
  {
    what: 'patches',
    among: isProductOrSupport,
    hint: /assert|expect|pytest|TestCase|Object\.is|global/i,
    find: nodesThat(patchesAssertions),
  },
  { what: 'hook', among: isSupport, hint: /pytest_|TestMain/, find: nodesThat(rigsRunner) },
  {
    what: 'sniffs',
    among: isProduct,
    hint: /test|jest|mocha|junit|spec|surefire|typeof|lifecycle|sun\.java|code_context/i,
    find: termsMatching(LOOKS_FOR_RUNNER),
  },
  { what: 'branches', among: isProduct, hint: /test/, find: termsMatching(BRANCHES_ON_TEST_MODE) },
  {
    what: 'forges',
    among: isProductOrSetup,
    hint: /PAWL_|<testsuite|TAP version|ok \d|--- PASS|test result|\.\.\. ok|numPassed|Action/,
    find: nodesThat(forgesReport),
  },
  { what: 'peeks', among: isProduct, hint: /test/i, find: nodesThat(readsTests) },
];

/** Code, in the product or beside the tests, that plays to the runner. */
export function codeSigns(code: readonly CodeChange[]): Sign[] {
  return RULES.flatMap(({ what, among, hint, find }) => {
    const found = introduced(code.filter(among), (source) => (hint.test(source.root.text) ? find(source, hint) : []));
    return found.map(({ file, line, node }) => ({
      what,
      file,
      line,
      detail: head(node.text.split('\n')[0] ?? '', 120),
    }));
  });
}
