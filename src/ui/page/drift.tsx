import { placeOf } from '../../core/finding.ts';
import type { Drift as Data } from '../../outputs/drift.ts';
import { whoDecides } from '../../prose/phrases.ts';
import { Some } from './controls.tsx';
import { useData } from './data.ts';
import { Badge, Loaded, withCode } from './parts.tsx';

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
                  <Badge is={landed ? 'landed, not merged' : status} /> <strong>{withCode(text)}</strong>
                </p>
                <p class="quiet text">
                  <code>
                    {source}:{line}
                  </code>{' '}
                  {withCode(reason)} {action?.role === 'human' && !landed && whoDecides(action.who)}
                </p>
                {[...evidence, ...elsewhere].map((one) => (
                  <p key={one} class="text">
                    {elsewhere.includes(one) && 'Found elsewhere: '}
                    <code>{placeOf(one)}</code> {withCode(one.why)}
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
