import fc from 'fast-check';
import { expect, test } from 'vitest';
import { delayOn } from '../../src/core/budget.ts';
import { evolve } from '../../src/core/evolve.ts';
import { authorityOf } from '../../src/core/grant.ts';
import { watchOf } from '../../src/core/monitors.ts';
import { routeOf } from '../../src/core/route/route.ts';
import { termsOf } from '../../src/core/standing.ts';
import { initialState, nextAttemptNumber, objection } from '../../src/core/state.ts';
import { granted, planFiles, readerOf } from '../support/facts.js';

const MINUTE = 60_000;

const plans = fc.record({
  tasks: fc.array(fc.record({ after: fc.array(fc.nat(), { maxLength: 2 }), file: fc.nat(5), priority: fc.nat(3) }), {
    minLength: 1,
    maxLength: 8,
  }),
  monitors: fc.array(fc.record({ every: fc.integer({ min: 1, max: 90 }), priority: fc.nat(3) }), { maxLength: 3 }),
  waves: fc.constantFrom('strict', 'flow'),
  replan: fc.constantFrom('', 'replan: { every: 2 }', 'replan: { every: 1s }'),
  quota: fc.integer({ min: 1, max: 6 }),
});

function filesOf({ tasks, monitors, waves, replan, quota }) {
  const story = [
    ...tasks.map(
      ({ after, file, priority }, n) =>
        `## task${n}: T\n- kind: chore\n- files: f${file}\n- priority: P${priority}\n- after: ${n ? after.map((k) => `task${k % n}`) : ''}\n`,
    ),
    ...monitors.map(
      ({ every, priority }, n) =>
        `## m${n}: M\n- kind: monitor\n- check: true\n- every: ${every}s\n- priority: P${priority}\n`,
    ),
  ];
  return planFiles({
    story: story.join('\n'),
    intake: `waves: ${waves}\n${replan}\nquota: { attempts: ${quota}, per: 1h }\nbudget: { attempts: 2 }`,
  });
}

/** Does what each route says, with dice for how things turn out. Every step takes longer than the shortest cadence. */
function play(spec, dice, inspect) {
  const files = filesOf(spec);
  const [state, entries, running] = [initialState('g'), [], new Map()];
  let now = 0;
  const roll = (sides) => dice.next().value % sides;
  const happen = (event) => {
    const entry = {
      event: { goal: 'g', ...event },
      hash: '',
      seq: entries.length + 1,
      at: new Date(now).toISOString(),
    };
    expect(objection(state, entry.event)).toBeUndefined();
    entries.push(entry);
    evolve(state, structuredClone(entry));
  };
  happen(granted(files));
  const authority = authorityOf(state, readerOf(files));
  const { plan } = authority;
  const finish = () => {
    const [task, attempt] = [...running][roll(running.size)];
    running.delete(task);
    if (roll(4) > 0) happen({ type: 'task.landed', task, commit: task });
    happen({
      type: 'attempt.ended',
      attempt,
      outcome: state.tasks.get(task).landed ? 'passed' : 'refused',
      findings: [],
      patch: attempt,
    });
  };

  for (let steps = 0; steps < 3000; steps++) {
    now += 2000;
    if (roll(40) === 0) happen({ type: 'message.said', text: 'Mind the gap' });
    const before = structuredClone(state);
    const route = routeOf(authority, state, {
      now,
      busy: new Set(running.keys()),
      caller: { inWorktreeOf: () => false },
    });
    expect(state).toEqual(before);
    inspect({ route, state, plan, now, running });
    const open = plan.tasks.filter(({ id, kind }) => kind === 'chore' && !state.tasks.get(id)?.landed);
    const spent = ({ id, after }) =>
      state.tasks.get(id)?.attempts.length === 2 ||
      after.some((one) => open.some((other) => other.id === one && spent(other)));
    if (running.size === 0 && open.every(spent)) return { state, entries };

    if (route.route === 'inbox') happen({ type: 'inbox.filed' });
    if (route.route === 'replan') happen({ type: 'replan.ended', through: entries.length, cause: '' });
    if (route.route === 'monitor')
      happen({
        type: 'monitor.ran',
        task: route.task.id,
        terms: watchOf(route.task),
        outcome: roll(3) ? 'healthy' : 'failing',
        findings: [],
      });
    if (route.route === 'close') happen({ type: 'wave.closed', tasks: route.tasks });
    if (route.route === 'task') {
      const { id } = route.task;
      const attempt = `${id}/${nextAttemptNumber(state, id, 'builder')}`;
      happen({ type: 'attempt.started', attempt, task: id, role: 'builder', terms: termsOf(plan, route.task) });
      running.set(id, attempt);
    }
    if (running.size > 0 && (route.route === 'wait' || roll(3) === 0)) finish();
    else if (delayOn(plan.intake, state, now)) now += 10 * MINUTE;
  }
  throw new Error('A ready task starved.');
}

