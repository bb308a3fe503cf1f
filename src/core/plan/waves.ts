import type { Task } from './task.ts';

type Node = Pick<Task, 'id' | 'after'>;

/** Each task goes in the first wave after all that it waits for. Every `after` must name one of `tasks`. */
export function arrange(tasks: readonly Node[]): { waves: string[][] } | { cycle: string[] } {
  const order = new Map(tasks.map(({ id }, index) => [id, index]));
  const waiting = new Map(tasks.map(({ id, after }) => [id, new Set(after)]));
  const followers = new Map<string, string[]>(tasks.map(({ id }) => [id, []]));
  for (const [id, after] of waiting) for (const earlier of after) followers.get(earlier)?.push(id);

  const waves: string[][] = [];
  let wave = tasks.filter(({ after }) => after.length === 0).map(({ id }) => id);
  while (wave.length > 0) {
    waves.push(wave);
    const next: string[] = [];
    for (const id of wave) {
      waiting.delete(id);
      for (const follower of followers.get(id) ?? []) {
        const left = waiting.get(follower);
        if (left?.delete(id) && left.size === 0) next.push(follower);
      }
    }
    wave = next.sort((a, b) => (order.get(a) ?? 0) - (order.get(b) ?? 0));
  }
  if (waiting.size === 0) return { waves };

  // Whatever is left waits on something else that is left, so following the waits must come round.
  const path = new Set<string>();
  let [id = ''] = waiting.keys();
  while (!path.has(id)) {
    path.add(id);
    [id = ''] = waiting.get(id) ?? [];
  }
  const walked = [...path];
  return { cycle: [...walked.slice(walked.indexOf(id)), id] };
}
