import type { AttemptView } from '../../usecases/status/attempt-view.ts';
import { downloadUrl, link, query, useData } from './data.ts';
import { Diff, LeftOut } from './diff.tsx';
import { Log } from './log.tsx';
import { Badge, Loaded, Scroll, spanOf, timeOf } from './parts.tsx';

export const Attempt = ({ goal, id, standing }: { goal: string; id: string; standing?: string }) => (
  <section class="card">
    <Loaded from={useData<AttemptView>(query(goal, 'attempt', { attempt: id }), 5)}>
      {({ role, number, lane, host, model, at, endedAt, usd, outcome, reason, diff, leftOut, findings, prompt }) => (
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
          <LeftOut files={leftOut}>
            <a href={downloadUrl(query(goal, 'patch', { attempt: id }))} download="change.diff">
              Download the whole patch
            </a>
          </LeftOut>
          <details>
            <summary>Prompt</summary>
            <Scroll label={`The prompt of ${id}`} tall>
              <pre>{prompt}</pre>
            </Scroll>
          </details>
          {Object.entries(
            host === 'lanes'
              ? {}
              : {
                  agent: "The agent's output",
                  ...(role !== 'reviewer' && { gates: 'Test results, as pawl ran them' }),
                },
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

/** An attempt that belongs to no task: a wave's review, or the planner's. */
export const GoalAttempt = ({ goal, id }: { goal: string; id: string }) => (
  <>
    <h1>
      <a href={link('goals', goal)}>{goal}</a> / {id}
    </h1>
    <Attempt goal={goal} id={id} />
  </>
);
