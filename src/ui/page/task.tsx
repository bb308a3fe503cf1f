import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { testTally } from '../../core/results.ts';
import type { AttemptView, LogView, TaskView } from '../../usecases/status/task-view.ts';
import { Allow, Say } from './controls.tsx';
import { Criteria } from './criteria.tsx';
import { artifactUrl, link, path, useData } from './data.ts';
import { Diff } from './diff.tsx';
import { Badge, Findings, Loaded, Scroll, spanOf, Terms, timeOf } from './parts.tsx';

const query = (goal: string, what: string, fields: Record<string, string>): string =>
  `${path('goals', goal, what)}?${new URLSearchParams(fields)}`;

/** One window of a log at a time, however long it is. The last follows the output as it comes. */
function Log({ goal, attempt, kind, live }: { goal: string; attempt: string; kind: string; live: boolean }) {
  const [before, setBefore] = useState<number>();
  const from = useData<LogView>(
    query(goal, 'log', { attempt, kind, before: `${before ?? ''}`, live: `${live}` }),
    live ? 1 : 0,
  );
  const text = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => text.current?.parentElement?.scrollTo(0, text.current.scrollHeight), [from.data?.to]);
  return (
    <Loaded from={from}>
      {(log) => (
        <>
          {log.to - log.from < log.size && (
            <p class="row">
              <button type="button" disabled={log.from === 0} onClick={() => setBefore(log.from)}>
                Earlier
              </button>
              <button type="button" disabled={before === undefined} onClick={() => setBefore(undefined)}>
                Latest
              </button>
              <span class="quiet">
                Bytes {log.from.toLocaleString('en')} to {log.to.toLocaleString('en')} of{' '}
                {log.size.toLocaleString('en')}
              </span>
            </p>
          )}
          <Scroll label={`The ${kind} log of ${attempt}`} tall>
            <pre ref={text}>{log.text || '(nothing was printed)'}</pre>
          </Scroll>
        </>
      )}
    </Loaded>
  );
}

const Attempt = ({ goal, id, standing }: { goal: string; id: string; standing?: string }) => (
  <section class="card">
    <Loaded from={useData<AttemptView>(query(goal, 'attempt', { attempt: id }), 60)}>
      {({ role, number, lane, host, model, at, endedAt, usd, outcome, reason, diff, findings, prompt }) => (
        <>
          <h2>
            {lane ? `Lane ${lane}` : `The ${role}'s attempt ${number}`} <Badge is={standing ?? outcome} />
          </h2>
          <p class="quiet">
            {[
              [host, model].filter(Boolean).join(' '),
              timeOf(at),
              endedAt && spanOf(endedAt - at),
              usd && `$${usd.toFixed(2)}`,
            ]
              .filter(Boolean)
              .join(' · ')}
          </p>
          {reason && <p class="text">{reason}</p>}
          <Diff patch={diff} findings={findings} />
          <details>
            <summary>Prompt</summary>
            <Scroll label={`The prompt of ${id}`} tall>
              <pre>{prompt}</pre>
            </Scroll>
          </details>
          {Object.entries(
            host === 'lanes' ? {} : { agent: "The agent's output", gates: 'Test results, as pawl ran them' },
          ).map(([kind, title]) => (
            <details key={kind} open={(kind === 'agent' && (outcome === 'running' || diff === '')) || undefined}>
              <summary>{title}</summary>
              <Log goal={goal} attempt={id} kind={kind} live={outcome === 'running'} />
            </details>
          ))}
        </>
      )}
    </Loaded>
  </section>
);

function Evidence({
  goal,
  task,
  evidence: { suite, artifacts, record, sandbox },
}: {
  goal: string;
  task: TaskView;
  evidence: NonNullable<TaskView['evidence']>;
}) {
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
          {suite.tests.map(({ id, status }) => (
            <p key={id} class="text">
              <Badge is={status} /> {id}
            </p>
          ))}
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
            <h2>{task.title}</h2>
            {prose && <p class="text">{prose}</p>}
            <Terms terms={terms} />
            {task.reason && (
              <div class="finding warn">
                <p class="text">{task.reason}</p>
                {task.offer && <Allow goal={goal} task={id} offer={task.offer} />}
                {task.fix?.includes('pawl say') ? (
                  <Say goal={goal} task={id} label={`Your answer for ${id}`} />
                ) : (
                  task.fix && <p class="quiet text">→ {task.fix}</p>
                )}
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
          {shown && <Attempt key={shown.id} goal={goal} id={shown.id} />}
          {task.evidence && <Evidence goal={goal} task={task} evidence={task.evidence} />}
        </>
      );
    }}
  </Loaded>
);
