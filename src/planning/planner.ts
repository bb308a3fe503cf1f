import { existsSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { blocks } from '../core/finding.ts';
import { isOutcome, type NotAdmitted, passed, refused, type Verdict } from '../core/outcome.ts';
import { type Intake, parseIntake } from '../core/plan/intake.ts';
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
import { head } from '../core/text.ts';
import { planFindings } from '../gates/plan.ts';
import type { AgentCall } from '../jobs/agent.ts';
import type { Feedback } from '../jobs/prompts/parts.ts';
import { type PlannerBrief, plannerPrompt } from '../jobs/prompts/planner.ts';
import { namesIn, writeWhole } from '../process/files.ts';
import { pinnedText, type Situation, situationOf, storePin } from '../project/authority.ts';
import { instructionFilesIn } from '../project/instructions.ts';
import { badGoalName, changedSince, configIn, readPlanFiles } from '../project/plan-files.ts';
import type { Watcher } from '../project/progress.ts';
import { headOf, type Project } from '../project/project.ts';
import { count } from '../prose/phrases.ts';
import { type AgentWork, agentOf, didNothing, missingHost, runAgent } from '../session/agent.ts';
import { type OpenAttempt, withAttempt } from '../session/attempt.ts';
import { checkSuiteBeforePlanning } from '../session/baseline.ts';
import { waitForHost } from '../session/outage.ts';
import { openSoleSession, type Session } from '../session/session.ts';
import { emptyRequest, type GoalRequest, intakeOf } from './request.ts';

function history({ state, authority }: Situation): Pick<PlannerBrief, 'landed' | 'stuck' | 'monitors'> {
  const landed = [...state.tasks].filter(([, record]) => record.landed).map(([id]) => id);
  const stuck = (authority.holds ? authority.plan.tasks : []).flatMap((task) => {
    const standing = authority.holds ? standingOf(authority.plan, state, task) : undefined;
    const findings = latestFindings(recordOf(state, task.id)).map(({ message }) => message);
    return standing?.is === 'waiting' ? head([`${task.id}: ${standing.reason}`, ...findings].join(' '), 1500) : [];
  });
  const monitors = [...state.tasks].flatMap(([id, { watched }]) =>
    watched
      ? head([`${id}: ${watched.outcome}.`, ...watched.findings.map(({ message }) => message)].join(' '), 1500)
      : [],
  );
  return { landed, stuck, monitors };
}

interface Draft {
  files: PlanFiles;
  charterFixed: boolean;
  limits: Pick<Intake, 'budget' | 'quota'>;
  request?: string;
  /** Set where the request is other people's words. The plan then takes effect only by a person's approval, even under autonomy. */
  isFollowUp?: boolean;
}

/** The planner's gate. A plan that passes is written to the goal's folder, and pinned as gated when the attempt ends. */
async function gate({ project, goal }: Session, draft: Draft, attempt: OpenAttempt, work: AgentWork): Promise<Verdict> {
  const { files = [], problems = [], written = [] } = work.drafted ?? {};
  const after = problems.length > 0 ? invalid(`The folder of ${goal}`, problems) : new Map(files);
  const elsewhere = written.filter((path) => path !== CONFIG_FILE && !path.startsWith(`${goalDir(goal)}/`));
  const changed = after instanceof Stop ? undefined : differing(draft.files, after);
  const idle = changed?.length === 0 ? didNothing(work, 'planner') : undefined;
  if (idle) return idle;
  const findings = planFindings({ goal, before: draft.files, after, elsewhere, charterFixed: draft.charterFixed });
  if (blocks(findings) || after instanceof Stop) return refused(findings);

  // Only what the planner changed is written back, and not over a person's own edit, which must not be lost.
  const edited = changedSince(project.home, goal, draft.files).filter((path) => existsSync(join(project.home, path)));
  for (const path of (changed ?? []).filter((one) => !edited.includes(one) || !draft.charterFixed)) {
    const text = after.get(path);
    if (text === undefined) rmSync(join(project.home, path), { force: true });
    else writeWhole(join(project.home, path), text);
  }
  if (draft.isFollowUp) {
    if (changed?.length) attempt.recordWithEnd({ type: 'followup.proposed', goal });
    return passed(findings);
  }
  const { id, secret } = attempt;
  const pin = await storePin(project, only(after, isStory));
  attempt.recordWithEnd({ type: 'plan.gated', goal, attempt: id, secret, pin });
  return passed(findings);
}

/** A planner goes on in its last conversation, until the repository has changed under it. */
async function conversationOfPlanner({ config, state }: Session): Promise<AgentCall['conversation']> {
  if (config.retry === 'fresh') return undefined;
  const { attempts, worked } = await state();
  const last = [...attempts.values()].findLast(({ start, exit }) => start.role === 'planner' && exit?.conversation);
  return { earlier: last && last.seq > worked ? last.exit?.conversation : undefined };
}

/** Runs the planner until its gate passes, and writes the plan to the goal's folder. */
export async function runPlanner(session: Session, draft: Draft): Promise<Stop | NotAdmitted | undefined> {
  const { project, goal, config, emit } = session;
  const { files, charterFixed, limits, request } = draft;
  const situation = await situationOf(project, goal);
  const { tips } = situation.state;
  const commit = tips.length > 1 ? tips.at(-1) : await headOf(project);
  if (typeof commit !== 'string') return commit;
  const text = { intake: files.get(intakeFile(goal)) ?? '', standards: files.get(standardsFile(goal)) ?? '' };
  const instructions = await instructionFilesIn(project.git, commit);
  const brief = { goal, request, config, instructions, charterFixed, ...text, ...history(situation) };
  const { attempts } = limits.budget;
  const again = `pawl plan revise ${goal}`;

  const plan = async (): Promise<Stop | NotAdmitted | undefined> => {
    let last: Feedback = { findings: [] };
    for (let used = 1; used <= attempts; ) {
      const prompt = plannerPrompt(brief, last);
      const attempted = {
        role: 'planner',
        task: null,
        terms: '',
        prompt,
        limits,
        by: agentOf(session, 'planner'),
      } as const;
      const verdict = await withAttempt(session, attempted, async (attempt) => {
        const work = await runAgent(session, attempt, {
          start: { commit, draft: { goal, files: [...files] } },
          call: {
            commands: [],
            files: [goalDir(goal), 'README.md'],
            writable: [`${goalDir(goal)}/**`],
            conversation: await conversationOfPlanner(session),
          },
        });
        return isOutcome(work) ? work : gate(session, draft, attempt, work);
      });
      if (verdict.outcome === 'not-admitted') return verdict;
      if (verdict.outcome === 'passed') return undefined;
      if (await waitForHost(session, verdict, limits.budget)) continue;
      if (verdict.outcome === 'asked')
        return new Stop('person', `The planner asks: ${verdict.reason}`, `Answer it: ${again} "<answer>"`);
      if ('reason' in verdict)
        return new Stop(verdict.outcome === 'broken' ? 'broken' : 'person', verdict.reason, `Try again: ${again}`);
      emit({ type: 'refused', subject: 'plan', findings: verdict.findings, count: { used: used++, of: attempts } });
      last = verdict;
    }
    const problems = last.findings.map(({ file = goalDir(goal), ...finding }) => ({ file, ...finding }));
    const message = `The planner's gate refused ${count(attempts, 'attempt')}, and no plan was written.`;
    return new Stop(
      'refused',
      message,
      `Say more in ${intakeFile(goal)}, or write the stories yourself. Then: ${again}`,
      problems,
    );
  };
  return plan().finally(() => emit({ type: 'idle', subject: 'plan' }));
}

/** Has the planner revise the plan as it lies on disk, under the pinned charter if there is one. */
export async function revisePlan(
  project: Project,
  goal: string,
  request: string | undefined,
  watcher: Watcher,
  { isFollowUp = false, provesSuite = false } = {},
): Promise<Stop | undefined> {
  const disk = readPlanFiles(project.root, goal);
  if (disk instanceof Stop) return disk;
  const { authority } = await situationOf(project, goal);
  const pinned = pinnedText(authority);
  const charterFixed = pinned !== undefined && (!authority.holds || authority.plan.mode === 'autonomy' || isFollowUp);
  const charter = charterOf(pinned ?? disk);
  const files = charterFixed ? new Map([...charter, ...only(disk, isStory)]) : disk;

  const config = configIn(charter);
  if (config instanceof Stop) return config;
  const intake = parseIntake(intakeFile(goal), charter.get(intakeFile(goal)) ?? '');
  if (!intake.ok) return invalid(`The plan of ${goal}`, intake.problems);
  const draft = { files, charterFixed, limits: intake.value, request, isFollowUp };
  const plan = async (session: Session) =>
    (provesSuite ? await checkSuiteBeforePlanning(session) : undefined) ?? runPlanner(session, draft);
  const stop =
    missingHost(project, config, ['planner']) ?? (await openSoleSession({ project, goal, config, watcher }, plan));
  if (stop?.outcome !== 'not-admitted') return stop;
  return new Stop(
    'person',
    stop.reason,
    `Wait, or raise the limit in ${intakeFile(goal)}${pinned ? ' and approve that' : ''}. Then: pawl plan revise ${goal}`,
  );
}

/** Starts a goal from a request. An intake that a person has already written for it is kept. */
export async function newPlan(
  project: Project,
  goal: string,
  request: GoalRequest,
  watcher: Watcher,
  { provesSuite = false } = {},
): Promise<Stop | undefined> {
  const disk = badGoalName(goal) ?? readPlanFiles(project.root, goal);
  if (disk instanceof Stop) return disk;
  const empty = emptyRequest(request);
  if (empty) return empty;
  if ([...disk.keys()].some(isStory)) {
    return new Stop(
      'input',
      `${goal} has a plan already.`,
      `Choose another name, or change it with: pawl plan revise ${goal} "<request>"`,
    );
  }
  const ready = [configIn(disk), await headOf(project)].find((one) => one instanceof Stop);
  if (ready) return ready;
  const isNew = !disk.has(intakeFile(goal));
  if (request.issue && !isNew)
    return new Stop('input', `There is a goal named ${goal} already.`, `Go on with it: pawl plan revise ${goal}`);
  if (isNew) writeWhole(join(project.root, intakeFile(goal)), intakeOf(request));
  const stop = await revisePlan(project, goal, request.issue ? undefined : request.words, watcher, { provesSuite });
  // Where no planner ever ran, the same request can be made again under the same name.
  if (stop && provesSuite && isNew && (await project.ledger.state(goal)).attempts.size === 0) {
    rmSync(join(project.root, intakeFile(goal)));
    if (namesIn(join(project.root, goalDir(goal))).length === 0) rmdirSync(join(project.root, goalDir(goal)));
  }
  return stop;
}
