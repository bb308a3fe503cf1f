// The name under which the entry point finds the hooks that need the ledger, once they are built.
export * from '../hooks/slow.ts';
