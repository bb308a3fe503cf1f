import { count } from '../../prose/phrases.ts';
import type { Overview as Data } from '../../usecases/status/goal-view.ts';
import { link, useData } from './data.ts';
import { Needs, NextSteps } from './needs.tsx';
import { Badge, Figures, Loaded, spanOf, stateOf, Unproven, Words } from './parts.tsx';

export const Standing = ({ goal }: { goal: Data['goals'][number] }) => (
  <>
    <Words of={goal.reason} />
    <NextSteps goal={goal} />
    {goal.monitors.length > 0 && (
      <p class="row">
        <span class="label">Monitors</span>
        {goal.monitors.map(({ id, state }) => (
          <a key={id} class="row monitor" href={link('goals', goal.goal, 'tasks', id)}>
            {id}
            <Badge is={state} />
          </a>
        ))}
      </p>
    )}
  </>
);

function Totals({ goals }: Pick<Data, 'goals'>) {
  const sum = (of: (goal: Data['goals'][number]) => number) => goals.reduce((total, goal) => total + of(goal), 0);
  return (
    <p>
      <strong>
        {sum(({ landed }) => landed)} of{' '}
        {count(
          sum(({ total }) => total),
          'task',
        )}{' '}
        landed
      </strong>
      , for ${sum(({ spent }) => spent.usd).toFixed(2)} and in {spanOf(sum(({ spent }) => spent.minutes) * 60_000)}.
    </p>
  );
}

export const Overview = () => (
  <Loaded from={useData<Data>('/goals')}>
    {({ needs, goals }) => (
      <>
        <h1>Overview</h1>
        {goals.length > 0 && <Totals goals={goals} />}
        {needs.length === 0 && goals.length > 0 && <p class="quiet">Nothing needs you.</p>}
        {goals.length === 0 && (
          <p class="card">
            There is no goal yet. Start one in your terminal: <code>pawl do "what you want done"</code>
          </p>
        )}
        <div class={needs.length > 0 ? 'overview' : ''}>
          {needs.length > 0 && <Needs needs={needs} />}
          <div>
            {goals.map((goal) => (
              <section key={goal.goal} class="card">
                <h2>
                  <a href={link('goals', goal.goal)}>{goal.goal}</a> <Badge is={stateOf(goal)} />{' '}
                  {goal.unprovenCriteria > 0 && (
                    <a href={link('goals', goal.goal, 'review')}>
                      <Unproven criteria={goal.unprovenCriteria} />
                    </a>
                  )}{' '}
                  <span class="quiet">{goal.title}</span>
                </h2>
                <Standing goal={goal} />
                <Figures goal={goal} />
              </section>
            ))}
          </div>
        </div>
      </>
    )}
  </Loaded>
);
