import { messageOf, Stop } from '../core/stop.ts';
import type { Person } from '../project/person.ts';

/** Runs a goal as `pawl run` would, and returns only what its status doesn't tell. */
export type RunGoal = (goal: string) => Promise<Stop | undefined>;

/** The runs that were started from the page. They go on in the dashboard's own process, and end when it does. */
export class Runs {
  /** By goal: that its run is going, or why it stopped. */
  readonly outcomes = new Map<string, 'going' | Pick<Stop, 'message' | 'fix'>>();

  constructor(private readonly run: RunGoal) {}

  start(goal: string, _: Person): void {
    if (this.outcomes.get(goal) === 'going') return;
    this.outcomes.set(goal, 'going');
    this.run(goal)
      .catch((error) => new Stop('broken', messageOf(error), `Try it in a terminal: pawl run ${goal}`))
      .then((stop) =>
        stop ? this.outcomes.set(goal, { message: stop.message, fix: stop.fix }) : this.outcomes.delete(goal),
      );
  }
}
