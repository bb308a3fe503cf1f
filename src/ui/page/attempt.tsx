import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { AttemptView } from '../../usecases/status/attempt-view.ts';
import { downloadUrl, link, query, useData } from './data.ts';
import { Diff, LeftOut } from './diff.tsx';
import { Log } from './log.tsx';
import { Badge, Loaded, Scroll, spanOf, timeOf, Words } from './parts.tsx';

/** Once it is open, only the reader shuts it. */
function Fold({ title, open, children }: { title: string; open: boolean; children: ComponentChildren }) {
  const [startsOpen] = useState(open);
  return (
    <details open={startsOpen}>
      <summary>{title}</summary>
      {children}
    </details>
  );
}

interface Props {
  goal: string;
  id: string;
  standing?: string;
  /** A person is reading it, so a later attempt must not take its place. */
  onRead?(): void;
}

export const Attempt = ({ goal, id, standing, onRead }: Props) => (
  <section class="card" onWheel={onRead} onPointerDown={onRead} onFocusIn={onRead}>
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
          <Words of={reason} />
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
          {host !== 'lanes' && (
            <Fold title="The agent's output" open={outcome === 'running' || diff === ''}>
              <Log goal={goal} attempt={id} kind="agent" live={outcome === 'running'} />
            </Fold>
          )}
          {host !== 'lanes' && role !== 'reviewer' && (
            <Fold title="Test results, as pawl ran them" open={false}>
              <Log goal={goal} attempt={id} kind="gates" live={outcome === 'running'} />
            </Fold>
          )}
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
