import type { Finding } from '../core/finding.ts';
import {
  CONFIG_FILE,
  differing,
  goalDir,
  isStory,
  LESSONS_FILE,
  type PlanFiles,
  storiesDir,
} from '../core/plan/paths.ts';
import { parsePlan, scopeProblems } from '../core/plan/plan.ts';
import { type Problem, Stop } from '../core/stop.ts';

export interface PlanFacts {
  goal: string;
  before: PlanFiles;
  after: PlanFiles | Stop;
  /** Every other path that the planner changed. */
  elsewhere: readonly string[];
  /** Under autonomy the stories take effect unread, so the planner may touch nothing else. */
  charterFixed: boolean;
}

const from =
  (gate: Finding['gate']) =>
  (problem: Problem): Finding => ({ gate, severity: 'block', ...problem });

const problemsOf = ({ problems, message, fix }: Stop, file: string): readonly Problem[] =>
  problems.length > 0 ? problems : [{ file, message, fix }];

/** The planner's gate: a valid, acyclic plan in scope, and nothing else changed. */
export function planFindings({ goal, before, after, elsewhere, charterFixed }: PlanFacts): Finding[] {
  if (after instanceof Stop) return problemsOf(after, goalDir(goal)).map(from('plan'));
  const charter = differing(before, after).filter(
    (path) => path === CONFIG_FILE || path === LESSONS_FILE || (charterFixed && !isStory(path)),
  );
  const trespass = [
    ...charter.map((file) => ({
      file,
      message: `${file} was changed, and the charter is the person's.`,
      fix: 'Plan within the scope, budget and config as they stand, or ask for more in PAWL_ASK.md.',
    })),
    ...elsewhere.map((file) => ({
      file,
      message: `${file} is outside ${goalDir(goal)}.`,
      fix: 'Write only the plan.',
    })),
  ].map(from('scope'));

  const plan = parsePlan(goal, after);
  if (plan instanceof Stop) return [...trespass, ...problemsOf(plan, goalDir(goal)).map(from('plan'))];
  const empty = {
    file: storiesDir(goal),
    message: 'The plan has no task.',
    fix: 'Write a story there with at least one.',
  };
  const earlier = parsePlan(goal, before);
  const known = earlier instanceof Stop ? [] : earlier.tasks.map(({ repo }) => repo);
  const inOtherRepositories = plan.tasks
    .filter(({ repo }) => charterFixed && repo !== undefined && !known.includes(repo))
    .map(({ id, repo, story, lines }) => ({
      file: story,
      line: lines.repo,
      message: `${id} writes ${repo}, a repository that no person has named.`,
      fix: 'Keep to this repository, or ask in PAWL_ASK.md.',
    }));
  return [
    ...trespass,
    ...inOtherRepositories.map(from('scope')),
    ...scopeProblems(plan).map(from('scope')),
    ...(plan.tasks.length > 0 ? [] : [from('plan')(empty)]),
  ];
}
