import { useState } from 'preact/hooks';
import type { Known, Memory } from '../../outputs/lessons.ts';
import { Act, Some } from './controls.tsx';
import { link, path, useData } from './data.ts';
import { Badge, Loaded, Terms } from './parts.tsx';

function Lesson({
  id,
  status,
  advice: kept,
  files,
  words,
  occurrences,
  before,
  after,
  attemptsBefore,
  attemptsAfter,
}: Known) {
  const [advice, setAdvice] = useState(kept);
  const inForce = status === 'promoted';
  return (
    <section class="card">
      <h2>
        {id} <Badge is={status} />
      </h2>
      {inForce ? (
        <p class="text">{kept}</p>
      ) : (
        <textarea
          aria-label={`The advice of ${id}`}
          rows={4}
          value={advice}
          onInput={({ currentTarget }) => setAdvice(currentTarget.value)}
        />
      )}
      <Terms terms={{ files, words }} />
      <p class="row">
        <span class="label">Met by</span>
        {occurrences.slice(-8).map(
          ({ seq, goal, task, attempt = '' }) =>
            task && (
              <a key={seq} href={link('goals', goal, 'tasks', task, attempt)}>
                {attempt || task}
              </a>
            ),
        )}
      </p>
      {status !== 'proposed' && (
        <p class="quiet">
          Before it: {before} in {attemptsBefore} attempts. Since: {after} in {attemptsAfter}. A goal takes up a change
          at its next approval.
        </p>
      )}
      <Act
        primary={!inForce}
        route={path('lessons', id)}
        body={inForce ? { promote: false } : { promote: true, advice }}
      >
        {inForce ? 'Retire' : 'Promote'}
      </Act>
    </section>
  );
}

export const Lessons = () => (
  <>
    <h1>Lessons</h1>
    <Loaded from={useData<Memory>('/lessons')}>
      {({ lessons, failures }) => (
        <>
          {lessons.length === 0 && (
            <p class="quiet">There is no lesson. One is proposed when a failure recurs across tasks.</p>
          )}
          {lessons.map((lesson) => (
            <Lesson key={lesson.id} {...lesson} />
          ))}
          <section class="card">
            <h2>Failures</h2>
            {failures.length === 0 && <p class="quiet">Nothing has failed yet.</p>}
            <Some items={failures}>
              {({ id, family, count, tasks, sample, advisory }) => (
                <div key={id} class="need">
                  <strong>{family}</strong>{' '}
                  <span class="quiet">
                    ×{count}, in {tasks} of the tasks
                    {advisory && `. A decider with accuracy ${advisory.accuracy.toFixed(2)} says ${advisory.label}`}
                  </span>
                  <p class="text">{sample}</p>
                </div>
              )}
            </Some>
          </section>
        </>
      )}
    </Loaded>
  </>
);
