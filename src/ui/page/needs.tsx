// What only a person can do, each with its next step and the means to take it.

import { useContext, useState } from 'preact/hooks';
import type { Need, Status } from '../../outputs/status.ts';
import type { Overview } from '../../usecases/status/goal-view.ts';
import { Act, Say, Some } from './controls.tsx';
import { link, path, SessionContext } from './data.ts';
import { Trouble, Words } from './parts.tsx';

const MOST_LINES = 6;
const MOST_CHARS = 500;

/** The start of a long text, and the whole of it on request. */
function Shortened({ text }: { text: string }) {
  const [isWhole, setWhole] = useState(false);
  const start = text.split('\n', MOST_LINES).join('\n').slice(0, MOST_CHARS);
  if (start === text) return <Words of={text} />;
  return (
    <>
      <Words of={isWhole ? text : `${start}…`} />
      <button type="button" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
        {isWhole ? 'Show less' : 'Show all of it'}
      </button>
    </>
  );
}

function StartRun({ goal }: { goal: string }) {
  const run = useContext(SessionContext).runs[goal];
  return (
    <>
      <Act primary route={path('goals', goal, 'run')} body={{}} disabled={run === 'going'}>
        Start the run
      </Act>
      <span class="quiet">It goes on for as long as the dashboard's command does.</span>
      {typeof run === 'object' && (
        <Trouble error={{ ...run, message: `The last run from here stopped. ${run.message}` }} />
      )}
    </>
  );
}

export const NeedBody = ({ need, need: { goal, task = '', kind, text, fix, offer, offersRun } }: { need: Need }) => (
  <>
    <Shortened text={text} />
    <Words quiet of={`→ ${fix}`} />
    <div class="row">
      {kind === 'confirm' && (
        <Act primary route={path('goals', goal, 'tasks', task, 'confirm')} body={{}}>
          I have done this
        </Act>
      )}
      {offer && (
        <Act primary route={path('goals', goal, 'tasks', task, 'allow')} body={offer.widening}>
          Allow it to {offer.words}
        </Act>
      )}
      {offersRun && <StartRun goal={goal} />}
    </div>
    {kind === 'answer' && <Say goal={goal} answers={need} label={`Your answer for ${task}`} />}
  </>
);

const CALLS = {
  approval: 'Read and approve',
  answer: 'See its work',
  confirm: 'Read the task',
  run: 'See the goal',
  look: 'Look',
};

const whereTo = ({ kind, goal, task }: Need): string =>
  link('goals', goal, ...(kind === 'approval' ? ['plan'] : task ? ['tasks', task] : []));

export const Needs = ({ needs }: Pick<Overview, 'needs'>) => (
  <section class="card needs" aria-labelledby="needs">
    <h2 id="needs">Needs you{needs.length > 1 && ` (${needs.length})`}</h2>
    <Some items={needs} step={4}>
      {(need) =>
        need.kind === 'lesson' ? (
          <p key={need.text} class="need row spread">
            {need.text} <a href={link('lessons')}>Read it</a>
          </p>
        ) : (
          <div key={`${need.goal} ${need.task} ${need.kind} ${need.attempt}`} class="need">
            <div class="row spread">
              <strong>{[need.goal, need.task].filter(Boolean).join(' / ')}</strong>
              <a href={whereTo(need)}>{CALLS[need.kind]}</a>
            </div>
            <NeedBody need={need} />
          </div>
        )
      }
    </Some>
  </section>
);

/** What a person may do next with a goal, less what one of its needs says already. */
export const NextSteps = ({
  goal: { next, needs, merged, state },
}: {
  goal: Pick<Status, 'next' | 'needs' | 'merged' | 'state'>;
}) => (
  <>
    {merged && state === 'done' && <p>It has been merged.</p>}
    {next
      .filter(({ command }) => !needs.some(({ fix }) => fix === command))
      .map(({ to, command }) => (
        <p key={to} class="text">
          {to}: <code>{command}</code>
        </p>
      ))}
  </>
);
