import { testTally } from '../../core/results.ts';
import type { TaskView } from '../../usecases/status/task-view.ts';
import { Attempt } from './attempt.tsx';
import { Some } from './controls.tsx';
import { Criteria } from './criteria.tsx';
import { artifactUrl, link, path, useData } from './data.ts';
import { NeedBody } from './needs.tsx';
import { Badge, Findings, Loaded, Scroll, Terms, Words, withCode } from './parts.tsx';

function Evidence({ goal, task }: { goal: string; task: TaskView }) {
  if (!task.evidence) return null;
  const { suite, artifacts, record, sandbox } = task.evidence;
  const url = (hash: string) => artifactUrl('goals', goal, 'tasks', task.id, 'artifacts', hash);
  return (
    <section class="card">
      <h2>Evidence</h2>
      <p>
        Landed as <code>{task.commit?.slice(0, 7)}</code>.{' '}
        {suite && (
          <>
            <code>{suite.command}</code> exited {suite.exitCode}.
          </>
        )}{' '}
        Sandbox: {sandbox}.
      </p>
      {suite && suite.total > 0 && (
        <details>
          <summary>{testTally(suite)}</summary>
          <Some items={suite.tests}>
            {({ id, status }) => (
              <p key={id} class="text">
                <Badge is={status} /> {id}
              </p>
            )}
          </Some>
        </details>
      )}
      {artifacts.map(({ name, hash }) => (
        <figure key={name}>
          {/\.(png|jpe?g|gif|webp)$/i.test(name) && <img src={url(hash)} alt={`The artifact ${name}`} />}
          <figcaption>
            <a href={url(hash)} download={name.replace(/.*\//, '')}>
              {name}
            </a>
          </figcaption>
        </figure>
      ))}
      <details>
        <summary>The record</summary>
        <Scroll label="The evidence record" tall>
          <pre>{record}</pre>
        </Scroll>
      </details>
    </section>
  );
}

export const Task = ({ goal, id, attempt }: { goal: string; id: string; attempt?: string }) => (
  <Loaded from={useData<TaskView>(path('goals', goal, 'tasks', id))}>
    {(task) => {
      const own = task.history.filter(({ lane }) => !lane);
      const shown =
        own.find((one) => attempt === one.id || attempt?.startsWith(`${one.id}/`)) ??
        own.findLast(({ role }) => role !== 'reviewer');
      const lanes = task.history
        .filter((one) => shown && one.id.startsWith(`${shown.id}/`))
        .sort((a, b) => a.id.localeCompare(b.id));
      const selection = shown === own.findLast(({ host }) => host === 'lanes') ? task.selection : undefined;
      const { prose, ...terms } = task.terms ?? {};
      return (
        <>
          <h1>
            <a href={link('goals', goal)}>{goal}</a> / {id} <Badge is={task.state} />
          </h1>
          <section class="card">
            <h2>{withCode(task.title)}</h2>
            <Words of={prose} />
            <Terms terms={terms} />
            {task.reason && (
              <div class="finding warn">
                {task.need ? <NeedBody key={task.need.attempt} need={task.need} /> : <Words of={task.reason} />}
              </div>
            )}
            {!shown &&
              (task.findings.length > 0 ? (
                <Findings findings={task.findings} />
              ) : (
                <p class="quiet">No attempt has been made at it.</p>
              ))}
          </section>
          {task.criteria.length > 0 && (
            <section class="card">
              <h2>Criteria</h2>
              <Criteria task={id} criteria={task.criteria} />
              <Words of={task.review && `Reviewer: ${task.review}`} />
            </section>
          )}
          {shown && (
            <nav class="row tabs" aria-label="Attempts">
              {own.map((one) => (
                <a
                  key={one.id}
                  href={link('goals', goal, 'tasks', id, one.id)}
                  aria-current={one === shown ? 'page' : undefined}
                >
                  {one.role} {one.number} <Badge is={one.outcome} />
                </a>
              ))}
            </nav>
          )}
          {lanes.length > 0 && (
            <div class="columns">
              {lanes.map((one) => (
                <Attempt
                  key={one.id}
                  goal={goal}
                  id={one.id}
                  standing={selection?.lanes.find(({ lane }) => lane === one.lane)?.outcome}
                />
              ))}
            </div>
          )}
          {shown && (
            <Attempt
              key={shown.id}
              goal={goal}
              id={shown.id}
              onRead={() => attempt ?? location.replace(link('goals', goal, 'tasks', id, shown.id))}
            />
          )}
          <Evidence goal={goal} task={task} />
        </>
      );
    }}
  </Loaded>
);
