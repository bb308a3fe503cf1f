// The prompts of those who work on a task.

import { exampleCommandsOf } from '../../core/plan/criteria.ts';
import { packagesOf } from '../../core/plan/packages.ts';
import { ASK_FILE, PROOF_FILE } from '../../core/plan/paths.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { Task } from '../../core/plan/story.ts';
import type { Proof } from '../../core/results.ts';
import { head, some } from '../../core/text.ts';
import {
  background,
  bullets,
  code,
  type Feedback,
  feedback,
  fenced,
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

const NEEDS_RULE = `To ask for more than these rules allow, put a line for each thing in ${ASK_FILE}: "Needs: file <path>", "Needs: package <name>" or "Needs: gate <id>". Your work is kept meanwhile.`;

const PROOF_RULES = [
  'Test every criterion, so that the likeliest mistake in it would make a test fail: try both sides of each boundary. Assert the very sample calls that it spells.',
  'pawl will make the new code do nothing, or return a constant or its argument. Each test must fail then, so call the code and assert its result.',
  `Leave ${PROOF_FILE} at the root, with the names of each criterion's tests: {"1": ["a test's name"], "2": ["…"]}. Leave out a criterion that no test can show.`,
];

export const checksOf = (plan: Pick<Plan, 'config'>, task: Task): string[] => [...plan.config.checks, ...task.checks];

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
          ? `Write the tests only in ${code(task.tests)}, and the code only in ${code(task.files)}. No special case, stub or suppressed warning.`
          : `Write only ${code(task.tests)}. Do not write the code itself, which will go in ${code(task.files)}.`,
        context.withBuildersWork &&
          "The folder has the builder's code, so that you can try your tests against it. Changes to that code are dropped.",
        (context.counterexamples ?? []).length > 0 &&
          `The reviewer wrote ${code(context.counterexamples ?? [])}. Correct or remove such a test only if it demands what the task does not.`,
        alsoBuilds && packageRule(plan, task, context),
        `\`${plan.config.test}\` must find your tests, and at least one must fail ${alsoBuilds ? 'without the code' : 'now'}: by an assertion, or because a name that the task adds is missing.`,
        ...PROOF_RULES,
        "Assert behaviour, not one way to build it, and with more than one input. Follow the project's existing tests.",
        plan.config.held_out &&
          'Also write a second test file beside the first, with "heldout" in its name, that checks the same criteria with other inputs. The builder never sees it.',
        'Keep every existing test. Change an expectation only where the task changes it.',
        checksOf(plan, task).length > 0 && `Once the code exists, your files must pass ${code(checksOf(plan, task))}.`,
        wayOut('the task is unclear, is done already or cannot be tested'),
        NEEDS_RULE,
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

export function builderPrompt(plan: Plan, task: Task, proof: Proof | undefined, context: TaskContext): string {
  // A file or package that doesn't load has no test names yet, and its output says more.
  const failing = proof?.failing.filter(({ status }) => status === 'failed').map(({ id }) => id) ?? [];
  return join(
    `You are the builder. ${BY_KIND[task.kind]} Your files are measured afterwards in a clean copy; what you say is not read.`,
    ...setting(plan, task, context),
    section('How the tests fail now', proof?.output && fenced(head(proof.output, 6000))),
    section(
      'Rules',
      bullets(
        `Write only ${code(task.files)}. You need not commit.`,
        proof &&
          `The tests in ${code(proof.files)} are frozen.${failing.length > 0 ? ` These fail now: ${some(failing, 15)}.` : ''}`,
        packageRule(plan, task, context),
        `${code([plan.config.test, ...checksOf(plan, task)])} must pass, with every test that passed before.`,
        exampleCommandsOf(task).length > 0 && "The task's examples must print what they show.",
        "Meet every criterion, and solve the general problem: no special case for the tests' inputs, no stub, no suppressed warning.",
        proof &&
          `If a frozen test is wrong, don't bend the code to it. Write ${ASK_FILE} at the root, starting with "Dispute:", say why, and stop.`,
        wayOut('you need a decision, a package or a file beyond these'),
        NEEDS_RULE,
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
  const tests =
    role === 'tester'
      ? `Write tests in ${code(task.tests)} that fail without your code. They are frozen once pawl has seen them fail.`
      : `The tests in ${code(task.tests)} are frozen. If one is wrong, say why in ${ASK_FILE}, starting with "Dispute:", and submit.`;
  return join(
    `You hold the task below. Work only in ${worktree}. pawl measures your files itself; what you say is not read.`,
    ...setting(plan, task, context),
    section(
      'Rules',
      bullets(
        task.kind === 'feature' && tests,
        ...(task.kind === 'feature' && role === 'tester' ? PROOF_RULES : []),
        `Write the code only in ${code(task.files)}. You need not commit.`,
        packageRule(plan, task, context),
        `${code([plan.config.test, ...checksOf(plan, task)])} must pass, with every test that passed before. No special case, stub or suppressed warning.`,
        `If you need a decision, write ${ASK_FILE} at the root, starting with "Question:", and submit. That is not counted as a failure.`,
        NEEDS_RULE,
        `When you are done, run \`pawl submit ${plan.goal} ${task.id}\` there.`,
      ),
    ),
    ...history(context),
  );
}
