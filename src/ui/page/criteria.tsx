import type { CriterionProof } from '../../core/criterion-proof.ts';
import { experimentInWords } from '../../core/criterion-text.ts';
import { Badge, Scroll, Words, withCode } from './parts.tsx';

/** What a verdict rests on. */
export function Grounds({ criterion }: { criterion: CriterionProof }) {
  const { status, basis, reason, review } = criterion;
  const experiment = experimentInWords(criterion);
  return (
    <>
      {status === 'proven' && <p class="quiet">Basis: {basis ?? 'none was recorded'}</p>}
      <Words quiet of={reason} />
      {experiment && <pre class="text">{experiment}</pre>}
      <Words quiet of={review && `Reviewer: ${review}`} />
    </>
  );
}

/** The table of proof. A person can review a task by reading it. */
export const Criteria = ({ task, criteria }: { task: string; criteria: readonly CriterionProof[] }) =>
  criteria.length === 0 ? null : (
    <Scroll label={`The criteria of ${task}`}>
      <table class="criteria">
        <thead>
          <tr>
            <th scope="col">Criterion</th>
            <th scope="col">Tests</th>
            <th scope="col">Verdict</th>
          </tr>
        </thead>
        <tbody>
          {criteria.map((criterion) => (
            <tr key={criterion.id}>
              <td class="text">
                {criterion.id}. {withCode(criterion.text)}
              </td>
              <td class="text">{criterion.tests.join('\n')}</td>
              <td>
                <Badge is={criterion.status} />
                <Grounds criterion={criterion} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Scroll>
  );
