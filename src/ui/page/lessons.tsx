import type { KnownLesson, Memory } from '../../outputs/lessons.ts';
import { count } from '../../prose/phrases.ts';
import { Act, Some } from './controls.tsx';
import { link, path, useData, useDraft } from './data.ts';
import { Badge, Loaded, Terms, Words } from './parts.tsx';

function Lesson(lesson: KnownLesson) {
  const {
    id,
    status,
    advice: kept,
    files,
    words,
    occurrences,
    before,
    after,
    attemptsBefore = 0,
    attemptsAfter,
  } = lesson;
  const [edited, setEdited] = useDraft(`advice ${id}`);
  // What the file said when the edit began. The server refuses the edit if the file has changed since.
  const [replacing, setReplacing] = useDraft(`advice before ${id}`);
  const edit = (text: string | undefined) => {
    setReplacing(text === undefined ? undefined : (replacing ?? kept));
    setEdited(text);
  };
  const advice = edited ?? kept;
  const inForce = status === 'promoted';
  return (
    <section class="card">
      <h2>
        {id} <Badge is={status} />
      </h2>
      {inForce ? (
        <Words of={kept} />
      ) : (
        <textarea
          aria-label={`The advice of ${id}`}
          rows={4}
          value={advice}
          onInput={({ currentTarget }) => edit(currentTarget.value)}
        />
      )}
      <Terms terms={{ files, words }} />
      <p class="row">
        <span class="label">Met by</span>
        <Some items={occurrences.toReversed()} step={8}>
          {({ seq, goal, task, attempt = '' }) =>
            task && (
              <a key={seq} href={link('goals', goal, 'tasks', task, attempt)}>
                {attempt || task}
              </a>
            )
          }
        </Some>
      </p>
      {status !== 'proposed' && (
        <p class="quiet">
          Before it: {before} in {count(attemptsBefore, 'attempt')}. Since: {after} in {attemptsAfter}. A goal takes up
          a change at its next approval.
        </p>
      )}
      <div class="row">
        <Act
          disabled={!inForce && advice.trim() === ''}
          done={() => edit(undefined)}
          primary={!inForce}
          route={path('lessons', id)}
          body={inForce ? { promote: false } : { promote: true, advice: edited, replacing }}
        >
          {inForce ? 'Retire' : 'Promote'}
        </Act>
        {edited !== undefined && !inForce && (
          <button type="button" onClick={() => edit(undefined)}>
            Discard my edit
          </button>
        )}
      </div>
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
              {({ id, family, count: times, tasks, sample, advisory }) => (
                <div key={id} class="need">
                  <strong>{family}</strong>{' '}
                  <span class="quiet">
                    ×{times}, in {tasks} of the tasks
                    {advisory && `. A decider with accuracy ${advisory.accuracy.toFixed(2)} says ${advisory.label}`}
                  </span>
                  <Words of={sample} />
                </div>
              )}
            </Some>
          </section>
        </>
      )}
    </Loaded>
  </>
);
