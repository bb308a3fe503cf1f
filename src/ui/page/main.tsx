import { render } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Approval } from './approval.tsx';
import { GoalAttempt } from './attempt.tsx';
import { call, type Failure, link, type Session, SessionContext } from './data.ts';
import { Drift } from './drift.tsx';
import { Goal } from './goal.tsx';
import { Ledger } from './ledger.tsx';
import { Lessons } from './lessons.tsx';
import { Overview } from './overview.tsx';
import { Trouble, withCode } from './parts.tsx';
import { Review } from './review.tsx';
import { Task } from './task.tsx';

const BEAT_MS = 700;

function placeNow(): string[] {
  try {
    return location.hash.split('/').slice(1).filter(Boolean).map(decodeURIComponent);
  } catch {
    return [];
  }
}

function View({ place: [section, goal = '', part, task, attempt] }: { place: string[] }) {
  if (section === 'drift') return <Drift />;
  if (section === 'lessons') return <Lessons />;
  if (section === 'ledger') return <Ledger before={goal} />;
  if (section !== 'goals' || !goal) return <Overview />;
  if (part === 'plan') return <Approval key={goal} goal={goal} />;
  if (part === 'review') return <Review name={goal} position={task} />;
  if (part === 'attempts' && task) return <GoalAttempt goal={goal} id={task} />;
  return task ? <Task goal={goal} id={task} attempt={attempt} /> : <Goal name={goal} />;
}

/** Asks how long the ledger is, over and over. That is all that it takes to be live, and to outlast a restart. */
function useSession(): { session?: Session; error?: Failure } {
  const [known, setKnown] = useState<ReturnType<typeof useSession>>({});
  useEffect(() => {
    const ask = async (beat: number) => {
      const { data, error } = await call<Session>('/session');
      setKnown(({ session }) => ({ session: data ? { ...data, beat } : session, error }));
      setTimeout(ask, document.hidden ? 5 * BEAT_MS : BEAT_MS, beat + 1);
    };
    ask(0);
  }, []);
  return known;
}

function App() {
  const { session, error } = useSession();
  const [place, setPlace] = useState(placeNow);
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    addEventListener('hashchange', () => {
      setPlace(placeNow());
      main.current?.focus({ preventScroll: true });
    });
  }, []);
  useEffect(() => scrollTo(0, 0), [place.slice(0, 4).join()]);
  useEffect(() => {
    document.title = [place[3] ?? place[1] ?? place[0], session?.project, 'pawl'].filter(Boolean).join(' · ');
  }, [place, session?.project]);
  return (
    <>
      <header>
        <strong>pawl</strong> <span class="quiet cut">{session?.project}</span>
        <nav aria-label="Sections">
          {Object.entries({ goals: 'Goals', drift: 'Drift', lessons: 'Lessons', ledger: 'Ledger' }).map(
            ([section, title]) => (
              <a
                key={section}
                href={link(section)}
                aria-current={(place[0] ?? 'goals') === section ? 'page' : undefined}
              >
                {title}
              </a>
            ),
          )}
        </nav>
      </header>
      <main ref={main} tabIndex={-1}>
        <div class="notice">
          {error ? (
            <Trouble error={error} />
          ) : (
            session?.readOnly && <p class="finding warn">{withCode(session.readOnly)}</p>
          )}
        </div>
        {session ? (
          <SessionContext.Provider value={session}>
            <View place={place} />
          </SessionContext.Provider>
        ) : (
          error && place[0] === 'ledger' && <Ledger />
        )}
      </main>
    </>
  );
}

render(<App />, document.body);
