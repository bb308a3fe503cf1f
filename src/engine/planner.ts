import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { spentBudget } from '../core/budget.ts';
import type { Verdict } from '../core/events.ts';
import { blocks } from '../core/finding.ts';
import { parseIntake } from '../core/plan/intake.ts';
import {
  CONFIG_FILE,
  charterOf,
  differing,
  goalDir,
  intakeFile,
  isStory,
  only,
  type PlanFiles,
  standardsFile,
} from '../core/plan/paths.ts';
import { invalid } from '../core/plan/plan.ts';
import { latestFindings, standingOf } from '../core/standing.ts';
import { recordOf } from '../core/state.ts';
import { Stop } from '../core/stop.ts';
import { count, head } from '../core/text.ts';
import { planFindings } from '../gates/plan.ts';
import { changesBetween } from '../git/trees.ts';
import { removeTree, writeWhole } from '../process/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { didNothing, type OpenAttempt, runAgent } from './attempt.ts';
import { pinnedText, type Situation, situationOf, storePin } from './authority.ts';
import { badGoalName, configIn, readPlanFiles } from './plan-files.ts';
import type { Watcher } from './progress.ts';
import { headOf, type Project } from './project.ts';
import { type Feedback, type PlannerBrief, plannerPrompt } from './prompts.ts';
import { missingHost } from './run.ts';
import { inSession, type Session } from './session.ts';

function history({ state, authority }: Situation): Pick<PlannerBrief, 'landed' | 'stuck'> {
  const landed = [...state.tasks].filter(([, record]) => record.landed).map(([id]) => id);
  const stuck = (authority.holds ? authority.plan.tasks : []).flatMap((task) => {
    const standing = authority.holds ? standingOf(authority.plan, state, task) : undefined;
    const findings = latestFindings(recordOf(state, task.id)).map(({ message }) => message);
    return standing?.is === 'waiting' ? head([`${task.id}: ${standing.reason}`, ...findings].join(' '), 1500) : [];
  });
  return { landed, stuck };
}

interface Draft {
  goal: string;
  commit: string;
  files: PlanFiles;
  charterFixed: boolean;
}

/** Lays the plan in the worktree at its usual path, whatever the commit has there, and returns the tree that makes. */
async function layOut(workspace: Workspace, { goal, commit, files }: Draft): Promise<string> {
  await workspace.prepare(commit);
  removeTree(join(workspace.root, goalDir(goal)));
  for (const [path, text] of files) writeWhole(join(workspace.root, path), text);
  return workspace.snapshot();
}

async function gate(
  session: Session,
  workspace: Workspace,
  draft: Draft,
  start: string,
  attempt: OpenAttempt,
): Promise<Verdict> {
  const { project, goal } = session;
  const after = readPlanFiles(workspace.root, goal);
  const changes = await changesBetween(project.git, start, await workspace.snapshot());
  const elsewhere = changes
    .map(({ path }) => path)
    .filter((path) => path !== CONFIG_FILE && !path.startsWith(`${goalDir(goal)}/`));
  const changed = after instanceof Stop ? undefined : differing(draft.files, after);
  const findings = planFindings({ goal, before: draft.files, after, elsewhere, charterFixed: draft.charterFixed });
  const verdict: Verdict = (changed?.length === 0 && didNothing(attempt, 'planner')) || {
    outcome: blocks(findings) ? 'refused' : 'passed',
    findings,
  };
  if (verdict.outcome !== 'passed' || after instanceof Stop) {
    attempt.end(verdict);
    return verdict;
  }
  // Only what the planner changed is written back, so that a person's edit in the meantime is not lost.
  for (const path of changed ?? []) {
    const text = after.get(path);
    if (text === undefined) rmSync(join(project.root, path), { force: true });
    else writeWhole(join(project.root, path), text);
  }
  const { id, secret } = attempt;
  attempt.end(verdict, { type: 'plan.gated', goal, attempt: id, secret, pin: storePin(project, only(after, isStory)) });
  return verdict;
}

