import type { Allowed, Entry, EventOf } from './events.ts';
import type { Attempt } from './state.ts';
import { type GoalState, type Mark, movesOf, REPLAY, recordOf, type TaskRecord, tipsOf } from './state.ts';
import { syncAbandoned, syncEnded, syncStarted, taskToReplay } from './sync.ts';
import { msOf } from './time.ts';

function own(state: GoalState, task: string): TaskRecord {
  const record = recordOf(state, task);
  state.tasks.set(task, record);
  return record;
}

function setTips(state: GoalState, repo: string | undefined, tips: string[]): void {
  if (repo === undefined) state.tips = tips;
  else state.foreignTips.set(repo, tips);
}

function branchSet(state: GoalState, { commit, why, repo }: EventOf<'branch.set'>): void {
  const tips = tipsOf(state, repo);
  const kept = { start: [], adopted: tips, rewound: tips.slice(0, tips.lastIndexOf(commit)) }[why];
  const dropped = tips.filter((tip, at) => at >= kept.length && tip !== commit);
  state.adopted = [...state.adopted.filter((tip) => !dropped.includes(tip)), ...(why === 'adopted' ? [commit] : [])];
  setTips(state, repo, [...kept, commit]);
  state.closeRefusal = undefined;
}

/** What the planner was told of is answered. What came while it worked is still owed. */
function replanned({ planned }: GoalState, through: number, at: number): void {
  const [landings, turns] = [
    planned.landings.filter((seq) => seq > through),
    planned.turns.filter(({ seq }) => seq > through),
  ];
  Object.assign(planned, { seq: through, at, landings, turns });
}

function taskAllowed(state: GoalState, { task, startsAfresh, termsKept }: Allowed, seq: number): void {
  const record = Object.assign(own(state, task), { allowedAt: seq });
  for (const attempt of startsAfresh ? record.attempts : []) if (attempt.end) attempt.terms = undefined;
  for (const { task: other, from, to } of termsKept)
    for (const attempt of recordOf(state, other).attempts) if (attempt.terms === from) attempt.terms = to;
}

function deliver({ messages }: GoalState, seqs: readonly number[] | undefined, reader: string): void {
  for (const message of seqs?.length ? messages : []) if (seqs?.includes(message.seq)) message.reader = reader;
}

function started(state: GoalState, event: EventOf<'attempt.started'>, mark: Mark): void {
  const attempt = { ...mark, start: event, terms: event.terms };
  state.attempts.set(event.attempt, attempt);
  state.open.set(event.attempt, attempt);
  deliver(state, event.messages, event.attempt);
  if (event.role !== 'reviewer' && !event.lease && event.host !== 'lanes' && event.host !== REPLAY)
    state.starts.push(mark);
  if (event.task === null) return;
  const record = own(state, event.task);
  if (event.host === 'lanes') Object.assign(record, { lanes: [], selection: undefined });
  (event.lane ? record.lanes : record.attempts)?.push(attempt);
  state.worked = mark.seq;
}

/** The builder's attempt that met a survivor, and the tester's one turn at it, cost nothing. Whatever that turn brings, the work is judged again. */
function endedWhileAwaitingTest(record: TaskRecord, attempt: Attempt, { outcome }: EventOf<'attempt.ended'>): void {
  const [{ awaitingTest }, { role, lane, attempt: id }] = [record, attempt.start];
  if (!awaitingTest || role === 'reviewer' || lane || outcome === 'broken' || outcome === 'interrupted') return;
  if (id === awaitingTest.attempt) attempt.terms = undefined;
  else if (role === 'tester' && !awaitingTest.hadItsTurn) {
    attempt.terms = undefined;
    record.awaitingTest = { ...awaitingTest, hadItsTurn: true };
    Object.assign(record, { thawed: undefined, replay: { patch: awaitingTest.patch, roles: ['builder'] } });
  } else record.awaitingTest = undefined;
}

