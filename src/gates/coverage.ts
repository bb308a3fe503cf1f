import { changedFunctions, changesMoreThanFunctions } from '../analysis/changed-functions.ts';
import { type CodeChange, isProduct, productNodes } from '../analysis/code.ts';
import { CHANGED_FILES, isRun, isShownByExample } from '../analysis/experiments.ts';
import { testsOfStory, usesName } from '../analysis/task-tests.ts';
import { some } from '../prose/phrases.ts';
import type { Node } from '../syntax/node.ts';
import { addedLines } from '../syntax/secrets.ts';
import { isBlock, isClass, isFunction, isImport } from '../syntax/shapes.ts';
import { defineGate } from './gate.ts';

const CALL_IT =
  'Call the code that the task adds, and assert what it does. To read its source or its type is not enough.';

const messages = {
  none: { says: "The task's tests run none of the change: they pass when {what}.", fix: CALL_IT, role: 'tester' },
  idle: { says: 'The new tests run none of the change: they pass when {what}.', fix: CALL_IT, severity: 'warn' },
  lines: {
    says: 'No new or changed test reaches {lines}.',
    fix: 'Add a test that does, or remove the code.',
    severity: 'warn',
  },
  unwired: {
    says: 'Only tests call `{name}`.',
    fix: 'Check that it is meant as a public function, or that a later task will use it.',
    severity: 'warn',
  },
} as const;

/** A statement in a function. Declarations are left out, since toolchains differ on whether those are run. */
const isStatement = (node: Node): boolean =>
  node.named &&
  node.parent !== undefined &&
  (isBlock(node.parent) || node.type.endsWith('_statement')) &&
  !(isBlock(node) || isFunction(node) || isClass(node) || isImport(node) || node.isComment) &&
  !/^(decorated_definition|global_statement|nonlocal_statement|pass_statement|var_declaration|const_declaration)$/.test(
    node.type,
  ) &&
  !/^[rb]?["']/.test(node.text) &&
  node.above().some(isFunction);

/** The changed lines that hold a statement and did not run. */
function missedLines({ change, after }: CodeChange, ran: readonly number[]): number[] {
  const [added, reached] = [addedLines(change).split('\n'), new Set(ran)];
  const isMissed = ({ line, text }: Node) => !text.split('\n').some((_, below) => reached.has(line + below));
  const statements = after ? productNodes(after, (node) => Boolean(added[node.line - 1]) && isStatement(node)) : [];
  return [...new Set(statements.filter(isMissed).map(({ line }) => line))];
}

export const coverage = defineGate({
  id: 'coverage',
  summary:
    "The task's tests run the change. Lines that they don't reach, and new code that only tests call, are reported.",
  messages,
  judgeRuns(facts, measured, report) {
    const { toProve } = facts;
    if (!toProve || !measured.probed) return;
    const { experiments, linesRun, uncalled } = measured.probed;
    const tests = testsOfStory(facts, measured);
    if (tests.length === 0) return;
    const { code } = toProve.whole;
    const changed = changedFunctions(code);
    const idle = changed.filter(({ id }) => !isRun(id, experiments));
    const isNamed = idle.some(({ name }) => tests.some((test) => usesName(test, name)));
    const runsNoFunction =
      idle.length > 0 &&
      idle.length === changed.length &&
      (isNamed || (!toProve.changesData && !changesMoreThanFunctions(code)));
    const loadsNoFile =
      !toProve.changesData &&
      experiments.some(({ subject, outcome }) => subject === CHANGED_FILES && outcome === 'passed');
    if (runsNoFunction || loadsNoFile) {
      const what = runsNoFunction
        ? `${some(idle.map(({ name }) => `\`${name}\``))} only throws`
        : "the changed files can't be loaded";
      return report(toProve.criteria ? 'none' : 'idle', { what, file: tests[0]?.file });
    }

    // With no story, nobody has said that the new tests are to cover the whole change.
    if (!toProve.criteria) return;
    for (const one of code.filter(isProduct)) {
      const ran = linesRun?.[one.change.path];
      const own = changed.filter(({ source }) => source === one.after);
      // Coverage doesn't see into an example, which may be all that runs a command's code.
      const shown = own.filter(({ id }) => isShownByExample(id, experiments)).map(({ node }) => node);
      const isShown = (line: number) =>
        shown.some((node) => line >= node.line && line < node.line + node.text.split('\n').length);
      const unrun = own.filter((changedOne) => idle.includes(changedOne)).map(({ node }) => node.line);
      const missed = (ran ? missedLines(one, ran) : unrun).filter((line) => !isShown(line));
      const lines = `${missed.length === 1 ? 'line' : 'lines'} ${some(missed.map(String), 12)}`;
      if (missed.length > 0) report('lines', { file: one.change.path, line: missed[0], lines });
    }
    for (const { name, source, node } of changed.filter((one) => uncalled.includes(one.id)))
      report('unwired', { name, file: source.path, line: node.line });
  },
});
