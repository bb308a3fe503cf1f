import type { CriterionProof } from '../../core/criterion-proof.ts';
import { Badge, Scroll } from './parts.tsx';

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
          {criteria.map(({ id, text, tests, status, reason, review }) => (
            <tr key={id}>
              <td class="text">
                {id}. {text}
              </td>
              <td class="text">{tests.join('\n')}</td>
              <td>
                <Badge is={status} />
                {reason && <p class="quiet text">{reason}</p>}
                {review && <p class="quiet text">Reviewer: {review}</p>}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Scroll>
  );
