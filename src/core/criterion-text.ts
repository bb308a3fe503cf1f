// A criterion's proof in words, which the terminal, the reports and the dashboard all show.

import type { CriterionProof } from './criterion-proof.ts';

/** A record from before `proven` took a basis is shown as it was stored, and said to have none. */
export const verdictInWords = ({ status, basis }: CriterionProof): string =>
  status === 'proven' ? `proven (${basis ?? 'no basis recorded'})` : status;

const OUTCOMES = {
  mutant: { failed: 'a test fails on it', passed: 'no test fails on it', 'did-not-run': 'it did not run' },
  counterexample: { failed: 'it fails', passed: 'it passes, and was dropped', 'did-not-run': 'it did not run' },
};

export const asDiff = ({ old, new: changed }: { old: string; new: string }): string =>
  `${old.replace(/^/gm, '- ')}\n${changed.replace(/^/gm, '+ ')}`;

/** A proof is only as good as its mutant's aim, so the mutant is always shown. */
export function experimentInWords({ experiment }: CriterionProof): string | undefined {
  if (!experiment) return undefined;
  const outcome = OUTCOMES[experiment.kind][experiment.outcome];
  return experiment.kind === 'mutant'
    ? `Mutant of ${experiment.path} (${outcome}):\n${asDiff(experiment)}`
    : `Counterexample ${experiment.path} (${outcome})`;
}
