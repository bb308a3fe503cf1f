import { useState } from 'preact/hooks';
import { placeOf } from '../../core/finding.ts';
import { isOneOf } from '../../patterns/choices.ts';
import type { PlanView } from '../../usecases/approve/plan-view.ts';
import type { GoalView } from '../../usecases/status/goal-view.ts';
import { Act, Some } from './controls.tsx';
import { type Failure, link, path, useData } from './data.ts';
import { Diff } from './diff.tsx';
import { Badge, Loaded, Scroll, Terms, Trouble, Words, withCode } from './parts.tsx';

const hasAutonomy = (grant: string): boolean => grant === 'autonomy' || grant === 'not yet gated';

const Revoke = ({ goal, grant }: { goal: string; grant: string }) =>
  grant === 'never approved' || grant === 'revoked' ? null : (
    <Act route={path('goals', goal, 'revoke')} body={{}} done={() => location.assign(link('goals', goal))}>
      Revoke
    </Act>
  );

function Decision({ plan, stale }: { plan: PlanView; stale: boolean }) {
  const { goal, code, grant, inForce } = plan;
  const [autonomy, setAutonomy] = useState(hasAutonomy(grant));
  const toGoal = () => location.assign(link('goals', goal));
  return (
    <div class="row">
      {!(inForce && autonomy === hasAutonomy(grant)) && (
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
      <Revoke goal={goal} grant={grant} />
      <label>
        <input type="checkbox" checked={autonomy} onChange={() => setAutonomy(!autonomy)} /> Autonomy: the planner may
        change the tasks, their packages and commands without me
      </label>
    </div>
  );
}

/** What is on screen stays as it was loaded, and so does its code. A plan that changes meanwhile is never swapped in unseen. */
function Sheet({ plan, latest, setPlan }: { plan: PlanView; latest: PlanView; setPlan(plan: PlanView): void }) {
  const stale = latest.code !== plan.code;
  const first = !isOneOf(plan.grant, ['review', 'autonomy', 'not yet gated']);
  return (
    <>
      <h1>
        <a href={link('goals', plan.goal)}>{plan.goal}</a> / plan{' '}
        <Badge is={hasAutonomy(plan.grant) ? 'approved with autonomy' : plan.grant.replace('review', 'approved')} />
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
        <Some items={plan.warnings} step={20}>
          {(warning) => (
            <p key={warning} class="text">
              <Badge is="warn" /> <code>{placeOf(warning)}</code> {withCode(warning.message)}
            </p>
          )}
        </Some>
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
                {id}: {withCode(title)} {kind !== 'feature' && <Badge is={kind} />}
              </h3>
              <Words of={prose} />
              {criteria.length > 1 && (
                <>
                  <p class="quiet">pawl will look for proof of each of these:</p>
                  <ol>
                    {criteria.map((text) => (
                      <li key={text} class="text">
                        {withCode(text)}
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

/** An approval can be taken back whatever is on disk. */
function Unreadable({ goal, error }: { goal: string; error: Failure }) {
  const { data } = useData<GoalView>(path('goals', goal));
  return (
    <>
      <h1>
        <a href={link('goals', goal)}>{goal}</a> / plan
      </h1>
      <Trouble error={error} />
      {data && <Revoke goal={goal} grant={data.grant} />}
    </>
  );
}

export function Approval({ goal }: { goal: string }) {
  const { data: latest, error } = useData<PlanView>(path('goals', goal, 'plan'), 2);
  // It is kept here, so that it outlives a spell in which the plan can't be read.
  const [seen, setSeen] = useState<PlanView>();
  if (latest && !seen) setSeen(latest);
  if (error) return <Unreadable goal={goal} error={error} />;
  return (
    <Loaded from={{ data: latest }}>{(now) => <Sheet plan={seen ?? now} latest={now} setPlan={setSeen} />}</Loaded>
  );
}
