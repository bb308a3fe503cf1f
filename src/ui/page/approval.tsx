import { useState } from 'preact/hooks';
import { placeOf } from '../../core/finding.ts';
import type { PlanView } from '../../usecases/approve/plan-view.ts';
import { Act, Some } from './controls.tsx';
import { link, path, useData } from './data.ts';
import { Diff } from './diff.tsx';
import { Badge, Loaded, Scroll, Terms } from './parts.tsx';

function Decision({ plan, stale }: { plan: PlanView; stale: boolean }) {
  const { goal, code, grant, inForce } = plan;
  const [autonomy, setAutonomy] = useState(grant === 'autonomy');
  const granted = grant === 'review' || grant === 'autonomy';
  const toGoal = () => location.assign(link('goals', goal));
  return (
    <div class="row">
      {!(inForce && autonomy === (grant === 'autonomy')) && (
        <Act
          primary
          route={path('goals', goal, 'approve')}
          body={{ code, mode: autonomy ? 'autonomy' : 'review' }}
          disabled={stale}
          done={toGoal}
        >
          Approve this plan
        </Act>
      )}
      {granted && (
        <Act route={path('goals', goal, 'revoke')} body={{}} done={toGoal}>
          Revoke
        </Act>
      )}
      <label>
        <input type="checkbox" checked={autonomy} onChange={() => setAutonomy(!autonomy)} /> Autonomy: the planner may
        change the tasks, their packages and commands without me
      </label>
    </div>
  );
}

/** What is on screen stays as it was loaded, and so does its code. A plan that changes meanwhile is never swapped in unseen. */
function Sheet({ latest }: { latest: PlanView }) {
  const [plan, setPlan] = useState(latest);
  const stale = latest.code !== plan.code;
  const first = !/^(review|autonomy|not yet gated)$/.test(plan.grant);
  return (
    <>
      <h1>
        <a href={link('goals', plan.goal)}>{plan.goal}</a> / plan <Badge is={plan.grant} />
      </h1>
      {stale && (
        <div class="finding warn row spread" role="alert">
          <strong>The plan, or its approval, has changed since you opened it.</strong>
          <button type="button" onClick={() => setPlan(latest)}>
            Show it as it is now
          </button>
        </div>
      )}
      <section class="card needs">
        <h2>{plan.inForce ? 'This plan is in force' : first ? 'Approving allows' : 'Approving newly allows'}</h2>
        {!plan.inForce && plan.allows.length === 0 && (
          <p>No package, file, command or budget that the pinned plan doesn't.</p>
        )}
        <Terms terms={Object.fromEntries(plan.allows.map(({ kind, items }) => [kind, items]))} />
        {plan.warnings.slice(0, 20).map((warning) => (
          <p key={warning} class="text">
            <Badge is="warn" /> <code>{placeOf(warning)}</code> {warning.message}
          </p>
        ))}
        <Decision key={plan.code} plan={plan} stale={stale} />
      </section>
      {plan.diff && (
        <section class="card">
          <h2>Changed since the approval</h2>
          <Diff patch={plan.diff} findings={[]} />
        </section>
      )}
      <section class="card">
        <h2>{plan.title}</h2>
        <Some items={plan.tasks}>
          {({ id, title, kind, prose, criteria, ...terms }) => (
            <div key={id} class="need">
              <h3>
                {id}: {title} {kind !== 'feature' && <Badge is={kind} />}
              </h3>
              {prose && <p class="text">{prose}</p>}
              {criteria.length > 1 && (
                <>
                  <p class="quiet">pawl will look for proof of each of these:</p>
                  <ol>
                    {criteria.map((text) => (
                      <li key={text} class="text">
                        {text}
                      </li>
                    ))}
                  </ol>
                </>
              )}
              <Terms terms={terms} />
            </div>
          )}
        </Some>
      </section>
      <section class="card">
        <h2>The text that is pinned</h2>
        {plan.files.map(({ path: file, text }) => (
          <details key={file}>
            <summary>{file}</summary>
            <Scroll label={file} tall>
              <pre>{text}</pre>
            </Scroll>
          </details>
        ))}
      </section>
    </>
  );
}

export const Approval = ({ goal }: { goal: string }) => (
  <Loaded from={useData<PlanView>(path('goals', goal, 'plan'), 2)}>{(latest) => <Sheet latest={latest} />}</Loaded>
);
