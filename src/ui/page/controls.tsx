import type { ComponentChildren } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import type { Need } from '../../outputs/status.ts';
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

function keepFocus(): void {
  if (document.activeElement === document.body) document.querySelector('main')?.focus({ preventScroll: true });
}

/** A button that makes one decision, and says why if that is refused. */
export function Act({ route, body, primary, disabled, done, children }: ActProps) {
  const { readOnly } = useContext(SessionContext);
  const [{ busy, error }, set] = useState<{ busy?: boolean; error?: Failure }>({});
  const wasPressed = useRef(false);
  // A button often goes away with what it settled, and the keyboard's place must not go with it.
  useEffect(() => () => void (wasPressed.current && setTimeout(keepFocus)), []);
  const act = async () => {
    if (busy) return;
    wasPressed.current = true;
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
        aria-busy={busy}
        disabled={disabled || readOnly !== null}
        onClick={act}
      >
        {children}
      </button>
      {error && <Trouble error={error} />}
    </>
  );
}

interface SayProps {
  goal: string;
  /** The question that it answers. With none, it goes to whoever works next. */
  answers?: Pick<Need, 'task' | 'attempt'>;
  label: string;
  action?: string;
}

/** What is typed and not sent is kept for that one question, and never shown under another. */
export function Say({ goal, answers: { task, attempt } = {}, label, action = 'Send' }: SayProps) {
  const [text = '', setText] = useDraft(`say ${goal} ${attempt ?? task ?? ''}`);
  const box = useRef<HTMLTextAreaElement>(null);
  const sent = () => {
    setText(undefined);
    box.current?.focus();
  };
  return (
    <div class="row say">
      <textarea
        ref={box}
        aria-label={label}
        placeholder={label}
        rows={1}
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      <Act
        route={path('goals', goal, 'say')}
        body={{ text, task, attempt, general: task === undefined }}
        disabled={text.trim() === ''}
        done={sent}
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
