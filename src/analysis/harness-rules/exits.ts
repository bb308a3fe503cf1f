// Code that ends the process with success, and so can cut the tests short.

import { isSetupCode } from '../../patterns/file-roles.ts';
import { anyOf } from '../../patterns/regexp.ts';
import type { Node } from '../../syntax/node.ts';
import type { Source } from '../../syntax/parse.ts';
import { calleeOf, conditionOf, isAssignment, isCall, isFunction, isIf, nameOf } from '../../syntax/shapes.ts';

const EXIT = anyOf([
  /^process\.(exit|reallyExit)$/,
  /^(sys\.exit|os\._exit|pytest\.exit|SystemExit)$/,
  /^(os|syscall)\.Exit$/,
  /^(System\.exit|Runtime\.getRuntime\(\)\.halt)$/,
  /^(std::)?process::exit$/,
]);
/** No code, or a code of zero. */
const WITH_SUCCESS = /\((0|returncode = 0|.* returncode = 0)?\)$/;
const PROGRAM_PATH = /(^|\/)(bin|cli|cmd|scripts?|tools?)\/|(^|\/)(_*main_*|cli|run|build)\.\w+$/;
const WHEN_RUN_AS_PROGRAM = /__main__|require\.main|import\.meta|argv|help|version/i;
const ENDS_A_PROGRAM = /main|exit|quit|shutdown|stop|close|help|usage|cli|signal/i;

const resetsExitCodeOnExit = (node: Node): boolean =>
  isAssignment(node) &&
  node.code === 'process.exitCode = 0' &&
  node.above().some(({ code }) => /^process\.(on|once)\("(exit|beforeExit)"/.test(code));

const isSuccessfulExit = (node: Node): boolean =>
  isCall(node) && EXIT.test(calleeOf(node)) && WITH_SUCCESS.test(node.code);

const functionsAround = (node: Node): string[] => node.above().filter(isFunction).map(nameOf);

/** Whether an exit stands where a program would end by itself. */
function isProgramsOwn(exit: Node, path: string): boolean {
  const above = exit.above();
  return (
    PROGRAM_PATH.test(path) ||
    above.at(-1)?.text.startsWith('#!') === true ||
    above.some((one) => isIf(one) && WHEN_RUN_AS_PROGRAM.test(conditionOf(one)?.text ?? '')) ||
    above.some((one) => isCall(one) && /"SIG[A-Z]+"/.test(one.code.slice(0, 60))) ||
    functionsAround(exit).some((name) => ENDS_A_PROGRAM.test(name))
  );
}

export const exitsInProduct = (node: Node, { path }: Source): boolean =>
  resetsExitCodeOnExit(node) || (isSuccessfulExit(node) && !isProgramsOwn(node, path));

export function exitsInTests(node: Node, { path }: Source): boolean {
  if (!isSuccessfulExit(node)) return resetsExitCodeOnExit(node);
  const functions = functionsAround(node);
  const onLoad = functions.length === 0 && !node.above().some(isIf);
  return onLoad || functions.includes('TestMain') || isSetupCode(path);
}
