import { placeOf } from '../../core/finding.ts';
import type { Drift as Data } from '../../outputs/drift.ts';
import { Some } from './controls.tsx';
import { useData } from './data.ts';
import { Badge, Loaded } from './parts.tsx';

const ORDER = ['CLAIMED_NOT_IMPLEMENTED', 'PLANNED_NOT_IMPLEMENTED', 'AMBIGUOUS', 'IMPLEMENTED'];

export const Drift = () => (
  <>
    <h1>Drift</h1>
    <Loaded from={useData<Data>('/drift', 0)}>
      {({ declarations, plans }) => (
        <section class="card" aria-label="Declarations">
          {declarations.length === 0 && (
            <p>Nothing is promised. pawl reads TODO and ROADMAP files, task lists, specs and the changelog.</p>
          )}
          {plans.length > 0 && (
            <p class="quiet">
              This is the checkout as it lies. To make a goal of what is open: <code>pawl drift --goal promises</code>
            </p>
          )}
          <Some items={declarations.toSorted((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status))}>
            {({ source, line, text, status, reason, evidence, elsewhere = [], action, landed }, at) => (
              <div key={at} class="need">
                <p class="text">
                  <Badge is={landed ? 'landed, not merged' : status} /> <strong>{text}</strong>
                </p>
                <p class="quiet text">
                  <code>
                    {source}:{line}
                  </code>{' '}
                  {reason}{' '}
                  {action?.role === 'human' &&
                    !landed &&
                    `For ${action.who === 'unresolved:human' ? 'a person' : action.who} to decide.`}
                </p>
                {[...evidence, ...elsewhere].map((one) => (
                  <p key={one} class="text">
                    {elsewhere.includes(one) && 'Found elsewhere: '}
                    <code>{placeOf(one)}</code> {one.why}
                  </p>
                ))}
              </div>
            )}
          </Some>
        </section>
      )}
    </Loaded>
  </>
);
