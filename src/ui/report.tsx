import { readFileSync } from 'node:fs';
import { render } from 'preact-render-to-string';
import { asset } from '../assets.ts';
import { count } from '../prose/phrases.ts';
import type { Report } from '../usecases/status/report.ts';
import { Criteria } from './page/criteria.tsx';
import { Diff, LeftOut } from './page/diff.tsx';
import { Graph } from './page/graph.tsx';
import { Badge, Figures, Findings, stateOf, Unproven, Words } from './page/parts.tsx';
import { hashFor } from './policy.ts';

function Task(task: Report['details'][number]) {
  const { id, title, state, commit, reason, refusals, proof, selection, diff, leftOut, warnings, criteria, review } =
    task;
  const { suite } = proof ?? {};
  return (
    <section class="card" id={id}>
      <h2>
        {id}: {title} <Badge is={state} />
      </h2>
      <Words of={reason} />
      <Criteria task={id} criteria={criteria} />
      <Words of={review && `Reviewer: ${review}`} />
      {commit && (
        <p class="quiet">
          Commit <code>{commit.slice(0, 7)}</code>.{' '}
          {suite &&
            `${suite.command} exited ${suite.exitCode}, with ${suite.passed} of ${count(suite.total, 'test')} passing.`}{' '}
          Sandbox: {proof?.sandbox}.{selection && ` Selected by ${selection}.`} Evidence{' '}
          <code>{proof?.hash.slice(0, 12)}</code>.
        </p>
      )}
      {refusals.map(({ role, number, findings }) => (
        <details key={`${role}${number}`}>
          <summary>
            The {role}'s attempt {number} was refused
          </summary>
          <Findings findings={findings} />
        </details>
      ))}
      <Diff patch={diff} findings={warnings} whole />
      <LeftOut files={leftOut}>
        To see them: <code>git show {commit?.slice(0, 7)}</code>
      </LeftOut>
    </section>
  );
}

/** One file, with no script and nothing to fetch. */
export function reportPage({ view, details, withoutDiff }: Report): string {
  const style = readFileSync(asset('page.css'), 'utf8');
  const body = render(
    <main>
      <title>{`pawl: ${view.goal}`}</title>
      <h1>
        {view.title ?? view.goal} <Badge is={stateOf(view)} /> <Unproven criteria={view.unprovenCriteria} />
      </h1>
      <p class="quiet">
        {view.branch}. {view.reason}{' '}
        {view.unproven.length > 0 && 'The branch also has commits that pawl did not make or prove.'}
      </p>
      <Figures goal={view} />
      <Findings findings={view.findings} />
      <section class="card">
        <h2>Tasks</h2>
        <Graph goal={view} linkTo={(id) => `#${id}`} whole />
      </section>
      {details.map((task) => (
        <Task key={task.id} {...task} />
      ))}
      {withoutDiff > 0 && (
        <p class="finding warn">
          The diffs of the last {count(withoutDiff, 'task')} are left out. <code>pawl diff</code> has them all.
        </p>
      )}
    </main>,
  );
  const policy = `default-src 'none'; style-src ${hashFor(style)}`;
  return `<!doctype html><html lang="en"><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${policy}"><meta name="viewport" content="width=device-width,initial-scale=1"><style>${style}</style>${body}</html>`;
}