function ended(state: GoalState, event: EventOf<'attempt.ended'>, { at }: Mark): void {
  const attempt = state.open.get(event.attempt);
  if (!attempt) return;
  attempt.end = event;
  attempt.endedAt = at;
  state.open.delete(event.attempt);
  const { host, task, role } = attempt.start;
  const record = recordOf(state, task ?? '');
  if (host === REPLAY && record.replay && event.outcome !== 'broken' && event.outcome !== 'interrupted')
    record.replay = { ...record.replay, roles: record.replay.roles.filter((other) => other !== role) };
  endedWhileAwaitingTest(record, attempt, event);
  // A message has not reached an attempt that came to nothing.
  if ((event.outcome === 'broken' || event.outcome === 'interrupted') && attempt.start.messages) {
    for (const message of state.messages) if (message.reader === event.attempt) message.reader = undefined;
  }
  if (event.outcome === 'broken' && event.retryAt !== undefined) {
    // Attempts that ran side by side met one outage, not several.
    const tries = (state.outage?.tries ?? 0) + (attempt.at >= (state.outage?.until ?? 0) ? 1 : 0);
    const since = state.outage?.tries ? state.outage.since : at;
    state.outage = { tries, since, until: event.retryAt, reason: event.reason, limited: event.limited };
    state.starts = state.starts.filter(({ seq }) => seq !== attempt.seq);
  } else if (event.outcome !== 'interrupted' && !attempt.start.lease) state.outage = undefined;
}

function watched(state: GoalState, event: EventOf<'monitor.ran'>, mark: Mark): void {
  const record = own(state, event.task);
  record.watched = { ...event, ...mark };
  if (event.outcome !== 'healthy' && event.outcome !== 'failing') return;
  // To find all well at the first look is no news.
  if (event.outcome !== (record.verdict ?? 'healthy')) state.planned.turns.push({ seq: mark.seq, task: event.task });
  record.verdict = event.outcome;
}

function landed(state: GoalState, event: EventOf<'task.landed'>, seq: number): void {
  const record = Object.assign(own(state, event.task), { landed: event, replay: undefined, awaitingTest: undefined });
  tipsOf(state, event.repo).push(event.commit);
  state.landings.set(event.evidence, event);
  if (event.suite) state.suites.set(event.commit, event.suite);
  if (state.sync && taskToReplay(state) === event.task) {
    state.sync.steps.shift();
    record.closed = state.sync.before.tasks.get(event.task)?.closed;
  } else {
    state.planned.landings.push(seq);
    state.replans = 0;
  }
}

