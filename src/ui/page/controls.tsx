import type { ComponentChildren } from 'preact';
import { useContext, useState } from 'preact/hooks';
import type { Offer } from '../../usecases/status/goal-view.ts';
import { call, type Failure, path, SessionContext, useDraft } from './data.ts';
import { Trouble } from './parts.tsx';

interface ActProps {
  route: string;
  body: object;
  primary?: boolean;
  disabled?: boolean;
  done?(): void;
  children: ComponentChildren;
}

/** A button that makes one decision, and says why if that is refused. */
export function Act({ route, body, primary, disabled, done, children }: ActProps) {
  const { readOnly } = useContext(SessionContext);
  const [{ busy, error }, set] = useState<{ busy?: boolean; error?: Failure }>({});
  const act = async () => {
    set({ busy: true });
    const result = await call(route, body);
    set({ error: result.error });
    if (!result.error) done?.();
  };
  return (
    <>
      <button
        type="button"
        class={primary ? 'primary' : ''}
        disabled={busy || disabled || readOnly !== null}
        onClick={act}
      >
        {children}
      </button>
      {error && <Trouble error={error} />}
    </>
  );
}

export const Allow = ({ goal, task, offer }: { goal: string; task: string; offer: Offer }) => (
  <div class="row">
    <Act primary route={path('goals', goal, 'tasks', task, 'allow')} body={offer.widening}>
      Allow it to {offer.words}
    </Act>
  </div>
);

export const Confirm = ({ goal, task }: { goal: string; task: string }) => (
  <div class="row">
    <Act primary route={path('goals', goal, 'tasks', task, 'confirm')} body={{}}>
      I have done this
    </Act>
  </div>
);

/** With no `task`, the message answers no question. */
export function Say({
  goal,
  task,
  label,
  action = 'Send',
}: {
  goal: string;
  task?: string;
  label: string;
  action?: string;
}) {
  const [text = '', setText] = useDraft(`say ${goal} ${task ?? ''}`);
  return (
    <div class="row say">
      <textarea
        aria-label={label}
        placeholder={label}
        rows={1}
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      <Act
        route={path('goals', goal, 'say')}
        body={{ text, task, general: task === undefined }}
        disabled={text.trim() === ''}
        done={() => setText(undefined)}
      >
        {action}
      </Act>
    </div>
  );
}

/** A long list, shown a part at a time. */
export function Some<T>({
  items,
  step = 50,
  children,
}: {
  items: readonly T[];
  step?: number;
  children: (item: T, at: number) => ComponentChildren;
}) {
  const [shown, setShown] = useState(step);
  return (
    <>
      {items.slice(0, shown).map(children)}
      {items.length > shown && (
        <button type="button" onClick={() => setShown(shown + step * 4)}>
          Show more ({items.length - shown} of {items.length} are not shown)
        </button>
      )}
    </>
  );
}
