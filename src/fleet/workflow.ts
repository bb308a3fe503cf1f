import { proxyActivities } from '@temporalio/workflow';
import type { Receipt, Ticket } from './ticket.ts';

/** Workers that may be lost on one job before it counts as broken. */
const TRIES = 10;

/** One job, as one activity. The router decides what follows, so a workflow holds no state of a goal's. */
export function job(ticket: Ticket): Promise<Receipt> {
  const activities = proxyActivities<{ job(ticket: Ticket): Promise<Receipt> }>({
    taskQueue: ticket.queue,
    summary: ticket.kind,
    heartbeatTimeout: ticket.heartbeatMs,
    // Each command has a time limit of its own, on the worker.
    startToCloseTimeout: '7 days',
    retry: { maximumAttempts: TRIES, maximumInterval: '10 seconds' },
  });
  return activities.job(ticket);
}
