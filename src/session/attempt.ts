// The start and the end of every attempt, whatever its role.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { CriterionProof } from '../core/criterion-proof.ts';
import type { Event } from '../core/events.ts';
import { sha256 } from '../core/hash.ts';
import { interrupted, isOutcome, type NotAdmitted, RUN_STOPPED, type Verdict } from '../core/outcome.ts';
import { messageOf, type Stop } from '../core/stop.ts';
import { writeWhole } from '../process/files.ts';
import { logDir } from '../project/project.ts';
import { type Admission, type AttemptRequest, admit } from './admission.ts';
import type { Session } from './session.ts';

/** An attempt that has been admitted, and has not ended. */
export interface OpenAttempt extends Admission {
  id: string;
  request: AttemptRequest;
  /** Only this process knows it, which is how the ledger knows a planner's gate for the real one. */
  secret: string;
  /** The path of one of its logs. */
  log(name: string): string;
  /** Stores its change, which its end will name whatever that end is. Returns the stored object's hash. */
  keepPatch(patch: Buffer): Promise<string>;
  /** Notes what it has shown of each criterion, which its end will have. */
  keepCriteria(found: CriterionProof[] | undefined): void;
  /** Has events recorded in the same transaction as its end. */
  recordWithEnd(...events: Event[]): void;
}

/** The fields that the ledger records, and none that the caller has added for its own use. */
function verdictOf(result: Verdict | Stop): Verdict {
  if (result.outcome === 'stopped') return interrupted(result.message);
  if ('findings' in result) return { outcome: result.outcome, findings: result.findings };
  if (result.outcome === 'broken')
    return { outcome: 'broken', reason: result.reason, retryAt: result.retryAt, limited: result.limited };
  return { outcome: result.outcome, reason: result.reason };
}

/** Admits an attempt, runs `work`, and ends the attempt with what that returns or throws. Nothing else ends a live one. */
export async function withAttempt<Result extends Verdict | Stop>(
  session: Session,
  request: AttemptRequest,
  work: (attempt: OpenAttempt) => Promise<Result>,
): Promise<Result | Verdict | NotAdmitted> {
  const { project, goal, signal } = session;
  const secret = randomUUID();
  const admitted = await admit(session, request, sha256(secret));
  if (isOutcome(admitted)) return admitted;

  const id = admitted.start.attempt;
  const along: Event[] = [];
  let patch: string | undefined;
  let criteria: CriterionProof[] | undefined;
  const end = (verdict: Verdict, events: Event[] = []) =>
    session.record(...events, { type: 'attempt.ended', goal, attempt: id, patch, criteria, ...verdict });
  const attempt: OpenAttempt = {
    ...admitted,
    id,
    request,
    secret,
    log: (name) => join(logDir(project, goal, id), name),
    recordWithEnd: (...events) => along.push(...events),
    keepCriteria(found) {
      criteria = found;
    },
    async keepPatch(content) {
      patch = await project.objects.put(content);
      return patch;
    },
  };
  let result: Result;
  try {
    writeWhole(attempt.log('prompt.md'), admitted.prompt);
    result = await work(attempt);
  } catch (error) {
    // If the ledger is what failed, the next command closes the attempt as an orphan.
    await end(interrupted(messageOf(error))).catch(() => {});
    throw error;
  }
  // A command that pawl itself cut short has not broken.
  const cutShort = signal.aborted && result.outcome === 'broken' ? interrupted(RUN_STOPPED) : undefined;
  await (cutShort ? end(cutShort) : end(verdictOf(result), along));
  return cutShort ?? result;
}
