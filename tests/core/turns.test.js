import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Turns } from '../../src/core/turns.ts';

test('a command that runs alone meets no other, and each other knows whether it met one', async () => {
  const command = fc.record({ alone: fc.boolean(), wait: fc.nat(4), takes: fc.nat(4), fails: fc.boolean() });
  const ticks = async (n) => {
    for (let left = n; left > 0; left--) await setImmediate();
  };
  const property = fc.asyncProperty(fc.array(command, { maxLength: 8 }), async (commands) => {
    const [turns, running, met] = [new Turns(), new Set(), new Set()];
    const run = async (one) => {
      running.add(one);
      for (const other of running.size > 1 ? running : []) met.add(other);
      await ticks(one.takes + 1);
      running.delete(one);
      if (one.fails) throw new Error('It failed.');
    };
    const take = (one) => ticks(one.wait).then(() => turns.take(() => run(one), one.alone).catch(() => undefined));
    const results = await Promise.all(commands.map(take));
    expect(commands.filter((one) => one.alone && met.has(one))).toEqual([]);
    expect(results.map((result) => result?.crowded)).toEqual(
      commands.map((one) => (one.fails ? undefined : met.has(one))),
    );
  });
  await fc.assert(property, { seed: 16 });
});
