import { bullets, code, type Feedback, feedback, join, nested, section, wayOut } from './parts.ts';

export interface LoopBrief {
  objective: string;
  until: string;
  guarded: readonly string[];
  round: number;
  ceiling: number;
  /** The last round's work was thrown away. */
  dropped: boolean;
}

export function loopPrompt({ objective, until, guarded, round, ceiling, dropped }: LoopBrief, last: Feedback): string {
  return join(
    `You are the builder, in round ${round} of at most ${ceiling}. Your files are measured afterwards in a clean copy; what you say is not read.`,
    section('The objective', nested(objective)),
    section(
      'Rules',
      bullets(
        `You are done when \`${until}\` exits 0, with every test that passed before. You need not commit.`,
        `Leave the check as it is${guarded.length > 0 ? `, ${code(guarded)} included` : ''}. Weaken no test, add no package, and write no stub or special case.`,
        round > 1 &&
          (dropped ? "The last round's work was thrown away." : 'The folder has the work of earlier rounds.'),
        wayOut('you need a decision, or the check is wrong'),
      ),
    ),
    ...feedback(last),
  );
}
