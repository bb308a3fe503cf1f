// What a run of tests on altered code has shown. Only a test that ran and failed has noticed anything.

import type { ExperimentOutcome } from '../core/criterion-proof.ts';
import { type Broken, isBroken } from '../core/outcome.ts';
import { byId, type SuiteRun, type TestResult } from '../core/results.ts';
import { head } from '../core/text.ts';
import { anyOf } from '../patterns/regexp.ts';

/** A failure that says that the code could not be loaded or built, though it was a test that met it. */
const NEVER_RAN = anyOf([
  /\b(SyntaxError|IndentationError|TabError|TemplateSyntaxError)\b|syntax error/,
  /\b(ImportError|ModuleNotFoundError|ERR_MODULE_NOT_FOUND|ReferenceError|NameError)\b/,
  /Transform failed|COMPILATION ERROR|could not compile|build failed/,
]);
const TIMED_OUT =
  /\b(test|hook) timed out|timeout of \d+ ?ms|Failed: Timeout|TestTimedOutException|TimeoutException: .* timed out/i;
/** With no result per test, only the output tells a failed test from a crash or a compiler's complaint. */
const A_TEST_FAILED =
  /assertion ?(error|fail)|assertion .* failed|^\s*(not ok|FAIL(ED)?\b|--- FAIL)|failures?[=:] ?[1-9]|[1-9]\d* fail|expected\b.*\b(got|actual|but was)\b/im;
const A_COMPILER_FAILED = /^\S+:\d+:\d+: (fatal )?error:|\berror( [A-Z]{2}\d+|\[E\d+\]):|undefined reference/m;

export interface Shown {
  outcome: ExperimentOutcome;
  /** The tests that ran and failed. It is empty where no runner reports. */
  failed: TestResult[];
  /** Why it did not run. */
  reason?: string;
}

export const didNotRun = (reason: string): Shown => ({ outcome: 'did-not-run', failed: [], reason });

const firstLineOf = (text = ''): string => head(/.*(error|exception).*/i.exec(text)?.[0].trim() ?? '', 200);

/** Whether a test that failed never got to judge the code. `newTest` is its file, where it is new and the code is real. */
function couldNotJudge({ message = '' }: TestResult, newTest?: string): boolean {
  // Its stack and its source are left out, and so is the name of an error that it waited for.
  const said = message.replace(/^(\s+at | {4}|>).*|(Missing expected|DID NOT RAISE).*/gm, '');
  if (TIMED_OUT.test(said)) return true;
  if (newTest === undefined) return NEVER_RAN.test(said);
  // A name that the real code lacks is the code's bug, unless it is the test that spells it.
  const [, name] = /([\w$]+)'? is not defined/.exec(said) ?? [];
  return name
    ? newTest.split(/[^\w$]+/).includes(name)
    : /ImportError|MODULE_?NOT_?FOUND|Cannot find (module|package)/i.test(said);
}

/** `control` is the same tests on the real code. Only those that passed there can fail here, or else only those of `newTest`. */
export function outcomeOf(run: SuiteRun | Broken, control: SuiteRun, newTest?: string): Shown {
  const fresh = newTest !== undefined;
  if (isBroken(run)) return didNotRun(run.reason.split('\n')[0] ?? '');
  if (control.runners.length + run.runners.length === 0) {
    if (run.record.exitCode === control.record.exitCode) return { outcome: 'passed', failed: [] };
    const hasRun = ![NEVER_RAN, TIMED_OUT, A_COMPILER_FAILED].some((sign) => sign.test(run.output));
    const hasFailed = control.record.exitCode === 0 && hasRun && A_TEST_FAILED.test(run.output);
    return hasFailed
      ? { outcome: 'failed', failed: [] }
      : didNotRun(`The suite ended with no sign of a failed test. ${firstLineOf(run.output)}`);
  }

  const [real, results] = [byId(control), byId(run)];
  const unloaded = run.tests.find(({ id, status }) => status === 'unloaded' && real.get(id)?.status !== 'unloaded');
  if (unloaded) return didNotRun(`${unloaded.id} does not load. ${firstLineOf(unloaded.message)}`.trim());
  const counts = ({ id }: TestResult) => (fresh ? !real.has(id) : real.get(id)?.status === 'passed');
  const failing = run.tests.filter((test) => test.status === 'failed' && counts(test));
  const failed = failing.filter((test) => !couldNotJudge(test, newTest));
  if (failed.length > 0) return { outcome: 'failed', failed };
  if (failing[0])
    return didNotRun(`${failing[0].name} timed out, or can't run the code. ${firstLineOf(failing[0].message)}`.trim());
  const expected = (fresh ? run : control).tests.filter((test) => test.status === 'passed' && counts(test));
  const ranAll = expected.length > 0 && expected.every(({ id }) => results.get(id)?.status === 'passed');
  return ranAll
    ? { outcome: 'passed', failed: [] }
    : didNotRun(`Not every test ran. ${firstLineOf(run.output)}`.trim());
}
