import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { TranscriptEntry } from '../../hosts/transcript.ts';
import type { LogView } from '../../usecases/status/attempt-view.ts';
import { query, useData } from './data.ts';
import { Loaded, Words } from './parts.tsx';

const LABELS: Record<TranscriptEntry['kind'], string> = {
  message: 'Agent',
  tool: 'Tool',
  result: 'Result',
  cost: 'Cost',
  error: 'Error',
  output: 'Output',
};
/** An entry with more lines than this is folded. */
const MOST_LINES = 8;

function Entry({ kind, title, text }: TranscriptEntry) {
  const lines = text.split('\n');
  const isProse = kind === 'message' || kind === 'cost';
  return (
    <div class={`said ${kind}`}>
      <span class="label">{title ?? LABELS[kind]}</span>
      {isProse ? (
        <Words of={text} />
      ) : lines.length <= MOST_LINES ? (
        <pre>{text}</pre>
      ) : (
        <details>
          <summary>
            {lines[0]?.slice(0, 120)} … ({lines.length} lines)
          </summary>
          <pre>{text}</pre>
        </details>
      )}
    </div>
  );
}

/** One window of a log at a time, however long it is. The last follows the output as it comes, until the reader scrolls up or unfolds an entry. */
export function Log({ goal, attempt, kind, live }: { goal: string; attempt: string; kind: string; live: boolean }) {
  const [before, setBefore] = useState<number>();
  const [raw, setRaw] = useState(false);
  const [held, setHeld] = useState<LogView>();
  const from = useData<LogView>(
    query(goal, 'log', { attempt, kind, before: `${before ?? ''}`, live: `${live}` }),
    live ? 1 : 0,
  );
  const region = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (!held) region.current?.scrollTo(0, region.current.scrollHeight);
  }, [from.data?.to, held]);
  const turnTo = (end: number | undefined) => {
    setHeld(undefined);
    setBefore(end);
  };
  const holdIfReading = ({ scrollHeight, scrollTop, clientHeight }: HTMLElement, log: LogView) =>
    setHeld(scrollHeight - scrollTop - clientHeight > 20 ? log : undefined);

  return (
    <Loaded from={held ? { data: held } : from}>
      {(log) => {
        if (log.absence) return <p class="quiet">{log.absence}</p>;
        const size = from.data?.size ?? log.size;
        return (
          <>
            <p class="row">
              {log.transcript && (
                <label>
                  <input type="checkbox" checked={raw} onChange={() => setRaw(!raw)} /> Raw output
                </label>
              )}
              {(log.to - log.from < size || live) && (
                <>
                  <button type="button" disabled={log.from === 0} onClick={() => turnTo(log.from)}>
                    Earlier
                  </button>
                  <button type="button" disabled={log.to === size && !held} onClick={() => turnTo(undefined)}>
                    Latest
                  </button>
                  <span class="quiet">
                    Bytes {log.from.toLocaleString('en')} to {log.to.toLocaleString('en')} of{' '}
                    {size.toLocaleString('en')}
                  </span>
                </>
              )}
            </p>
            <section
              // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls.
              tabIndex={0}
              ref={region}
              class="scroll tall"
              aria-label={`The ${kind} log of ${attempt}`}
              onScroll={({ currentTarget }) => holdIfReading(currentTarget, log)}
              onToggleCapture={() => setHeld(log)}
            >
              {log.transcript && !raw ? (
                log.transcript.map((entry, at) => <Entry key={at} {...entry} />)
              ) : (
                <pre>{log.text || (live ? 'Nothing has been printed yet.' : 'It printed nothing.')}</pre>
              )}
            </section>
          </>
        );
      }}
    </Loaded>
  );
}
