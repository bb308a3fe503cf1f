import { randomInt } from 'node:crypto';
import type { Finding } from '../core/finding.ts';
import {
  interrupted,
  isOutcome,
  type Judged,
  type NotAdmitted,
  passed,
  refused,
  type Verdict,
} from '../core/outcome.ts';
import { diffToRead, patchBetween } from '../git/trees.ts';
import { selectorPrompt } from '../jobs/prompts/review.ts';
import { writeWhole } from '../process/files.ts';
import { count } from '../prose/phrases.ts';
import { agentOf } from '../session/agent.ts';
import { type OpenAttempt, withAttempt } from '../session/attempt.ts';
import { runTaskAgent } from './agent.ts';
import { examine } from './exam.ts';
import { runGates, runRepeats } from './gates.ts';
import { askReviewer } from './review.ts';
import type { Candidate, Step } from './step.ts';

interface Lane {
  name: string;
  result: Verdict | NotAdmitted | (Judged & { candidate: Candidate });
}

function shuffled<T>(items: readonly T[]): T[] {
  const left = [...items];
  return items.flatMap(() => left.splice(randomInt(left.length), 1));
}

/** One lane's build, in a worktree of its own, through the same gates as any. */
async function build(step: Step, race: OpenAttempt, name: string): Promise<Lane> {
  const { session, task, tip } = step;
  const lane = { name, number: race.start.number, of: task.lanes.length };
  const request = { ...race.request, prompt: race.prompt, lane, by: agentOf(session, 'builder', name) };
  const result = await withAttempt(session, request, async (attempt) => {
    const work = await runTaskAgent(step, attempt);
    if (isOutcome(work)) return work;
    writeWhole(attempt.log('change.diff'), await patchBetween(session.project.git, tip.tree, work.tree));
    const candidate = await runGates(step, attempt, work);
    return isOutcome(candidate) ? candidate : { ...passed(candidate.findings), candidate };
  });
  const subject = `${task.id}/${name}`;
  if (result.outcome === 'not-admitted')
    session.emit({ type: 'setback', subject, reason: `could not start: ${result.reason}` });
  session.emit({ type: 'idle', subject });
  return { name, result };
}

/** Every lane runs to its end, though another has thrown, so that none is left open. */
async function buildAll(step: Step, race: OpenAttempt): Promise<Lane[]> {
  const settled = await Promise.allSettled(step.task.lanes.map((name) => build(step, race, name)));
  return settled.map((one) => {
    if (one.status === 'rejected') throw one.reason;
    return one.value;
  });
}

/** With no candidate, a question comes first. It is the builders' failure only if one of them was judged and refused. */
function verdictOfAll(lanes: readonly Lane[]): Verdict {
  const verdicts = lanes.map(({ result }) => (result.outcome === 'not-admitted' ? interrupted(result.reason) : result));
  const having = (outcome: Verdict['outcome']) => verdicts.find((verdict) => verdict.outcome === outcome);
  const findings = lanes.flatMap(({ name, result }) =>
    result.outcome === 'refused'
      ? result.findings.map((one) => ({ ...one, message: `${one.message}\n(lane ${name})` }))
      : [],
  );
  const unjudged = findings.length === 0 ? (having('broken') ?? having('interrupted')) : undefined;
  return having('asked') ?? unjudged ?? refused(findings);
}

/**
 * Has each lane build the task, and returns the first candidate that the reviewer selects and that then repeats. The
 * selection shows only that the task can be done (pass@N); the repeats are what show that this change holds.
 */
export async function raceLanes(step: Step, race: OpenAttempt): Promise<Candidate | Verdict> {
  const { session, plan, task, start } = step;
  const { goal, project, emit } = session;
  const lanes = await buildAll(step, race);
  const cleared = lanes.flatMap(({ name, result }) => ('candidate' in result ? { name, ...result } : []));
  const unstarted = lanes.flatMap(({ name, result }) =>
    result.outcome === 'not-admitted' ? [[name, result.reason] as const] : [],
  );
  const unsteady: string[] = [];
  const findings: Finding[] = [];
  const recordSelection = (winner?: string) =>
    session.record({
      type: 'lanes.selected',
      goal,
      task: task.id,
      attempt: race.id,
      unsteady,
      winner,
      cleared: cleared.map(({ name }) => name),
      unstarted: unstarted.length > 0 ? Object.fromEntries(unstarted) : undefined,
    });
  emit({
    type: 'note',
    text: `${task.id}: ${cleared.length} of ${count(lanes.length, 'lane')} cleared the gates (pass@${lanes.length - unstarted.length}: ${cleared.length > 0 ? 'yes' : 'no'}).`,
  });

  for (let left = shuffled(cleared); left.length > 0; ) {
    const diffs = await Promise.all(
      left.map(({ candidate }) => diffToRead(project.git, start.tree, candidate.order.tree)),
    );
    const prompt = selectorPrompt(plan, task, diffs);
    const question = { of: race, terms: plan.hash, prompt, head: start.commit, choices: left.length };
    const answer = await askReviewer(session, question);
    if ('reason' in answer) return answer;
    findings.push(...answer.findings);
    const winner = answer.choice === undefined ? undefined : left[answer.choice];
    if (!winner) break;

    const objection = await runRepeats(step, winner.candidate);
    if (!objection) {
      await recordSelection(winner.name);
      return examine(step, race, winner.candidate, answer);
    }
    if ('reason' in objection) return objection;
    findings.push(...objection.findings);
    unsteady.push(winner.name);
    left = left.filter((other) => other !== winner);
  }
  await recordSelection();
  return cleared.length > 0 ? refused(findings) : verdictOfAll(lanes);
}
