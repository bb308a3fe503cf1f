import { constants } from 'node:os';
import { createLogUpdate } from 'log-update';
import { head } from '../core/text.ts';
import type { Progress, Watcher } from '../project/progress.ts';
import { some } from '../prose/phrases.ts';
import type { CliContext } from './context.ts';
import { renderFindings } from './render/findings.ts';
import { dim, green, paint, paragraphs, red, yellow } from './render/style.ts';
import { write } from './render/write.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Where there is no live line, a step that has printed nothing for this long says that it is still going. The longer it takes, the less often. */
const SILENCE_MS = { least: 4000, most: 60_000 };

const saidOnce = new Set<string>();

/** What stays on the screen. */
function lasting(progress: Progress, live: boolean): string | undefined {
  const withFindings = (line: string, findings: string) => paragraphs(line, findings && `${findings}\n`);
  switch (progress.type) {
    case 'note':
      return `${yellow('!')} ${progress.text}`;
    case 'attempt':
      return live ? undefined : `▸ ${progress.subject}: ${progress.role}, attempt ${progress.number}`;
    case 'passed':
      return withFindings(`${green('✓')} ${progress.subject}: ${progress.what}`, renderFindings(progress.findings));
    case 'refused': {
      const count = progress.count ? ` (attempt ${progress.count.used} of ${progress.count.of})` : '';
      return withFindings(`${red('✗')} ${progress.subject} refused${count}`, renderFindings(progress.findings));
    }
    case 'setback':
      return `${yellow('?')} ${progress.subject} ${progress.reason.replaceAll('\n', '\n  ')}`;
    default:
      return undefined;
  }
}

/**
 * Runs long work with its progress shown: a live line for each task on a terminal, and plain lines elsewhere.
 * A signal cancels the work, which then cleans up; the exit code says which signal it was.
 */
export async function watching<T>({ json, env }: CliContext, work: (watcher: Watcher) => Promise<T>): Promise<T> {
  const out = json ? process.stderr : process.stdout;
  const live = out.isTTY && env.TERM !== 'dumb';
  const board = createLogUpdate(out, { showCursor: true });
  const active = new Map<string, { what: string; since: number }>();
  const draw = () => {
    const now = performance.now();
    const rows = [...active].map(([subject, { what, since }]) => {
      const row = `${SPINNER[Math.floor(now / 100) % SPINNER.length]} ${subject}  ${Math.floor((now - since) / 1000)}s  `;
      return row + dim(what.replace(/\s+/g, ' ').slice(0, Math.max(0, (out.columns || 80) - row.length - 1)));
    });
    if (rows.length > 0) board(paint(rows.join('\n'), out));
    else board.clear();
  };
  let lastSaid = performance.now();
  const breakSilence = () => {
    const now = performance.now();
    const age = now - Math.max(...[...active.values()].map(({ since }) => since));
    if (active.size === 0 || now - lastSaid < Math.min(SILENCE_MS.most, Math.max(SILENCE_MS.least, age / 2))) return;
    const rows = [...active].map(
      ([subject, { what, since }]) =>
        `${subject}: ${head(what.replace(/\s+/g, ' '), 80)} (${Math.floor((now - since) / 1000)} s)`,
    );
    write(out, dim(`… ${some(rows, 4)}`));
    lastSaid = now;
  };
  let lastNote = '';
  const emit = (progress: Progress) => {
    // Jobs side by side meet the same trouble.
    if (progress.type === 'note' && (progress.text === lastNote || saidOnce.has(progress.text))) return;
    if (progress.type === 'note' && progress.once) saidOnce.add(progress.text);
    lastNote = progress.type === 'note' ? progress.text : '';
    if (progress.type === 'attempt' || progress.type === 'doing') {
      const what = progress.type === 'doing' ? progress.what : `${progress.role}, attempt ${progress.number}`;
      active.set(progress.subject, { what, since: active.get(progress.subject)?.since ?? performance.now() });
    } else if (progress.type !== 'note') active.delete(progress.subject);
    const text = lasting(progress, live);
    if (text !== undefined && live) board.clear();
    if (text !== undefined) write(out, text);
    if (text !== undefined) lastSaid = performance.now();
    if (live) draw();
  };

  const cancel = new AbortController();
  const interrupt = (signal: NodeJS.Signals) => {
    process.exitCode = 128 + constants.signals[signal];
    if (!cancel.signal.aborted) emit({ type: 'note', text: 'Stopping. What has landed stays landed.' });
    cancel.abort();
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  const timer = live ? setInterval(draw, 100) : setInterval(breakSilence, 500);
  try {
    return await work({ signal: cancel.signal, emit });
  } finally {
    clearInterval(timer);
    if (live) board.clear();
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}