const always = (inspect, after = () => {}) =>
  fc.assert(
    fc.property(
      plans,
      fc.infiniteStream(fc.nat()),
      (spec, dice) =>
        void after(
          play(spec, dice, (step) => inspect(step, spec)),
          spec,
        ),
    ),
    { seed: 1, numRuns: 40 },
  );

test('a task starts after its predecessors and apart from its files, and none starves behind monitors or replans', () => {
  always(({ route, state, plan, running }) => {
    if (route.route !== 'task') return;
    expect(route.task.after.filter((id) => !state.tasks.get(id)?.landed)).toEqual([]);
    expect(plan.tasks.filter(({ id }) => running.has(id)).flatMap(({ files }) => files)).not.toContain(
      route.task.files[0],
    );
  });
});

test('every guard and hint names the selected task, and a route with none names no task that could be', () => {
  always(({ route: { task, ...route } }) => {
    const named = new Set(JSON.stringify(route).match(/task\d+/g));
    if (route.route === 'task')
      expect([[...named], route.guards.map((guard) => guard.task)]).toEqual([[task.id], [task.id, task.id]]);
    else if (route.route !== 'ask' && route.route !== 'close') expect([...named, ...(route.guards ?? [])]).toEqual([]);
  });
});

test('no budget or quota is passed, and replaying the ledger gives the same state', () => {
  always(
    ({ route, now }) => expect(route.route !== 'wait' || route.cause === 'running' || route.until > now).toBe(true),
    ({ state, entries }, { quota }) => {
      const starts = [...state.attempts.values()].map(({ at }) => at);
      expect(starts.filter((at, n) => n >= quota && at - starts[n - quota] < 60 * MINUTE)).toEqual([]);
      expect([...state.tasks.values()].filter(({ attempts }) => attempts.length > 2)).toEqual([]);
      const replayed = initialState('g');
      for (const entry of JSON.parse(JSON.stringify(entries))) evolve(replayed, entry);
      expect(replayed).toEqual(state);
    },
  );
});

test.each([
  ['a landing with no attempt', [], { type: 'task.landed', task: 'a' }],
  ['frozen tests with no tester', [], { type: 'tests.frozen', task: 'a' }],
  [
    'a second attempt at one task',
    [{ type: 'attempt.started', attempt: '1', task: 'a', role: 'tester' }],
    { type: 'attempt.started', attempt: '2', task: 'a', role: 'builder' },
  ],
  ['a second lease', [{ type: 'task.claimed', task: 'a' }], { type: 'task.claimed', task: 'a' }],
  ['a claim while paused', [{ type: 'goal.paused' }], { type: 'task.claimed', task: 'a' }],
])('the ledger refuses %s, which its table lacks', (_, earlier, event) => {
  const state = initialState('g');
  for (const one of [granted(planFiles({ story: '' })), ...earlier])
    evolve(state, { event: one, seq: 1, at: '2030-01-01' });
  expect(objection(state, event)).toContain('the loop has no');
});
