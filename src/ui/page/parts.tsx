// Small pieces that the dashboard and the report share. Text goes in as children, and so is never markup.

import type { ComponentChildren } from 'preact';
import { type Finding, placeOf } from '../../core/finding.ts';
import type { Status } from '../../outputs/status.ts';
import type { Overview } from '../../usecases/status/goal-view.ts';
import type { Failure, Result } from './data.ts';

/** The states of each colour. Any other is grey. */
const TONES = {
  good: [
    'landed',
    'done',
    'proven',
    'passed',
    'healthy',
    'won',
    'promoted',
    'IMPLEMENTED',
    'approved',
    'approved with autonomy',
  ],
  bad: [
    'refused',
    'unmet',
    'broken',
    'failing',
    'failed',
    'block',
    'did not repeat',
    'CLAIMED_NOT_IMPLEMENTED',
    'does not hold',
  ],
  warn: [
    ...['waiting', 'unproven', 'held', 'unapproved', 'asked', 'disputed', 'stale', 'paused', 'warn', 'proposed'],
    ...['PLANNED_NOT_IMPLEMENTED', 'AMBIGUOUS', 'never approved', 'revoked', 'cut off', 'awaiting the planner'],
  ],
  live: ['running', 'claimed', 'watching'],
};

export const toneOf = (state: string): string =>
  Object.entries(TONES).find(([, states]) => states.includes(state))?.[0] ?? 'idle';

export const Badge = ({ is }: { is: string }) => (
  <span class={`badge ${toneOf(is)}`}>{is.toLowerCase().replaceAll('_', ' ')}</span>
);

export const Unproven = ({ criteria }: { criteria: number }) =>
  criteria > 0 ? <span class="badge warn">{criteria} unproven</span> : null;

/** A goal that was approved with autonomy has no pinned tasks at first, and is not unapproved to the person who did that. */
export const stateOf = ({ state, grant }: Pick<Status, 'state' | 'grant'>): string =>
  grant === 'not yet gated' ? 'awaiting the planner' : state;

/** Words in which what stands between backticks is shown as code. A fence stays as it is. */
export const withCode = (text: string): ComponentChildren =>
  text.split(/(?<!`)`([^`\n]+)`(?!`)/).map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part));

/** A paragraph of pawl's, a person's or an agent's words, if there are any. */
export const Words = ({ of, quiet }: { of?: string | false; quiet?: boolean }) =>
  of ? <p class={quiet ? 'quiet text' : 'text'}>{withCode(of)}</p> : null;

export const timeOf = (at: number | string): string =>
  new Date(at).toLocaleString(undefined, {
    month: 'short',
    day: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    second: '2-digit',
  });

export const spanOf = (ms: number): string =>
  ms < 120_000
    ? `${Math.round(ms / 1000)} s`
    : ms < 72e5
      ? `${Math.round(ms / 60_000)} min`
      : `${Number((ms / 36e5).toFixed(1))} h`;

interface FigureProps {
  label: string;
  value: string;
  of: string;
  used: number;
  limit?: number;
}

const Figure = ({ label, value, of, used, limit }: FigureProps) => {
  return (
    <div>
      <span class="label">{label}</span>
      <strong>{value}</strong> <span class="quiet">{of}</span>
      {limit !== undefined && <progress aria-label={label} value={used} max={limit || 1} />}
    </div>
  );
};

export function Figures({ goal: { landed, total, spent, budget } }: { goal: Overview['goals'][number] }) {
  const tokens = spent.inputTokens + spent.outputTokens;
  const uncapped = tokens > 0 ? `${tokens.toLocaleString('en')} tokens` : 'none reported';
  return (
    <div class="figures">
      <Figure label="Landed" value={`${landed}`} of={`of ${total}`} used={landed} limit={total} />
      <Figure
        label="Cost"
        value={`$${spent.usd.toFixed(2)}`}
        of={budget?.usd === undefined ? uncapped : `of $${budget.usd.toFixed(2)}`}
        used={spent.usd}
        limit={budget?.usd}
      />
      <Figure
        label="Time"
        value={spanOf(spent.minutes * 60_000)}
        of={budget ? `of ${spanOf(budget.minutes * 60_000)}` : ''}
        used={spent.minutes}
        limit={budget?.minutes}
      />
    </div>
  );
}

export const Findings = ({ findings }: { findings: readonly Finding[] }) => (
  <>
    {findings.map((finding) => (
      <div key={finding} class={`finding ${toneOf(finding.severity)}`}>
        <strong>{finding.gate}</strong> {finding.severity === 'warn' && '(warning)'} <code>{placeOf(finding)}</code>
        <Words of={finding.message} />
        <Words quiet of={`→ ${finding.fix}`} />
      </div>
    ))}
  </>
);

export const Trouble = ({ error: { message, fix, problems = [] } }: { error: Failure }) => (
  <div class="finding bad" role="alert">
    <strong class="text">{withCode(message)}</strong>
    {problems.map((problem) => (
      <p key={problem} class="text">
        <code>{placeOf(problem)}</code> {withCode(`${problem.message} ${problem.fix}`)}
      </p>
    ))}
    <Words of={`→ ${fix}`} />
  </div>
);

export function Loaded<T>({
  from: { data, error },
  children,
}: {
  from: Partial<Result<T>>;
  children: (data: T) => ComponentChildren;
}) {
  if (error) return <Trouble error={error} />;
  return data === undefined ? (
    <p class="quiet" role="status">
      Loading…
    </p>
  ) : (
    children(data)
  );
}

/** A region that scrolls, which a keyboard must be able to reach. */
export const Scroll = ({ label, tall, children }: { label: string; tall?: boolean; children: ComponentChildren }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls.
  <section class={tall ? 'scroll tall' : 'scroll'} aria-label={label} tabIndex={0}>
    {children}
  </section>
);

export const Terms = ({ terms }: { terms: Record<string, readonly string[] | undefined> }) => (
  <dl>
    {Object.entries(terms).map(([name, values]) =>
      values?.length ? (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            {values.map((value) => (
              <code key={value}>{value}</code>
            ))}
          </dd>
        </div>
      ) : null,
    )}
  </dl>
);
