/** Something wrong in a file that a person or planner wrote. */
export interface Problem {
  file: string;
  line?: number;
  message: string;
  fix: string;
}

export type StopKind = 'refused' | 'input' | 'person' | 'broken';

/** An expected reason not to go on: why, and what to do next. Returned as a value. */
export class Stop {
  /** Its tag among the outcomes of a task's steps. */
  readonly outcome = 'stopped';

  constructor(
    readonly kind: StopKind,
    readonly message: string,
    readonly fix: string,
    readonly problems: readonly Problem[] = [],
  ) {}
}

export const MAKE_ROOM = 'Free some room (`pawl gc` may help), and try again. Nothing that landed is lost.';

/** The world failed under us (git, the disk, the ledger). Thrown, and reported as a broken instrument. */
export class Fault extends Error {
  constructor(
    message: string,
    readonly fix: string = 'Run `pawl doctor` to look for the cause.',
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
