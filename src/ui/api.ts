import { randomUUID } from 'node:crypto';
import { type Context, Hono } from 'hono';
import * as z from 'zod';
import { Stop } from '../core/stop.ts';
import { driftIn } from '../drift/open.ts';
import { widening } from '../outputs/status.ts';
import { resolveGoal } from '../project/authority.ts';
import type { Person } from '../project/person.ts';
import type { Project } from '../project/project.ts';
import { allow } from '../usecases/approve/allow.ts';
import { approve, revoke } from '../usecases/approve/approval.ts';
import { planView } from '../usecases/approve/plan-view.ts';
import { decideLesson } from '../usecases/lessons/decide.ts';
import { memoryOf } from '../usecases/lessons/memory.ts';
import { attemptView, logView, patchOfAttempt } from '../usecases/status/attempt-view.ts';
import { goalView, overviewOf } from '../usecases/status/goal-view.ts';
import { reviewView } from '../usecases/status/review-view.ts';
import { artifactOf, taskView } from '../usecases/status/task-view.ts';
import { confirmTask } from '../usecases/steer/confirm.ts';
import { say, setPaused } from '../usecases/steer/inbox.ts';
import { verify } from '../usecases/verify/verify.ts';

const PAGE = 100;
const STATUS = { input: 400, person: 403, refused: 409, broken: 500 } as const;

/** `person` is who may decide in this request, or why nobody may. */
export type Scope = { Variables: { person: Person | Stop } };

export function respond(c: Context, result: unknown): Response {
  if (!(result instanceof Stop)) return c.json(result ?? {});
  const { kind, message, fix, problems } = result;
  return c.json({ error: { kind, message, fix, problems } }, STATUS[kind]);
}

/** Each route calls one use case, the same that the command line does. */
export function apiOf(project: Project): Hono<Scope> {
  const started = randomUUID();
  const onGoal = (work: (goal: string, c: Context<Scope>) => unknown) => async (c: Context<Scope>) => {
    const goal = await resolveGoal(project, c.req.param('goal'));
    const result = goal instanceof Stop ? goal : await work(goal, c);
    return result instanceof Response ? result : respond(c, result);
  };
  const decided = async <Body>(
    c: Context<Scope>,
    schema: z.ZodType<Body>,
    act: (body: Body, person: Person) => unknown,
  ) => {
    const [person, { data }] = [c.get('person'), schema.safeParse(await c.req.json().catch(() => undefined))];
    if (person instanceof Stop) return person;
    return data === undefined ? new Stop('input', 'The request is malformed.', 'Reload the page.') : act(data, person);
  };
  const granting = z.object({ code: z.string(), mode: z.enum(['review', 'autonomy']).default('review') });
  const number = (text: string | undefined) => (/^\d+$/.test(text ?? '') ? Number(text) : Infinity);
  const attemptIn = (c: Context) => c.req.query('attempt') ?? '';

  return new Hono<Scope>()
    .get('/session', async (c) => {
      const person = c.get('person');
      return c.json({
        project: project.root.replace(/.*\//, ''),
        started,
        seq: (await project.ledger.head()).seq,
        readOnly: person instanceof Stop ? `${person.message} ${person.fix}` : null,
      });
    })
    .get('/goals', async (c) => respond(c, await overviewOf(project)))
    .get(
      '/goals/:goal',
      onGoal((goal, c) => goalView(project, goal, c.req.query('attempts') === 'all')),
    )
    .get(
      '/goals/:goal/plan',
      onGoal((goal) => planView(project, goal)),
    )
    .get(
      '/goals/:goal/tasks/:task',
      onGoal((goal, c) => taskView(project, goal, c.req.param('task') ?? '')),
    )
    .get(
      '/goals/:goal/attempt',
      onGoal((goal, c) => attemptView(project, goal, attemptIn(c))),
    )
    .get(
      '/goals/:goal/tasks/:task/review',
      onGoal((goal, c) => reviewView(project, goal, c.req.param('task') ?? '')),
    )
    .get(
      '/goals/:goal/patch',
      onGoal(async (goal, c) => {
        const patch = await patchOfAttempt(project, goal, attemptIn(c));
        const headers = { 'content-type': 'application/octet-stream', 'content-disposition': 'attachment' };
        return patch instanceof Stop ? patch : c.body(new Uint8Array(patch), 200, headers);
      }),
    )
    .get(
      '/goals/:goal/log',
      onGoal((goal, c) =>
        logView(
          project,
          goal,
          attemptIn(c),
          c.req.query('kind') === 'gates' ? 'gates' : 'agent',
          number(c.req.query('before')),
        ),
      ),
    )
    .get(
      '/goals/:goal/tasks/:task/artifacts/:hash',
      onGoal(async (goal, c) => {
        const found = await artifactOf(project, goal, c.req.param('task') ?? '', c.req.param('hash') ?? '');
        if (found instanceof Stop) return found;
        return c.body(new Uint8Array(found.bytes), 200, {
          'content-type': found.picture ?? 'application/octet-stream',
          'content-disposition': found.picture ? 'inline' : 'attachment',
        });
      }),
    )
    .get('/drift', async (c) => respond(c, await driftIn(project.root, project.env, [], {})))
    .get('/lessons', async (c) => respond(c, await memoryOf(project)))
    .get('/verify', async (c) => respond(c, await verify(project)))
    .get('/ledger', async (c) => {
      const earlier = (await project.ledger.entries()).filter(
        ({ seq, event }) => seq < number(c.req.query('before')) && event.type !== 'time.spent',
      );
      return c.json({ entries: earlier.slice(-PAGE).reverse(), more: earlier.length > PAGE });
    })
    .post(
      '/goals/:goal/approve',
      onGoal((goal, c) =>
        decided(c, granting, async ({ code, mode }, person) => {
          const result = await approve(project, goal, person, code, mode);
          return result instanceof Stop ? result : { approved: true };
        }),
      ),
    )
    .post(
      '/goals/:goal/tasks/:task/allow',
      onGoal((goal, c) =>
        decided(c, widening, (body, person) =>
          allow(project, goal, c.req.param('task') ?? '', person, body, { onlyIfOffered: true }),
        ),
      ),
    )
    .post(
      '/goals/:goal/tasks/:task/confirm',
      onGoal((goal, c) =>
        decided(c, z.object({}), (_, person) => confirmTask(project, goal, c.req.param('task') ?? '', person)),
      ),
    )
    .post(
      '/goals/:goal/revoke',
      onGoal((goal, c) => decided(c, z.object({}), () => revoke(project, goal))),
    )
    .post(
      '/goals/:goal/say',
      onGoal((goal, c) =>
        decided(
          c,
          z.object({ text: z.string(), task: z.string().optional(), general: z.boolean().optional() }),
          ({ text, task, general }) => say(project, goal, text, task, general),
        ),
      ),
    )
    .post(
      '/goals/:goal/pause',
      onGoal((goal, c) =>
        decided(c, z.object({ paused: z.boolean() }), ({ paused }) => setPaused(project, goal, paused)),
      ),
    )
    .post('/lessons/:id', async (c) =>
      respond(
        c,
        await decided(
          c,
          z.object({ promote: z.boolean(), advice: z.string().optional(), replacing: z.string().optional() }),
          ({ promote, advice, replacing }, person) =>
            decideLesson(project, person, c.req.param('id'), promote, advice, replacing),
        ),
      ),
    );
}