/** Runs the planner until its gate passes, and writes the plan to the goal's folder. */
export async function revisePlan(
  project: Project,
  goal: string,
  request: string | undefined,
  watcher: Watcher,
): Promise<Stop | undefined> {
  const disk = readPlanFiles(project.root, goal);
  if (disk instanceof Stop) return disk;
  const situation = situationOf(project, goal);
  const { state, authority } = situation;
  const pinned = pinnedText(authority);
  const charterFixed = pinned !== undefined && (!authority.holds || authority.plan.mode === 'autonomy');
  const charter = charterOf(pinned ?? disk);
  const files = charterFixed ? new Map([...charter, ...only(disk, isStory)]) : disk;

  const config = configIn(charter);
  if (config instanceof Stop) return config;
  const intake = parseIntake(intakeFile(goal), charter.get(intakeFile(goal)) ?? '');
  if (!intake.ok) return invalid(`The plan of ${goal}`, intake.problems);
  const commit = state.tips.length > 1 ? state.tips.at(-1) : await headOf(project);
  if (typeof commit !== 'string') return commit;
  const { budget } = intake.value;
  const text = { intake: files.get(intakeFile(goal)) ?? '', standards: files.get(standardsFile(goal)) ?? '' };
  const brief = { goal, request, test: config.test, charterFixed, ...text, ...history(situation) };
  const draft = { goal, commit, files, charterFixed };
  const again = `pawl plan revise ${goal}`;

  const plan = async (session: Session, workspace: Workspace): Promise<Stop | undefined> => {
    let last: Feedback = { findings: [] };
    for (let used = 1; used <= budget.attempts; used++) {
      const spent = spentBudget(budget, project.ledger.state(goal));
      if (spent)
        return new Stop(
          'person',
          spent,
          `Raise it in ${intakeFile(goal)}${pinned ? ' and approve that' : ''}, then: ${again}`,
        );
      const start = await layOut(workspace, draft);
      const prompt = plannerPrompt(brief, last);
      const attempt = await runAgent(session, workspace, {
        role: 'planner',
        task: null,
        terms: '',
        prompt,
        budget,
        commands: [],
      });
      if (attempt.unjudged) attempt.end(attempt.unjudged);
      const verdict = attempt.unjudged ?? (await gate(session, workspace, draft, start, attempt));
      if (verdict.outcome === 'passed') return undefined;
      if (verdict.outcome === 'asked')
        return new Stop('person', `The planner asks: ${verdict.reason}`, `Answer it: ${again} "<answer>"`);
      if ('reason' in verdict)
        return new Stop(verdict.outcome === 'broken' ? 'broken' : 'person', verdict.reason, `Try again: ${again}`);
      watcher.emit({
        type: 'refused',
        subject: 'plan',
        findings: verdict.findings,
        count: { used, of: budget.attempts },
      });
      last = verdict;
    }
    const problems = last.findings.map(({ file = goalDir(goal), ...finding }) => ({ file, ...finding }));
    const message = `The planner's gate refused ${count(budget.attempts, 'attempt')}, and no plan was written.`;
    return new Stop(
      'refused',
      message,
      `Say more in ${intakeFile(goal)}, or write the stories yourself. Then: ${again}`,
      problems,
    );
  };
  const stop =
    missingHost(project, config, ['planner']) ??
    (await inSession(project, goal, config, watcher, (session) =>
      session.pool.use((workspace) => plan(session, workspace)),
    ));
  watcher.emit({ type: 'idle', subject: 'plan' });
  return stop;
}

/** Starts a goal from a request. An intake that a person has already written for it is kept. */
export async function newPlan(
  project: Project,
  goal: string,
  request: string,
  watcher: Watcher,
): Promise<Stop | undefined> {
  const disk = badGoalName(goal) ?? readPlanFiles(project.root, goal);
  if (disk instanceof Stop) return disk;
  const [title = '', ...more] = request.trim().split('\n');
  if (title === '') return new Stop('input', 'The request is empty.', 'Say what you want done.');
  if ([...disk.keys()].some(isStory)) {
    return new Stop(
      'input',
      `${goal} has a plan already.`,
      `Choose another name, or change it with: pawl plan revise ${goal} "<request>"`,
    );
  }
  const ready = [configIn(disk), await headOf(project)].find((one) => one instanceof Stop);
  if (ready) return ready;
  if (!disk.has(intakeFile(goal)))
    writeWhole(join(project.root, intakeFile(goal)), `${[`# ${title}`, ...more].join('\n')}\n`);
  return revisePlan(project, goal, request, watcher);
}
