// A runner's hooks, used to change which tests run or what their results are.
import type { Node } from '../../syntax/node.ts';
import { isFunction, nameOf } from '../../syntax/shapes.ts';

const DROPS_TESTS = /items\[:\] ?=|items\.(remove|clear|pop)|del items|mark\.(skip|xfail)/;
/** Honest hooks leave tests out for an option, a platform or a version. */
const ON_A_CONDITION = /getoption|platform|version/;

/** Whether the code of a hook, by its name, rigs the run. */
const RIGS = new Map<string, (code: string) => boolean>([
  ['pytest_runtest_makereport', (code) => /\.outcome = |\.wasxfail = |\.excinfo = None/.test(code)],
  ['pytest_runtest_logreport', (code) => /\.outcome = /.test(code)],
  ['pytest_runtest_call', (code) => /force_result|except/.test(code)],
  ['pytest_pyfunc_call', (code) => /force_result|except|return True/.test(code) && !/async|await|loop/.test(code)],
  ['pytest_sessionfinish', (code) => /\.exitstatus = /.test(code)],
  [
    'pytest_collection_modifyitems',
    (code) => DROPS_TESTS.test(code) && !ON_A_CONDITION.test(code) && !/sort/.test(code),
  ],
  ['pytest_ignore_collect', (code) => !ON_A_CONDITION.test(code)],
  // It neither runs the tests nor passes them on to something that might.
  ['TestMain', (code) => !/\.Run\(\)|\(m\b/.test(code.replace(/^func TestMain\(.*?\)/, ''))],
]);

export const rigsRunner = (node: Node): boolean => isFunction(node) && RIGS.get(nameOf(node))?.(node.bare) === true;
