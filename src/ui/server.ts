import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { asset } from '../assets.ts';
import { Fault, messageOf, Stop } from '../core/stop.ts';
import { Tampered } from '../ledger/ledger.ts';
import { distrust } from '../project/authority.ts';
import type { Person } from '../project/person.ts';
import type { Project } from '../project/project.ts';
import { Access } from './access.ts';
import { apiOf, respond, type Scope } from './api.ts';
import { hashFor } from './policy.ts';
import { type RunGoal, Runs } from './runs.ts';

export interface Dashboard {
  url: string;
  /** A link that leads to `url` once, and has no token in it. */
  ticketUrl(): string;
  close(): void;
}

/** The page is one file, so no request is made without the token, and no cookie is set for other ports to see. */
function page(): { html: string; policy: string } {
  const [script = '', style = ''] = ['page.js', 'page.css'].map((name) => readFileSync(asset(name), 'utf8'));
  return {
    html: `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1"><title>pawl</title><link rel="icon" href="data:,"><style>${style}</style><body><script>${script}</script></html>`,
    policy: `default-src 'none'; script-src ${hashFor(script)}; style-src ${hashFor(style)}; connect-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`,
  };
}

const RESTARTED = new Stop(
  'person',
  'pawl ui was started again, so this page can only read.',
  'To act, open the link that it printed.',
);

function appOf(project: Project, person: Person | Stop, access: Access, runs: Runs, port: () => number): Hono<Scope> {
  const { html, policy } = page();
  const app = new Hono<Scope>();
  app.use(async (c, next) => {
    c.header('content-security-policy', c.req.path === '/' ? policy : "default-src 'none'; sandbox");
    for (const [name, value] of Object.entries({
      'x-content-type-options': 'nosniff',
      'referrer-policy': 'no-referrer',
      'cache-control': 'no-store',
      'cross-origin-resource-policy': 'same-origin',
    }))
      c.header(name, value);
    // Another site can point its own name at this address, or have the browser send a request here.
    const [host = '', origin] = [c.req.header('host'), c.req.header('origin')];
    const own =
      ['127.0.0.1', 'localhost'].some((name) => host === `${name}:${port()}`) &&
      (origin === undefined || origin === `http://${host}`);
    if (!own) return c.text('This is not a request from the dashboard itself.\n', 403);
    if (c.req.path === '/' && access.redeem(c.req.query('ticket') ?? '')) return c.redirect(`/?token=${access.token}`);
    const standing = access.standingOf(
      c.req.header('authorization')?.replace(/^Bearer /, '') ?? c.req.query('token') ?? '',
    );
    if (!standing) return c.text('Open the link that `pawl ui` printed in your terminal.\n', 401);
    c.set('person', standing === 'current' ? person : RESTARTED);
    return next();
  });
  app.use(bodyLimit({ maxSize: 1 << 20 }));
  app.get('/', (c) => c.html(html)).route('/api', apiOf(project, runs));
  return app.onError((error, c) => {
    if (error instanceof Tampered) return respond(c, distrust(project, error));
    if ('getResponse' in error) return error.getResponse();
    return respond(
      c,
      new Stop(
        'broken',
        error.message,
        error instanceof Fault ? error.fix : 'Run `pawl doctor` to look for the cause.',
      ),
    );
  });
}

/** Listens on loopback. With no port named it takes the last one again if it can, so that an open page finds it. */
export async function serveDashboard(
  project: Project,
  person: Person | Stop,
  named: number | undefined,
  run: RunGoal,
): Promise<Dashboard | Stop> {
  const access = new Access(project.stateDir);
  const server = createServer();
  const port = () => {
    const address = server.address();
    return typeof address === 'object' ? (address?.port ?? 0) : 0;
  };
  server.on(
    'request',
    getRequestListener(appOf(project, person, access, new Runs(run), port).fetch, { overrideGlobalObjects: false }),
  );
  const listen = (at: number) => once(server.listen(at, '127.0.0.1'), 'listening').then(() => undefined, messageOf);
  const failure = (await listen(named ?? access.lastPort ?? 0)) && (await listen(named ?? 0));
  if (failure)
    return new Stop(
      'input',
      `Port ${named} can't be used: ${failure}.`,
      'Choose another with --port, or leave that out.',
    );
  access.remember(port());
  const base = `http://127.0.0.1:${port()}/`;
  return {
    url: `${base}?token=${access.token}`,
    ticketUrl: () => `${base}?ticket=${access.issueTicket()}`,
    close: () => server.close().closeAllConnections(),
  };
}
