// `npm test` is to take under five minutes on two cores. In CI, and as `npm run test:all`, every test runs.

export const isQuickRun = process.env.npm_lifecycle_event === 'test' && !process.env.CI;

/** The end-to-end tests of a quick run: a task's way from approval to landing, `check`, the sandbox and the stored formats. */
export const QUICK_FILES = [
  'tests/pipeline/{run,gates,proof,asking}',
  'tests/usecases/{approve,check,evidence,first-steps,no-plan}',
  'tests/session/goal-branch',
  'tests/workspace/{sandbox,secrets}',
  'tests/{cli/limits,docs/docs,docs/tutorial,hooks/hooks,ledger/formats}',
].map((name) => `${name}.e2e.test.js`);
