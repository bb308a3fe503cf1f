// The prompts of those who work on a task.

import { exampleCommandsOf } from '../../core/plan/criteria.ts';
import { ASK_FILE, PROOF_FILE } from '../../core/plan/paths.ts';
import { checksOf, type Plan } from '../../core/plan/plan.ts';
import { packagesOf, type Task } from '../../core/plan/task.ts';
import type { FrozenTests } from '../../core/results.ts';
import { fenced, head } from '../../core/text.ts';
import { some } from '../../prose/phrases.ts';
import type { OneTest } from '../../runners/registry.ts';
import {
  background,
  bullets,
  code,
  type Feedback,
  feedback,
  followInstructions,
  join,
  MAX_DIFF,
  type Part,
  section,
  wayOut,
} from './parts.ts';

/** What an attempt at a task is told, beside the task itself. */
export interface TaskContext extends Feedback {
  /** A line for each of the goal's other tasks that bears on this one. */
  siblings?: readonly string[];
  earlier?: EarlierWork;
  /** The commands that bring the project's lockfiles up to date. */
  lockCommands?: readonly string[];
  /** The test files that the reviewer has added. */
  counterexamples?: readonly string[];
  /** A tester's worktree has the builder's code. */
  withBuildersWork?: boolean;
  /** The files in which the repository says how to work in it. */
  instructions?: readonly string[];
  oneTest?: readonly OneTest[];
  /** Whether the next attempt would find this one's work in its folder. */
  keepsWork?: boolean;
}

export interface EarlierWork {
  /** Set where the worktree holds it already. These files of it were left out. */
  resumedWithout?: readonly string[];
  /** What the worktree doesn't hold, as a patch. */
  shown?: string;
  /** The patch that landed before the branch was put on a new base. */
  landed?: string;
}

function earlierWork({ resumedWithout, shown, landed }: EarlierWork = {}): Part[] {
  const diff = (patch: string) => fenced(head(patch, MAX_DIFF / 2), 'diff');
  const moved =
    'This task landed once as the patch below. The code under it has changed since. Make it work on the code as it is now, and keep what others did.';
  const leftOut = resumedWithout?.length ? ` Its changes to ${some(resumedWithout, 10)} were left out.` : '';
  const state = resumedWithout
    ? `The folder has the last attempt's work, uncommitted. Go on from it.${leftOut}`
    : 'The folder starts without it. Reuse what was sound in it, and nothing that it was refused for.';
  return [
    section('What landed before', landed && `${moved}\n\n${diff(landed)}`),
    section(
      "The last attempt's work",
      (resumedWithout || shown) && [state, shown && diff(shown)].filter(Boolean).join('\n\n'),
    ),
  ];
}

const setting = (plan: Plan, task: Task, { siblings = [] }: TaskContext): Part[] => [
  ...background(plan, task),
  section(
    "The goal's other tasks",
    siblings.length > 0 && `${bullets(...siblings)}\n\nUse what has landed, and leave the rest to its own task.`,
  ),
];

const history = (context: TaskContext): Part[] => [...earlierWork(context.earlier), ...feedback(context)];

function packageRule(plan: Plan, task: Task, { lockCommands = [] }: TaskContext): string {
  const packages = packagesOf(plan, task);
  const locks = lockCommands.length > 0 ? ` Bring the lockfile up to date too, with ${code(lockCommands)}.` : '';
  return packages.length > 0
    ? `You may add ${code(packages)} to the manifest, and no other package.${locks}`
    : 'Add no package.';
}

/** Where the code may go, and the tests if this agent writes them too. */
function whereToWrite({ config }: Plan, task: Task, withTests: boolean): string {
  const isFree = task.files.includes('**');
  const tests = withTests && task.tests.length > 0 ? `the tests in ${code(task.tests)}, and ` : '';
  if (isFree && task.autoKind)
    return `Choose the files yourself, and change only what the task needs.${withTests ? ' Put tests where the project keeps its own: pawl tells them from code by their paths.' : ''}`;
  const more =
    config.unlisted_files === 'note'
      ? "If the task needs another source, test or document file, write it without asking. A manifest, a tool's settings, a CI file or another task's file needs a person."
      : 'Write nothing else.';
  return `Write ${tests}${withTests ? 'the code ' : ''}in ${code(task.files)}. ${more}`;
}

