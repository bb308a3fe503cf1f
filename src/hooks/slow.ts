// The hooks that need the ledger.
export { onApproval } from './approval.ts';
export { onStart } from './start.ts';
export { onStop } from './stop.ts';
