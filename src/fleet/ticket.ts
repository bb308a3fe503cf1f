// All that Temporal is ever told. The order and the result travel through the remote, sealed.

export interface Ticket {
  kind: string;
  queue: string;
  heartbeatMs: number;
  /** The order is at `<refs>/order`, and each try's result goes beside it. */
  refs: string;
  commit: string;
  /** Made for this job, and good for nothing else. */
  key: string;
}

export interface Receipt {
  ref: string;
  commit: string;
  /** Above 1 where a worker was lost on the way. */
  tries: number;
}
