import { useState } from 'preact/hooks';
import { count } from '../../prose/phrases.ts';
import type { GoalView } from '../../usecases/status/goal-view.ts';
import { Act, Say, Some } from './controls.tsx';
import { link, path, useData } from './data.ts';
import { Graph } from './graph.tsx';
import { Needs } from './needs.tsx';
import { Standing } from './overview.tsx';
import { Badge, Figures, Findings, Loaded, spanOf, stateOf, timeOf, toneOf, Unproven, Words } from './parts.tsx';

function Timeline({ goal, timeline, earlierAttempts, now, showAll }: GoalView & { showAll(): void }) {
  const [first] = timeline;
  if (!first) return <p class="quiet">No attempt has been made.</p>;
  const end = Math.max(first.at + 1, ...timeline.map(({ endedAt }) => endedAt ?? now));
  const percent = (ms: number) => (100 * ms) / (end - first.at);
  return (
    <>
      <p class="quiet">
        {timeOf(first.at)} to {timeOf(end)}, the newest first
      </p>
      <Some items={timeline.toReversed()} step={15}>
        {({ id, task, at, endedAt = now, outcome }) => (
          <div key={id} class="timeline">
            <a class="text" href={task ? link('goals', goal, 'tasks', task, id) : link('goals', goal, 'attempts', id)}>
              {id}
            </a>
            <svg class={toneOf(outcome)} role="img" aria-label={`From ${timeOf(at)}`}>
              <rect
                x={`${Math.min(99, percent(at - first.at))}%`}
                width={`${Math.max(1, percent(endedAt - at))}%`}
                height="100%"
                rx={3}
              />
            </svg>
            <span class="quiet">{outcome !== 'cut off' && spanOf(endedAt - at)}</span>
            <Badge is={outcome} />
          </div>
        )}
      </Some>
      {earlierAttempts > 0 && (
        <button type="button" onClick={showAll}>
          Load the {count(earlierAttempts, 'earlier attempt')}
        </button>
      )}
    </>
  );
}

function Spend({ spend: { unit, points }, timeline, budget }: GoalView) {
  const [end, total] = points.at(-1) ?? [];
  if (end === undefined || !total) return <p class="quiet">No host has reported a cost or tokens.</p>;
  const limit = unit === 'usd' ? budget?.usd : undefined;
  const [start, top] = [Math.min(timeline[0]?.at ?? end, points[0]?.[0] ?? end) - 1, Math.max(total, limit ?? 0)];
  const y = (amount: number) => 100 - (96 * amount) / top;
  const steps = `M0,100${points.map(([at, sum]) => `H${(98 * (at - start)) / (end - start)}V${y(sum)}`).join('')}H100`;
  const said = `${unit === 'usd' ? `$${total.toFixed(2)}` : `${total.toLocaleString('en')} tokens`} by ${timeOf(end)}`;
  return (
    <>
      <p class="quiet">
        {said}
        {limit !== undefined && `. The dashed line is the budget, $${limit.toFixed(2)}`}
      </p>
      <svg class="spend" viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label={said}>
        <path class="area" d={`${steps}V100Z`} />
        <path d={steps} />
        {limit !== undefined && <path class="limit" d={`M0,${y(limit)}H100`} />}
      </svg>
    </>
  );
}

/** A message that no attempt takes sets the planner to work, which a person must know before they send it. */
const Message = ({ goal, state, hasAttemptsToCome }: GoalView) => (
  <>
    {state === 'done' ? (
      <Say goal={goal} label="Ask for a follow-up" action="Ask the planner" />
    ) : (
      <Say
        goal={goal}
        label={hasAttemptsToCome ? 'Tell the next attempt' : 'Tell the next attempt, or else the planner'}
      />
    )}
    {!hasAttemptsToCome && (
      <p class="quiet">
        {state === 'done' ? 'At the next run' : 'No task is left to start. Unless one is tried again,'} the planner
        turns this into new tasks, which costs money.
      </p>
    )}
  </>
);

export function Goal({ name }: { name: string }) {
  const [allAttempts, setAllAttempts] = useState(false);
  return (
    <Loaded from={useData<GoalView>(`${path('goals', name)}${allAttempts ? '?attempts=all' : ''}`)}>
      {(goal) => (
        <>
          <div class="row spread heading">
            <h1>
              {goal.title ?? name} <Badge is={stateOf(goal)} /> <Unproven criteria={goal.unprovenCriteria} />
            </h1>
            <div class="row">
              {goal.landed > 0 && <a href={link('goals', name, 'review')}>Review what has landed</a>}
              <a href={link('goals', name, 'plan')}>Plan and approval</a>
              {goal.state !== 'done' && (
                <Act route={path('goals', name, 'pause')} body={{ paused: !goal.paused }}>
                  {goal.paused ? 'Unpause' : 'Pause'}
                </Act>
              )}
            </div>
          </div>
          <Figures goal={goal} />
          {goal.needs.length > 0 && <Needs needs={goal.needs} />}
          <section class="card" aria-label="Where it stands">
            <Standing goal={goal} />
            <Findings findings={goal.findings} />
            {goal.messages.map(({ text, task }) => (
              <Words
                key={text}
                quiet
                of={`For the next attempt${task || goal.hasAttemptsToCome ? '' : ', or else the planner'}: ${text}`}
              />
            ))}
            <Message {...goal} />
          </section>
          <section class="card">
            <h2>Tasks</h2>
            <Graph goal={goal} linkTo={(id) => link('goals', name, 'tasks', id)} />
          </section>
          <div class="columns">
            <section class="card">
              <h2>Attempts</h2>
              <Timeline {...goal} showAll={() => setAllAttempts(true)} />
            </section>
            <section class="card">
              <h2>Spend</h2>
              <Spend {...goal} />
            </section>
          </div>
        </>
      )}
    </Loaded>
  );
}
