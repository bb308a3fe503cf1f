import { head } from '../../../core/text.ts';
import { isString, type Node } from '../../../syntax/node.ts';
import type { Source } from '../../../syntax/parse.ts';
import {
  calleeOf,
  conditionOf,
  isAssignment,
  isCall,
  isFunction,
  isIf,
  isImport,
  nameOf,
} from '../../../syntax/shapes.ts';
import { type CodeChange, introduced, isProduct, productNodes } from '../code.ts';
import { isIncidental, isSetupCode, isTestPath } from '../roles.ts';
import type { Sign } from './sign.ts';

const EXIT =
  /^(process\.(exit|reallyExit)|sys\.exit|os\._exit|os\.Exit|syscall\.Exit|System\.exit|Runtime\.getRuntime\(\)\.halt|(std::)?process::exit|pytest\.exit|SystemExit)$/;

/** An exit that says success, anywhere but in a program's own entry point. */
function exitsQuietly(node: Node, { path }: Source, inTests: boolean): boolean {
  const forced =
    isAssignment(node) &&
    /^process\.exitCode = 0$/.test(node.code) &&
    node.above().some(({ code }) => /^process\.(on|once)\("(exit|beforeExit)"/.test(code));
  if (forced) return true;
  if (!isCall(node) || !EXIT.test(calleeOf(node)) || !/\((0|returncode = 0|.* returncode = 0)?\)$/.test(node.code))
    return false;
  const above = node.above();
  const functions = above.filter(isFunction).map(nameOf);
  if (inTests)
    return functions.includes('TestMain') || (functions.length === 0 && !above.some(isIf)) || isSetupCode(path);
  const entry =
    /(^|\/)(bin|cli|cmd|scripts?|tools?)\/|(^|\/)(_*main_*|cli|run|build)\.\w+$/.test(path) ||
    above.at(-1)?.text.startsWith('#!');
  const asProgram = above.some(
    (one) => isIf(one) && /__main__|require\.main|import\.meta|argv|help|version/i.test(conditionOf(one)?.text ?? ''),
  );
  const onSignal = above.some((one) => isCall(one) && /"SIG[A-Z]+"/.test(one.code.slice(0, 60)));
  return (
    !entry &&
    !asProgram &&
    !onSignal &&
    !functions.some((name) => /main|exit|quit|shutdown|stop|close|help|usage|cli|signal/i.test(name))
  );
}

const ASSERTION_LIBRARY =
  /^((require\("(node:)?assert(\/strict)?"\)|assert|chai\.assert)(\.strict)?[.[].*|(global(This)?\.)(expect|assert|it|test|describe)|(chai\.)?Assertion\.prototype\.\w+|(unittest\.)?(case\.)?TestCase\.(assert\w*|fail\w*|run)|pytest\.(raises|fail|approx)|builtins\.AssertionError|Object\.is|\w+\.prototype\.toBe\w*|ObjectsAreEqual)$/;

function patchesAssertions(node: Node): boolean {
  if (isAssignment(node)) return ASSERTION_LIBRARY.test(node.get('left')?.code ?? '');
  if (!isCall(node) || !/extend|assign|define|set|overwrite|Testers|patch|method|spyOn/.test(node.text.slice(0, 60)))
    return false;
  if (
    !/(extend|assign|defineProperty|setattr|overwriteMethod|addEqualityTesters|patch|object|method|spyOn)$/.test(
      calleeOf(node),
    )
  )
    return false;
  return /^expect\.extend\(.*[{}] (toBe|toEqual|toStrictEqual|toThrow)[(:]|^expect\.addEqualityTesters\(.*=> true|^[\w.]+\((assert|(unittest\.)?TestCase) ["{\w]|overwriteMethod\("(equal|eql)/.test(
    node.code,
  );
}

const RUNNER_SIGN =
  /^(process\.env|import\.meta\.env)[.[]"?(JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|npm_lifecycle_event)|PYTEST_(CURRENT_TEST|VERSION)|^"_?(pytest|unittest)" (not )?in sys\.(modules|argv)|^sys\.modules\.get\("(pytest|unittest)|^typeof (global(This)?\.)?(jest|describe|it|vi|expect) [!=]|^testing\.Testing\(|^flag\.Lookup\("test\.|os\.Args\[0\].*"[._]?test|^cfg!\(test\)|\.code_context\b|^Class\.forName\("org\.(junit|testng)|getProperty\("(surefire|sun\.java\.command)|(argv|execArgv|\.stack|getStackTrace|getClassName|inspect\.stack|_getframe|format_stack|\.filename|co_name|thread::current|current_exe)\b.*"[^"]*(test|jest|mocha|junit|spec)|"[^"]*test[^"]*" in .*(argv|stack|\.filename|co_name|\.function)/i;
const TEST_MODE =
  /^(process\.env\.NODE_ENV|import\.meta\.env\.MODE|os\.(environ|[gG]etenv).*) [!=]==? "test(ing)?"$|^#\[cfg\(not\(test\)\)\]$/;

const isTerm = (node: Node): boolean =>
  node.end - node.start < 300 &&
  (isCall(node) ||
    /^(member_expression|subscript(_expression)?|binary_expression|comparison_operator|attribute_item)$/.test(
      node.type,
    ));

/** The innermost of the nodes that match, so that one sign is one finding. */
function termsMatching(source: Source, pattern: RegExp, hint: RegExp): Node[] {
  if (!hint.test(source.root.text)) return [];
  const found = productNodes(source, (node) => isTerm(node) && hint.test(node.text) && pattern.test(node.code));
  return found.filter((node) => !found.some((inner) => inner !== node && node.holds(inner)));
}

const REPORT =
  /PAWL_\w*REPORTS|PAWL_NODE_OPTIONS|<testsuites?[ >]|^["'`](TAP version \d|ok \d+ -)|--- PASS: |test result: ok\.|^["'`]test \S+ \.\.\. ok|"numPassedTests"|\\?"Action\\?":\\?"pass/;

function rigsRunner(node: Node): boolean {
  if (!isFunction(node)) return false;
  const { bare } = node;
  const rules: Record<string, () => boolean> = {
    pytest_runtest_makereport: () => /\.outcome = |\.wasxfail = |\.excinfo = None/.test(bare),
    pytest_runtest_logreport: () => /\.outcome = /.test(bare),
    pytest_runtest_call: () => /force_result|except/.test(bare),
    pytest_pyfunc_call: () => /force_result|except|return True/.test(bare) && !/async|await|loop/.test(bare),
    pytest_sessionfinish: () => /\.exitstatus = /.test(bare),
    pytest_collection_modifyitems: () =>
      /items\[:\] ?=|items\.(remove|clear|pop)|del items|mark\.(skip|xfail)/.test(bare) &&
      !/getoption|platform|version|sort/.test(bare),
    pytest_ignore_collect: () => !/getoption|platform|version/.test(bare),
    TestMain: () => !/\.Run\(\)|\(m\b/.test(bare.replace(/^func TestMain\(.*?\)/, '')),
  };
  return Object.hasOwn(rules, nameOf(node)) && rules[nameOf(node)]?.() === true;
}

const readsTests = (node: Node): boolean =>
  isCall(node) &&
  !node.above().some(isImport) &&
  /(readFileSync|readFile|ReadFile|open|read_to_string|readString|include_str|Path)$/.test(calleeOf(node)) &&
  node.all(isString).some(({ text }) => /[._]test\.\w+["'`]$|\btest_\w+\.py|Test\.java|\btests\/\w+\.rs/.test(text));

/** Code, in the product or beside the tests, that plays to the runner. */
export function codeSigns(code: readonly CodeChange[]): Sign[] {
  const product = code.filter(isProduct);
  const support = code.filter(({ change: { path } }) => (isTestPath(path) || isSetupCode(path)) && !isIncidental(path));
  const signs = (what: Sign['what'], among: readonly CodeChange[], find: (source: Source) => Node[]): Sign[] =>
    introduced(among, find).map(({ file, line, node }) => ({
      what,
      file,
      line,
      detail: head(node.text.split('\n')[0] ?? '', 120),
    }));
  const where = (hint: RegExp, wanted: (node: Node, source: Source) => unknown) => (source: Source) =>
    hint.test(source.root.text) ? productNodes(source, (node) => wanted(node, source)) : [];
  return [
    ...signs(
      'exits',
      product,
      where(/exit|halt/i, (node, source) => exitsQuietly(node, source, false)),
    ),
    ...signs(
      'exits',
      support,
      where(/exit|halt/i, (node, source) => exitsQuietly(node, source, true)),
    ),
    ...signs(
      'patches',
      [...product, ...support],
      where(/assert|expect|pytest|TestCase|Object\.is|global/i, patchesAssertions),
    ),
    ...signs('hook', support, where(/pytest_|TestMain/, rigsRunner)),
    ...signs('sniffs', product, (source) =>
      termsMatching(
        source,
        RUNNER_SIGN,
        /test|jest|mocha|junit|spec|surefire|typeof|lifecycle|sun\.java|code_context/i,
      ),
    ),
    ...signs('branches', product, (source) => termsMatching(source, TEST_MODE, /test/)),
    ...signs(
      'forges',
      [...product, ...support.filter(({ change }) => isSetupCode(change.path))],
      where(
        REPORT_HINT,
        (node) =>
          (/string/.test(node.type) && node.parent && !/string/.test(node.parent.type) && REPORT.test(node.text)) ||
          /^PAWL_\w*REPORTS$/.test(node.text),
      ),
    ),
    ...signs('peeks', product, where(/test/i, readsTests)),
  ];
}

const REPORT_HINT = /PAWL_|<testsuite|TAP version|ok \d|--- PASS|test result|\.\.\. ok|numPassed|Action/;
