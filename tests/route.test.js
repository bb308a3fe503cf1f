import fc from 'fast-check';
import { expect, test } from 'vitest';
import { authorityOf } from '../src/core/grant.ts';
import { routeOf } from '../src/core/route.ts';
import { evolve } from '../src/core/state.ts';
import { granted, planFiles, readerOf, stateAfter } from './support/facts.js';

const tasks = fc.array(
  fc.record({ after: fc.array(fc.nat(), { maxLength: 2 }), file: fc.nat(5), priority: fc.nat(3) }),
  { minLength: 1, maxLength: 10 },
);

test('whatever order work ends in, each task starts once, after its predecessors and apart from its files, and the goal ends', () => {
  fc.assert(
    fc.property(tasks, fc.constantFrom('strict', 'flow'), fc.infiniteStream(fc.nat()), (specs, waves, dice) => {
      const story = specs.map(
        ({ after, file, priority }, n) =>
          `## t${n}: T\n- kind: chore\n- files: f${file}\n- priority: P${priority}\n- after: ${n ? after.map((k) => `t${k % n}`) : ''}\n`,
      );
      const files = planFiles({ story: story.join('\n'), intake: `waves: ${waves}` });
      const state = stateAfter(granted(files));
      const authority = authorityOf(state, readerOf(files));
      const { plan } = authority;
      const happen = (event) => evolve(state, { event, hash: '' });
      const [running, landed] = [new Map(), []];

      for (let steps = 0; ; steps++) {
        expect(steps).toBeLessThan(100);
        const route = routeOf(authority, state, new Set(running.keys()));
        if (route.route === 'done') break;
        if (route.route === 'task') {
          const { id, after, files: own } = route.task;
          const earlier =
            waves === 'strict'
              ? plan.waves
                  .slice(
                    0,
                    plan.waves.findIndex((wave) => wave.includes(id)),
                  )
                  .flat()
              : after;
          expect(earlier.filter((one) => !landed.includes(one))).toEqual([]);
          expect([...running.values()].flat()).not.toContain(own[0]);
          expect(route.guards.map(({ task }) => task)).toEqual([id]);
          running.set(id, own);
        } else if (route.route === 'close') {
          happen({ type: 'wave.closed', tasks: route.tasks });
          if (route.final) happen({ type: 'goal.closed', plan: plan.hash, commit: state.tips.at(-1) });
        } else {
          const id = [...running.keys()][dice.next().value % running.size];
          running.delete(id);
          landed.push(id);
          happen({ type: 'task.landed', task: id, commit: id });
        }
      }
      expect(landed.toSorted()).toEqual(plan.tasks.map(({ id }) => id).toSorted());
    }),
    { seed: 1 },
  );
});