const workingRules = ({ config }: Plan, { instructions, oneTest = [] }: TaskContext): Part[] => [
  followInstructions(instructions),
  oneTest.length > 0 &&
    `To run one test: ${code(oneTest.map(({ command, args }) => `${command} ${args}`))}, with any options that \`${config.test}\` gives the runner.`,
];

function needsRule(keepsWork = false): string {
  const meanwhile = keepsWork
    ? 'Your work is kept meanwhile.'
    : 'The next attempt starts in a clean folder, and is shown your work as a patch.';
  return `To ask for more than these rules allow, put a line for each thing in ${ASK_FILE}: "Needs: file <path>", "Needs: package <name>" or "Needs: gate <id>". ${meanwhile}`;
}

const untestedRule = ({ autoKind }: Task): Part =>
  autoKind &&
  `Only if no test could fail without the change, as for documents, types or a refactor, write none, and leave {"untested": "the reason"} in ${PROOF_FILE}.`;

const GENERAL_RULE =
  "Meet every criterion, and solve the general problem: no special case for the tests' inputs, no stub, no suppressed warning.";
const EXAMPLES_RULE = "The task's examples must print what they show.";

const PROOF_RULES = [
  'Test every criterion, so that the likeliest mistake in it would make a test fail: try both sides of each boundary. Assert the very sample calls that it spells.',
  'pawl will make the new code do nothing, or return a constant or its argument. Each test must fail then, so call the code and assert its result.',
  `Leave ${PROOF_FILE} at the root, with the names of each criterion's tests: {"1": ["a test's name"], "2": ["…"]}. Leave out a criterion that no test can show.`,
];

/** With `alsoBuilds`, the same agent writes the code too. */
export function testerPrompt(plan: Plan, task: Task, context: TaskContext, alsoBuilds = false): string {
  return join(
    alsoBuilds
      ? 'Write the tests that prove the task below, and then the code that passes them. pawl runs the tests without your code first, and then with it.'
      : 'You are the tester. Write the tests that will prove the task below. Another agent will then write the code, and may not change your tests.',
    ...setting(plan, task, context),
    section(
      'Rules',
      bullets(
        alsoBuilds
          ? `${whereToWrite(plan, task, true)} You need not commit.`
          : `Write only ${code(task.tests) || 'tests'}. Do not write the code itself, which will go in ${code(task.files)}.`,
        alsoBuilds && GENERAL_RULE,
        context.withBuildersWork &&
          "The folder has the builder's code, so that you can try your tests against it. Changes to that code are dropped.",
        (context.counterexamples ?? []).length > 0 &&
          `The reviewer wrote ${code(context.counterexamples ?? [])}. Correct or remove such a test only if it demands what the task does not.`,
        alsoBuilds && packageRule(plan, task, context),
        `\`${plan.config.test}\` must find your tests, and at least one must fail ${alsoBuilds ? 'without the code' : 'now'}: by an assertion, or because a name that the task adds is missing.`,
        ...PROOF_RULES,
        untestedRule(task),
        "Assert behaviour, not one way to build it, and with more than one input. Follow the project's existing tests.",
        plan.config.held_out &&
          'Also write a second test file beside the first, with "heldout" in its name, that checks the same criteria with other inputs. The builder never sees it.',
        'Keep every existing test. Change an expectation only where the task changes it.',
        checksOf(plan, task).length > 0 && `Once the code exists, your files must pass ${code(checksOf(plan, task))}.`,
        alsoBuilds && exampleCommandsOf(task).length > 0 && EXAMPLES_RULE,
        ...workingRules(plan, context),
        wayOut(`the task is unclear${task.autoKind ? ' or is done already' : ', is done already or cannot be tested'}`),
        needsRule(context.keepsWork),
      ),
    ),
    ...history(context),
  );
}

