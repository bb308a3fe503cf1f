import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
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
import { statusOf } from '../usecases/status/status.ts';
import { artifactOf, taskView } from '../usecases/status/task-view.ts';
import { confirmTask } from '../usecases/steer/confirm.ts';
import { say, setPaused } from '../usecases/steer/inbox.ts';
import { verify } from '../usecases/verify/verify.ts';
import type { Runs } from './runs.ts';

const PAGE = 100;
const STATUS = { input: 400, person: 403, refused: 409, broken: 500 } as const;

/** `person` is who may decide in this request, or why nobody may. */
export type Scope = { Variables: { person: Person | Stop } };

export function respond(c: Context, result: unknown): Response {
  if (!(result instanceof Stop)) return c.json(result ?? {});
  const { kind, message, fix, problems } = result;
  return c.json({ error: { kind, message, fix, problems } }, STATUS[kind]);
}

const NOTHING = z.object({});
const GRANT = z.object({ code: z.string(), mode: z.enum(['review', 'autonomy']).default('review') });
const MESSAGE = z.object({
  text: z.string(),
  task: z.string().optional(),
  general: z.boolean().optional(),
  attempt: z.string().optional(),
});
const LESSON = z.object({ promote: z.boolean(), advice: z.string().optional(), replacing: z.string().optional() });

const taskIn = (c: Context): string => c.req.param('task') ?? '';
const attemptIn = (c: Context): string => c.req.query('attempt') ?? '';
const beforeIn = (c: Context): number => Number(/^\d+$/.exec(c.req.query('before') ?? '')?.[0] ?? Infinity);

/** Bytes are a download, unless they are of this type of `picture`. */
const asFile = (c: Context, bytes: Buffer, picture?: string): Response =>
  c.body(new Uint8Array(bytes), 200, {
    'content-type': picture ?? 'application/octet-stream',
    'content-disposition': picture ? 'inline' : 'attachment',
  });

/** Acts only for a person, and only on a body that fits. */
async function decided<Body>(c: Context<Scope>, schema: z.ZodType<Body>, act: (body: Body, person: Person) => unknown) {
  const [person, { data }] = [c.get('person'), schema.safeParse(await c.req.json().catch(() => undefined))];
  if (person instanceof Stop) return person;
  return data === undefined ? new Stop('input', 'The request is malformed.', 'Reload the page.') : act(data, person);
}

/** Each route calls one use case, the same that the command line does. */
export function apiOf(project: Project, runs: Runs): Hono<Scope> {
  const started = randomUUID();
  const api = new Hono<Scope>();
  const onGoal = (work: (goal: string, c: Context<Scope>) => unknown) => async (c: Context<Scope>) => {
    const goal = await resolveGoal(project, c.req.param('goal'));
    const result = goal instanceof Stop ? goal : await work(goal, c);
    return result instanceof Response ? result : respond(c, result);
  };
  const read = (route: string, work: (goal: string, c: Context<Scope>) => unknown) =>
    api.get(`/goals/:goal${route}`, onGoal(work));
  const decide = <Body>(
    route: string,
    schema: z.ZodType<Body>,
    act: (goal: string, body: Body, person: Person, c: Context) => unknown,
  ) =>
    api.post(
      `/goals/:goal${route}`,
      onGoal((goal, c) => decided(c, schema, (body, person) => act(goal, body, person, c))),
    );

  api.get('/session', async (c) => {
    const person = c.get('person');
    return c.json({
      project: basename(project.root),
      started,
      seq: (await project.ledger.head()).seq,
      head: await project.git.commitOf('HEAD'),
      runs: Object.fromEntries(runs.outcomes),
      readOnly: person instanceof Stop ? `${person.message} ${person.fix}` : null,
    });
  });
  api.get('/goals', async (c) => respond(c, await overviewOf(project)));
  api.get('/drift', async (c) => respond(c, await driftIn(project.root, project.env, [], {})));
  api.get('/lessons', async (c) => respond(c, await memoryOf(project)));
  api.get('/verify', async (c) => respond(c, await verify(project)));
  api.get('/ledger', async (c) => {
    const earlier = (await project.ledger.entries()).filter(
      ({ seq, event }) => seq < beforeIn(c) && event.type !== 'time.spent',
    );
    return c.json({ entries: earlier.slice(-PAGE).reverse(), more: earlier.length > PAGE });
  });

  read('', async (goal, c) => goalView(project, await statusOf(project, goal), c.req.query('attempts') === 'all'));
  read('/plan', (goal) => planView(project, goal));
  read('/tasks/:task', async (goal, c) => taskView(project, await statusOf(project, goal), taskIn(c)));
  read('/tasks/:task/review', (goal, c) => reviewView(project, goal, taskIn(c)));
  read('/attempt', (goal, c) => attemptView(project, goal, attemptIn(c)));
  read('/log', (goal, c) =>
    logView(project, goal, attemptIn(c), c.req.query('kind') === 'gates' ? 'gates' : 'agent', beforeIn(c)),
  );
  read('/patch', async (goal, c) => {
    const patch = await patchOfAttempt(project, goal, attemptIn(c));
    return patch instanceof Stop ? patch : asFile(c, patch);
  });
  read('/tasks/:task/artifacts/:hash', async (goal, c) => {
    const found = await artifactOf(project, goal, taskIn(c), c.req.param('hash') ?? '');
    return found instanceof Stop ? found : asFile(c, found.bytes, found.picture);
  });

  decide('/approve', GRANT, async (goal, { code, mode }, person) => {
    const result = await approve(project, goal, person, code, mode);
    return result instanceof Stop ? result : { approved: true };
  });
  decide('/tasks/:task/allow', widening, (goal, body, person, c) =>
    allow(project, goal, taskIn(c), person, body, { onlyIfOffered: true }),
  );
  decide('/tasks/:task/confirm', NOTHING, (goal, _, person, c) => confirmTask(project, goal, taskIn(c), person));
  decide('/run', NOTHING, (goal, _, person) => runs.start(goal, person));
  decide('/revoke', NOTHING, (goal) => revoke(project, goal));
  decide('/say', MESSAGE, (goal, message) => say(project, goal, message.text, message));
  decide('/pause', z.object({ paused: z.boolean() }), (goal, { paused }) => setPaused(project, goal, paused));
  return api.post('/lessons/:id', async (c) => {
    const result = await decided(c, LESSON, ({ promote, advice, replacing }, person) =>
      decideLesson(project, person, c.req.param('id'), promote, advice, replacing),
    );
    return respond(c, result);
  });
}
