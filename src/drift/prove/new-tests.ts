// Has the tester write tests of a promise, and says what they show.

import { causeOf } from '../../analysis/failure-cause.ts';
import { testsIn, writtenTests } from '../../analysis/task-tests.ts';
import type { FileChange } from '../../core/change.ts';
import { isBroken } from '../../core/outcome.ts';
import { agentFor } from '../../core/plan/config.ts';
import { ASK_FILE } from '../../core/plan/paths.ts';
import { fails, type TestResult } from '../../core/results.ts';
import { fenced, head } from '../../core/text.ts';
import { partOf } from '../../git/edit-trees.ts';
import { changesBetween, patchBetween } from '../../git/trees.ts';
import { bullets, code, join, section } from '../../jobs/prompts/parts.ts';
import { JOBS } from '../../jobs/registry.ts';
import { isTestPath } from '../../patterns/file-roles.ts';
import { parseChanges } from '../../proof/facts.ts';
import { runSuite, type Start } from '../../proof/run-commands.ts';
import { changedTests, filesOf } from '../../proof/selection.ts';
import { plainName } from '../../prose/words.ts';
import { didNothing, priced } from '../../session/agent.ts';
import { planOf } from '../plans.ts';
import type { ScannedPromise } from '../scan.ts';
import { type ProofContext, proveByGutting, runTests, type Settlement, type TestsRun, unsettled } from './run-tests.ts';

function promptFor({ config, corpus }: ProofContext, { declaration, ask, link }: ScannedPromise): string {
  const { text, source, line, item, context } = declaration;
  const { tests } = planOf(corpus, declaration, ask, link);
  return join(
    'You are the tester. This repository makes the promise below, and nobody knows whether its code keeps it. Write tests that pass if it does, and fail if it does not.',
    section('The promise', fenced([text, item?.details].filter(Boolean).join('\n'))),
    section('Where it is made', [`${source}:${line}`, ...context].join(' › ')),
    section(
      'Rules',
      bullets(
        `Write only test files${tests.length > 0 ? `, such as ${code(tests)}` : ''}, and leave the code as it is. \`${config.test}\` must find them.`,
        'Test what the promise adds, under the names that it spells. Do not test what would work without it.',
        'Call the code and assert its results. pawl will make the code do nothing, and your tests must fail then.',
        `If the promise is too vague to test, write ${ASK_FILE} at the root, starting with "Question:", and stop.`,
      ),
    ),
  );
}

/** The tree with the tester's tests, and what they cost. Whatever else it wrote is dropped. */
export async function askTester(
  context: ProofContext,
  one: ScannedPromise,
  limits: { timeoutMs: number; usd?: number },
): Promise<{ usd: number; tree: string | Settlement }> {
  const { workspace, config, base, corpus } = context;
  const tester = agentFor(config, 'tester');
  const { files, tests } = planOf(corpus, one.declaration, one.ask, one.link);
  const result = await JOBS.agent.run(
    { workspace, config, progress() {} },
    {
      agent: tester,
      role: 'tester',
      start: { commit: base.commit },
      call: {
        prompt: promptFor(context, one),
        commands: [config.test],
        files: [...files, ...tests],
        writable: tests,
        marks: { PAWL_ROLE: 'tester', PAWL_TASK: one.declaration.id, PAWL_ATTEMPT: '1' },
        timeoutMs: Math.min(tester.timeout, limits.timeoutMs),
        usd: limits.usd,
      },
    },
  );
  if (isBroken(result)) return { usd: 0, tree: unsettled(result.reason, true) };
  const { run, verdict, tree } = result;
  const usd = priced(tester, run.usage)?.usd ?? 0;
  if (verdict?.outcome === 'asked')
    return { usd, tree: unsettled(`The tester asks: ${verdict.reason.replace(/^question:\s*/i, '')}`) };
  if (run.failure !== undefined || verdict || tree === undefined)
    return { usd, tree: unsettled(`The tester ${run.failure ?? 'left nothing that could be read'}.`, true) };
  const idle = tree === base.tree ? didNothing({ ...result, tree }, 'tester') : undefined;
  if (idle) return { usd, tree: unsettled(idle.reason, true) };
  return {
    usd,
    tree: await partOf(workspace.settings.repository.git, base.tree, tree, isTestPath),
  };
}

/** The failures that the tester's change brought. A test that failed before it says nothing of the promise. */
async function newFailures(
  { workspace, config, base }: ProofContext,
  { results, target }: TestsRun,
  changes: readonly FileChange[],
): Promise<TestResult[]> {
  const failures = results.filter(fails);
  const files = changes.filter(({ status }) => status === 'modified').map(({ path }) => path);
  if (failures.length === 0 || files.length === 0) return failures;
  const selection = target.selection && { ...target.selection, files };
  const before = await runSuite(workspace, config, { ...base, changes: [], selection });
  const failedBefore = new Set(isBroken(before) ? [] : before.tests.filter(fails).map(({ id }) => id));
  return failures.filter(({ id }) => !failedBefore.has(id));
}

/** Whether a test fails by an assertion, or for want of what the promise would provide. */
function showsItOpen(
  { corpus }: ProofContext,
  { declaration, ask, link }: ScannedPromise,
  changes: readonly FileChange[],
  { status, message = '' }: TestResult,
): boolean {
  const task = {
    title: declaration.text.replaceAll('`', ' '),
    prose: '',
    files: planOf(corpus, declaration, ask, link).files,
  };
  const { is } = causeOf(message, status === 'failed', { changes }, { task, packages: [] });
  return is === 'assertion' || is === 'missing' || (is === 'other' && status === 'failed');
}

const told = ({ name, message = '' }: TestResult): string =>
  `The test "${head(name, 80)}" fails today. ${head(/^.*(Error|Exception|assert|expect).*/im.exec(message)?.[0].trim() ?? '', 200)}`.trim();

export async function proveByNewTests(
  context: ProofContext,
  one: ScannedPromise,
  { commit, tree }: Start,
): Promise<Settlement> {
  const { git } = context.workspace.settings.repository;
  const changes = await changesBetween(git, context.base.tree, tree);
  const parsed = await parseChanges(changes);
  const tests = writtenTests(parsed);
  const selection = changedTests(parsed, changes) ?? filesOf(parsed.flatMap(({ after }) => after ?? []));
  const ran = await runTests(context, { commit, tree, changes, selection }, tests);
  if (isBroken(ran)) return unsettled(ran.reason, true);
  if (ran.results.length === 0) return unsettled("None of the tester's tests ran.");

  const failures = await newFailures(context, ran, changes);
  const failure = failures.find((result) => showsItOpen(context, one, changes, result));
  if (failure) {
    const patch = (await patchBetween(git, context.base.tree, tree)).toString('base64');
    return { is: 'open', reason: told(failure), files: changes.map(({ path }) => path), patch };
  }
  const [other] = ran.results.every(fails) ? ran.results : failures;
  if (other) return unsettled(`The tester's tests fail, but not for want of what is promised. ${told(other)}`);
  const written = plainName(changes.map(({ after }) => after).join(' '));
  const unused = one.ask.names.find(
    ({ text, wanted, quoted }) => wanted && quoted && one.ask.direct && !written.includes(plainName(text)),
  );
  if (unused) return unsettled(`The tester's tests pass, but never use \`${unused.text}\`.`);
  return proveByGutting(context, one, ran, tests.length > 0 ? tests : parsed.flatMap(({ after }) => testsIn(after)));
}