const BY_KIND: Record<Task['kind'], string> = {
  feature: 'Make the task below true, so that its failing tests pass.',
  refactor:
    'Do the refactoring below. Behaviour stays the same, so add no test, remove none and change no expectation. Tests among your files may be renamed, and may follow the names that you change.',
  chore: 'Do the task below.',
  check: "The task below is a check, and the project's tests or checks fail. Mend what they report, and nothing else.",
  manual: '',
  monitor: '',
};

/** What RED saw, unless the folder has code in it by now, or the last refusal tells of the same tests. */
function failingTests({ failing, output = '' }: FrozenTests, { earlier, findings }: TaskContext): Part {
  if (earlier?.resumedWithout || findings.some(({ gate, severity }) => gate === 'green' && severity === 'block'))
    return undefined;
  const shown = head(output, 6000);
  const lines = shown.split('\n').filter(Boolean);
  // A file or package that doesn't load has no test names yet, and its output says more.
  const unnamed = failing
    .filter(({ id, status }) => status === 'failed' && !lines.some((line) => id.endsWith(line)))
    .map(({ id }) => id);
  return [
    shown && fenced(shown),
    unnamed.length > 0 && `${shown ? 'These fail too' : 'These fail'}: ${some(unnamed, 15)}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function builderPrompt(
  plan: Plan,
  task: Task,
  frozenTests: FrozenTests | undefined,
  context: TaskContext,
): string {
  return join(
    `You are the builder. ${BY_KIND[task.kind]} Your files are measured afterwards in a clean copy; what you say is not read.`,
    ...setting(plan, task, context),
    section('How the tests fail now', frozenTests && failingTests(frozenTests, context)),
    section(
      'Rules',
      bullets(
        `${whereToWrite(plan, task, false)} You need not commit.`,
        frozenTests && `The tests in ${code(frozenTests.files)} are frozen.`,
        packageRule(plan, task, context),
        `${code([plan.config.test, ...checksOf(plan, task)])} must pass, with every test that passed before.`,
        exampleCommandsOf(task).length > 0 && EXAMPLES_RULE,
        GENERAL_RULE,
        ...workingRules(plan, context),
        frozenTests &&
          `If a frozen test is wrong, don't bend the code to it. Write ${ASK_FILE} at the root, starting with "Dispute:", say why, and stop.`,
        wayOut('you need a decision, a package or a file beyond these'),
        needsRule(context.keepsWork),
      ),
    ),
    ...history(context),
  );
}

/** For an outside agent, which is tester and builder in one. `role` is the half that is next. */
export function outsidePrompt(
  plan: Plan,
  task: Task,
  role: 'tester' | 'builder',
  worktree: string,
  context: TaskContext,
): string {
  const inTests = task.tests.length > 0 ? ` in ${code(task.tests)}` : '';
  const tests =
    role === 'tester'
      ? `Write tests${inTests} that fail without your code. They are frozen once pawl has seen them fail.`
      : `The tests${inTests} are frozen. If one is wrong, say why in ${ASK_FILE}, starting with "Dispute:", and submit.`;
  return join(
    `You hold the task below. Work only in ${worktree}. pawl measures your files itself; what you say is not read.`,
    ...setting(plan, task, context),
    section(
      'Rules',
      bullets(
        task.kind === 'feature' && tests,
        ...(task.kind === 'feature' && role === 'tester' ? [...PROOF_RULES, untestedRule(task)] : []),
        `${whereToWrite(plan, task, false)} You need not commit.`,
        packageRule(plan, task, context),
        `${code([plan.config.test, ...checksOf(plan, task)])} must pass, with every test that passed before. No special case, stub or suppressed warning.`,
        `If you need a decision, write ${ASK_FILE} at the root, starting with "Question:", and submit. That is not counted as a failure.`,
        needsRule(true),
        `When you are done, run \`pawl submit ${plan.goal} ${task.id}\` there.`,
      ),
    ),
    ...history(context),
  );
}
