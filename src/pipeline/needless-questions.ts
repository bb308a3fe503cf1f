import type { Verdict } from '../core/outcome.ts';
import { recordOf } from '../core/state.ts';
import { isEmpty, lacking, needsIn } from '../core/widening.ts';
import { some } from '../prose/phrases.ts';
import { halvesOf } from './halves.ts';
import type { TaskOrder } from './step.ts';

/** An agent that asks only for files that it may take is told so, once, and no person is troubled. */
export async function answerIfNeedless(order: TaskOrder, verdict: Verdict): Promise<Verdict> {
  if (verdict.outcome !== 'asked' || order.submittedTree) return verdict;
  const { session, plan, task, role } = order;
  const state = await session.state();
  const wish = lacking(plan, task, needsIn(verdict.reason));
  const halves = await halvesOf(order);
  // A Rust module's parent may gain only a line unasked.
  const mayWrite = (path: string) => halves.mayWrite(path) && (halves.isTaken(path) || !halves.isShared(path));
  const wasTold = recordOf(state, task.id).attempts.some(
    ({ end }) => end?.outcome === 'outdated' && end.findings.some(({ gate }) => gate === 'scope'),
  );
  if (!wish || wasTold || !isEmpty({ ...wish, files: [] }) || !wish.files.every(mayWrite)) return verdict;
  const message = `The ${role} asked for ${some(wish.files, 10)}, which is allowed without asking.`;
  const fix = 'Write it, and go on. If you still need a decision, ask for that alone.';
  return { outcome: 'outdated', findings: [{ gate: 'scope', severity: 'block', message, fix }] };
}
