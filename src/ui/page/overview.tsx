import type { Overview as Data, Need } from '../../usecases/status/goal-view.ts';
import { Allow, Confirm, Say, Some } from './controls.tsx';
import { link, useData } from './data.ts';
import { Badge, Figures, Loaded, spanOf } from './parts.tsx';

const CALLS = {
  approval: 'Read and approve',
  answer: 'See its work',
  confirm: 'Read the task',
  look: 'Look',
  lesson: 'Read it',
};

function whereTo({ kind, goal = '', task }: Need): string {
  if (kind === 'lesson') return link('lessons');
  return kind === 'approval'
    ? link('goals', goal, 'plan')
    : task
      ? link('goals', goal, 'tasks', task)
      : link('goals', goal);
}

export const Needs = ({ needs }: { needs: Need[] }) => (
  <section class="card needs" aria-labelledby="needs">
    <h2 id="needs">Needs you{needs.length > 1 && ` (${needs.length})`}</h2>
    <Some items={needs} step={4}>
      {(need) => (
        <div key={`${need.goal} ${need.task} ${need.text}`} class="need">
          <div class="row spread">
            <strong>{[need.goal, need.task].filter(Boolean).join(' / ') || 'A lesson'}</strong>
            <a href={whereTo(need)}>{CALLS[need.kind]}</a>
          </div>
          <p class="text">{need.text}</p>
          {need.fix && (
            <p class="text">
              Next: <code>{need.fix}</code>
            </p>
          )}
          {need.kind === 'confirm' && <Confirm goal={need.goal ?? ''} task={need.task ?? ''} />}
          {need.offer && <Allow goal={need.goal ?? ''} task={need.task ?? ''} offer={need.offer} />}
          {need.kind === 'answer' && (
            <Say goal={need.goal ?? ''} task={need.task} label={`Your answer for ${need.task}`} />
          )}
        </div>
      )}
    </Some>
  </section>
);

export const Standing = ({ goal }: { goal: Data['goals'][number] }) => (
  <>
    <p class="text">{goal.reason}</p>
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

/** A goal that was approved with autonomy has no pinned tasks at first, and is not unapproved to the person who did that. */
export const stateOf = ({ state, grant }: Data['goals'][number]): string =>
  grant === 'not yet gated' ? 'awaiting the planner' : state;

function Totals({ goals }: Pick<Data, 'goals'>) {
  const sum = (of: (goal: Data['goals'][number]) => number) => goals.reduce((total, goal) => total + of(goal), 0);
  return (
    <p>
      <strong>
        {sum(({ landed }) => landed)} of {sum(({ total }) => total)} tasks have landed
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
        {needs.length > 0 ? <Needs needs={needs} /> : goals.length > 0 && <p class="quiet">Nothing needs you.</p>}
        {goals.length === 0 && (
          <p class="card">
            There is no goal yet. Start one in your terminal: <code>pawl do "what you want done"</code>
          </p>
        )}
        {goals.map((goal) => (
          <section key={goal.goal} class="card">
            <h2>
              <a href={link('goals', goal.goal)}>{goal.goal}</a> <Badge is={stateOf(goal)} />{' '}
              <span class="quiet">{goal.title}</span>
            </h2>
            <Standing goal={goal} />
            <Figures goal={goal} />
          </section>
        ))}
      </>
    )}
  </Loaded>
);
