import type { GoalView } from '../../usecases/status/goal-view.ts';
import type { Excerpt, ReviewView } from '../../usecases/status/review-view.ts';
import { Some } from './controls.tsx';
import { Grounds } from './criteria.tsx';
import { link, path, useData } from './data.ts';
import { coloured } from './diff.tsx';
import { NextSteps } from './needs.tsx';
import { Badge, Findings, Loaded, Scroll, Terms, Unproven, withCode } from './parts.tsx';

const Code = ({ file, name, lines }: Excerpt) => (
  <figure class="diff">
    <figcaption>
      {file}:{lines[0]?.number}
    </figcaption>
    <Scroll label={`${name}, in ${file}`}>
      {lines.map(({ number, text, ran }) => (
        <div key={number} class={ran ? 'added' : 'same'}>
          <span class="number">{number}</span>
          {ran ? '▸' : ' '} {coloured(file, text)}
        </div>
      ))}
    </Scroll>
  </figure>
);

function Criterion({ task, criterion }: { task: ReviewView; criterion: ReviewView['criteria'][number] }) {
  const { id, text, status, tests, testCode, code, isCalled } = criterion;
  const isMeasured = code.some(({ lines }) => lines.some(({ ran }) => ran !== undefined));
  const unread = tests.filter((name) => !testCode.some((test) => test.name === name));
  return (
    <>
      <section class="card">
        <p class="quiet">
          {task.id}: {task.title}, landed as <code>{task.commit.slice(0, 7)}</code>
        </p>
        <h2 class="text">
          {id}. {withCode(text)} <Badge is={status} />
        </h2>
        <Grounds criterion={criterion} />
        <Findings findings={id === '1' ? task.warnings : []} />
        {!task.isHere && <p class="finding warn">Its commit is not in this repository, so its code cannot be shown.</p>}
      </section>
      <div class="columns">
        <section class="card">
          <h2>Its tests</h2>
          {tests.length === 0 && <p class="quiet">No test stands for it, so it is yours to check.</p>}
          {testCode.map((test) => (
            <Code key={test} {...test} />
          ))}
          <Terms terms={{ 'ran too': unread }} />
        </section>
        <section class="card">
          <h2>{isCalled ? 'The changed code that they call' : 'The functions that the task changed'}</h2>
          <p class="quiet">
            {code.length === 0
              ? "It changed no function. The task's page has its whole diff."
              : isMeasured
                ? "▸ marks each line that the task's tests ran."
                : 'Which lines ran was not measured: each function is one statement, or the runner cannot tell.'}
          </p>
          <Some items={code} step={6}>
            {(one) => <Code key={one} {...one} />}
          </Some>
        </section>
      </div>
    </>
  );
}

function Step({ goal, task, number }: { goal: string; task: string; number: number }) {
  return (
    <Loaded from={useData<ReviewView>(path('goals', goal, 'tasks', task, 'review'), 0)}>
      {(view) =>
        view.criteria.slice(number - 1, number).map((one) => <Criterion key={one.id} task={view} criterion={one} />)
      }
    </Loaded>
  );
}

/** Takes a person through what has landed, one criterion at a time, and the unproven first. */
export const Review = ({ name, position = '1' }: { name: string; position?: string }) => (
  <Loaded from={useData<GoalView>(path('goals', name))}>
    {(goal) => {
      const steps = goal.tasks
        .filter(({ commit }) => commit)
        .flatMap(({ id, verdicts }) => verdicts.map((verdict, at) => ({ task: id, number: at + 1, verdict })))
        .sort((a, b) => Number(a.verdict === 'proven') - Number(b.verdict === 'proven'));
      const at = Math.min(steps.length, Math.max(1, Number(position) || 1));
      const step = steps[at - 1];
      const to = (next: number) => link('goals', name, 'review', `${next}`);
      return (
        <>
          <h1>
            <a href={link('goals', name)}>{name}</a> / review <Unproven criteria={goal.unprovenCriteria} />
          </h1>
          {step ? (
            <>
              <p class="row">
                {at > 1 && <a href={to(at - 1)}>← Previous</a>}
                <strong>
                  Criterion {at} of {steps.length}
                </strong>
                {at < steps.length && <a href={to(at + 1)}>Next →</a>}
                <a href={link('goals', name, 'tasks', step.task)}>The whole task</a>
              </p>
              <Step goal={name} {...step} />
              {at === steps.length && (
                <div class="card">
                  <p>
                    That was the last criterion on <code>{goal.branch}</code>.
                  </p>
                  <NextSteps goal={goal} />
                </div>
              )}
            </>
          ) : (
            <p class="card">Nothing has landed yet, so there is nothing to review.</p>
          )}
        </>
      );
    }}
  </Loaded>
);
