import { type Attempt, type GoalState, REPLAY } from '../../core/state.ts';
import type { AgentStats } from '../../outputs/status.ts';
import { isOneOf } from '../../patterns/choices.ts';

const share = (part: number, whole: number): number | null =>
  whole > 0 ? Math.round((part / whole) * 1e4) / 1e4 : null;

function statsOf(state: GoalState, agent: string, model: string | null, own: readonly Attempt[]): AgentStats {
  const judged = own.filter(
    ({ start, end }) =>
      isOneOf(start.role, ['tester', 'builder']) && isOneOf(end?.outcome, ['passed', 'refused', 'outdated']),
  );
  const firsts = [...new Map(judged.toReversed().map((one) => [`${one.start.task} ${one.start.role}`, one])).values()];
  const refusals: Record<string, number> = {};
  for (const { end } of judged) {
    const gates =
      end?.outcome === 'refused'
        ? end.findings.filter(({ severity }) => severity === 'block').map(({ gate }) => gate)
        : [];
    for (const gate of new Set(gates)) refusals[gate] = (refusals[gate] ?? 0) + 1;
  }
  const won = judged.filter(({ start: { task, role, lane }, end }) => {
    const record = state.tasks.get(task ?? '');
    return (
      role === 'builder' && end?.outcome === 'passed' && record?.landed && (!lane || record.selection?.winner === lane)
    );
  });
  const landed = new Set(won.map(({ start }) => start.task)).size;
  const sum = (of: (attempt: Attempt) => number | undefined) => own.reduce((total, one) => total + (of(one) ?? 0), 0);
  const usd = sum(({ exit }) => exit?.usage?.usd);
  return {
    agent,
    model,
    attempts: judged.length,
    refusals,
    landed,
    usd: share(usd, 1) ?? 0,
    firstAttemptPassRate: share(firsts.filter(({ end }) => end?.outcome !== 'refused').length, firsts.length),
    secondsPerLanded: share(sum(({ exit }) => exit?.ms) / 1000, landed),
    usdPerLanded: share(usd, landed),
  };
}

/** How each agent and model has done on a goal. A broken instrument counts for its cost, and not against it. */
export function agentStats(state: GoalState): AgentStats[] {
  const groups = new Map<string, Attempt[]>();
  for (const attempt of [...state.attempts.values()].filter(
    ({ start }) => start.host !== 'lanes' && start.host !== REPLAY,
  )) {
    const key = JSON.stringify([attempt.start.lane ?? attempt.start.host, attempt.start.model ?? null]);
    groups
      .set(key, groups.get(key) ?? [])
      .get(key)
      ?.push(attempt);
  }
  return [...groups].map(([key, own]) => statsOf(state, JSON.parse(key)[0], JSON.parse(key)[1], own));
}