/** Folds one entry into `state`, in place: a copy for each event would make a long ledger quadratic. */
export function evolve(state: GoalState, { event, hash, seq, at: time }: Entry): void {
  const mark = { seq, at: msOf(time) };
  const { task, moves } = movesOf(state, event);
  for (const { of, to } of typeof moves === 'string' ? [] : moves) {
    const holder = of === 'grant' || of === 'pace' ? state : own(state, task);
    holder.phases = { ...holder.phases, [of]: to };
  }
  switch (event.type) {
    case 'grant.made':
    case 'grant.revoked':
      state.decisions.push({ id: hash, event });
      Object.assign(state, {
        decided: seq,
        closeRefusal: undefined,
        replans: 0,
        replan: undefined,
        proposed: undefined,
      });
      if (event.type === 'grant.made' && event.stories) state.gated = event.stories;
      if (event.type === 'grant.made' && event.allowed) taskAllowed(state, event.allowed, seq);
      else state.approved = seq;
      replanned(state, seq, mark.at);
      break;
    case 'plan.gated':
      state.gated = event.pin;
      state.proposed ??= 'replan';
      state.closeRefusal = undefined;
      replanned(state, state.attempts.get(event.attempt)?.seq ?? seq, mark.at);
      break;
    case 'followup.proposed':
      state.proposed = 'follow-up';
      break;
    case 'sync.started':
      syncStarted(state, event, seq);
      break;
    case 'sync.advanced':
      state.sync?.steps.shift();
      break;
    case 'sync.ended':
      syncEnded(state);
      break;
    case 'sync.abandoned':
      syncAbandoned(state);
      break;
    case 'replan.ended':
      state.replan = event;
      state.replans++;
      replanned(state, Math.max(event.through, state.planned.seq), mark.at);
      break;
    case 'run.started':
      state.closeRefusal = undefined;
      if (state.outage) state.outage.tries = 0;
      // The person may have changed their plan or their login since, and only a try can tell.
      if (state.outage?.limited) state.outage = undefined;
      for (const record of state.tasks.values()) record.broken = undefined;
      break;
    case 'branch.set':
      branchSet(state, event);
      break;
    case 'suite.measured':
      state.suites.set(event.commit, event.suite);
      break;
    case 'baseline.measured':
      state.baseline = { runners: event.runners, failing: event.failing };
      break;
    case 'attempt.started':
      started(state, event, mark);
      break;
    case 'agent.exited':
      Object.assign(state.open.get(event.attempt) ?? {}, { exit: event });
      for (const key of ['usd', 'inputTokens', 'outputTokens'] as const) state.spent[key] += event.usage?.[key] ?? 0;
      state.spent.dearest = Math.max(state.spent.dearest, event.usage?.usd ?? 0);
      break;
    case 'attempt.ended':
      ended(state, event, mark);
      break;
    case 'time.spent':
      state.spent.ms += event.ms;
      break;
    case 'tests.frozen':
      own(state, task).frozen = {
        brief: event.brief,
        patch: event.patch,
        proof: event.proof,
        heldOut: event.heldOut,
        trees: event.trees,
      };
      own(state, task).thawed = undefined;
      if (event.withCode) own(state, task).replay = { patch: event.withCode, roles: ['builder'] };
      break;
    case 'counterexamples.set':
      Object.assign(own(state, task), { counterexamples: event.paths, frozen: event.frozen });
      break;
    case 'mutants.survived':
      Object.assign(own(state, task), { awaitingTest: event, sentBackUnder: event.brief });
      break;
    case 'task.untested':
      state.untested.push(event);
      if (event.patch) own(state, task).replay = { patch: event.patch, roles: ['builder'] };
      break;
    case 'tests.thawed':
      own(state, task).thawed = event.findings;
      break;
    case 'task.confirmed':
      own(state, task).confirmed = { seq, brief: event.brief };
      break;
    case 'task.broken':
      own(state, task).broken = event.reason;
      break;
    case 'task.landed':
      landed(state, event, seq);
      break;
    case 'task.reopened':
      Object.assign(own(state, task), { landed: undefined, closed: false });
      break;
    case 'task.claimed':
      state.leases.set(task, { ...event });
      own(state, task).broken = undefined;
      deliver(state, event.messages, event.lease);
      state.starts.push(mark);
      state.worked = seq;
      break;
    case 'lease.renewed':
      Object.assign(state.leases.get(task) ?? {}, { expires: event.expires });
      deliver(state, event.messages, state.leases.get(task)?.lease ?? task);
      break;
    case 'lease.ended':
      state.leases.delete(task);
      break;
    case 'message.said':
      state.messages.push({ seq, text: event.text, task: event.task });
      if (event.task !== undefined) own(state, task).told = seq;
      break;
    case 'inbox.filed':
      for (const message of state.messages) message.filed = true;
      break;
    case 'monitor.ran':
      watched(state, event, mark);
      break;
    case 'person.notified':
      state.notified.add(event.key);
      break;
    case 'lanes.selected':
      own(state, task).selection = event;
      break;
    case 'loop.started':
    case 'loop.ended':
      state.loop = event.type === 'loop.started' ? event : undefined;
      break;
    case 'wave.closed':
      for (const id of event.tasks) own(state, id).closed = true;
      break;
    case 'close.refused':
      state.closeRefusal = event.findings;
      break;
    case 'goal.closed':
      state.closed = event;
      break;
  }
}
