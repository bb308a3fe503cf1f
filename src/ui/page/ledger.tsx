import type { Entry } from '../../core/events.ts';
import type { Verification } from '../../outputs/proof.ts';
import { count } from '../../prose/phrases.ts';
import { link, useData } from './data.ts';
import { Badge, Loaded, Trouble, timeOf } from './parts.tsx';

export const Ledger = ({ before = '' }: { before?: string }) => (
  <>
    <h1>Ledger</h1>
    <Loaded from={useData<Verification>('/verify', 0)}>
      {({ ok, events, pins, commits, problems }) =>
        ok ? (
          <p class="finding good">
            <strong>The ledger holds.</strong> Checked when this page opened: its chain of {count(events, 'event')},{' '}
            {count(pins, 'pin')} and {count(commits, 'proven commit')}.
          </p>
        ) : (
          problems.map((problem) => <Trouble key={problem} error={problem} />)
        )
      }
    </Loaded>
    <Loaded from={useData<{ entries: Entry[]; more: boolean }>(`/ledger?before=${encodeURIComponent(before)}`, 60)}>
      {({ entries, more }) => (
        <section class="card" aria-label="Events, the newest first">
          {entries.length === 0 && <p class="quiet">It is empty. The first approval or plan starts it.</p>}
          {entries.map(({ seq, at, hash, event }) => (
            <details key={seq} class="entry">
              <summary>
                <span class="quiet">
                  {seq} · {timeOf(at)}
                </span>{' '}
                <strong>{event.type}</strong> {event.goal}{' '}
                {'attempt' in event ? event.attempt : 'task' in event && event.task}{' '}
                {'outcome' in event && <Badge is={event.outcome} />}
              </summary>
              <pre>{JSON.stringify({ hash, ...event }, null, 2)}</pre>
            </details>
          ))}
          {more && (
            <p>
              <a href={link('ledger', `${entries.at(-1)?.seq}`)}>Earlier events</a>
            </p>
          )}
        </section>
      )}
    </Loaded>
  </>
);
