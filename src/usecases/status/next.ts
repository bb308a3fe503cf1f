import { join } from 'node:path';
import type { Guard } from '../../core/guards.ts';
import { CONFIG_FILE, GOALS_DIR } from '../../core/plan/paths.ts';
import { type Route, routeOf } from '../../core/route.ts';
import { isoOf } from '../../core/time.ts';
import { knownGoals, situationOf } from '../../project/authority.ts';
import { type Asker, callerOf } from '../../project/caller.ts';
import type { Project } from '../../project/project.ts';
import { keepPacket, stampsOf } from './next-cache.ts';
import { busyTasks } from './status.ts';

/** A route as the doors give it. Nothing in it comes from a task that is not selected. */
export interface Packet {
  goal: string;
  route: Route['route'];
  reason: string;
  fix?: string;
  task: string | null;
  guards: Guard[];
  due: string[];
  missing: string[];
  until?: string;
  messages?: string[];
}

export function routeFor(project: Project, goal: string, asker: Asker): Route {
  const { state, authority } = situationOf(project, goal);
  return routeOf(authority, state, {
    now: project.clock.now(),
    busy: busyTasks(project, state),
    caller: callerOf(asker, project.home),
  });
}

/** A goal with more rows or tasks than this takes long enough that even `next` keeps its answer. */
const LARGE = 1000;

/** What to do next. It changes no state. `keep` leaves the answer in the cache for the next to ask. */
export function nextPacket(project: Project, goal: string, asker: Asker, keep = false): Packet {
  const { stateDir, commonDir, home } = project;
  // Stamped before they are read, so that a change in between makes the copy stale and not wrong.
  const read = [
    join(stateDir, 'ledger.db'),
    join(commonDir, 'refs/pawl/ledger'),
    join(commonDir, 'packed-refs'),
    join(home, GOALS_DIR),
    join(home, CONFIG_FILE),
  ];
  const stamps = stampsOf(read);
  const route = routeFor(project, goal, asker);
  const packet: Packet = {
    ...{ goal, route: route.route, reason: route.reason, task: 'task' in route ? route.task.id : null },
    ...(route.route === 'ask' ? { fix: route.fix, missing: route.missing } : { missing: [] }),
    guards: route.route === 'task' ? route.guards : [],
    due: route.due,
    until: route.until === undefined ? undefined : isoOf(route.until),
    messages: route.route === 'inbox' ? route.messages : undefined,
  };

  // An answer that also rests on a living process, a list of signers, another repository or a server is not kept.
  const { state, authority } = situationOf(project, goal);
  const grant = state.decisions.at(-1)?.event;
  if (
    authority.holds &&
    !project.store.shared &&
    (keep || project.ledger.head.seq + authority.plan.tasks.length > LARGE) &&
    grant?.type === 'grant.made' &&
    !grant.signature &&
    state.open.size === 0 &&
    !(route.route === 'task' && route.task.repo)
  ) {
    const pinned = [grant.pin, state.gated]
      .flatMap((pin) => Object.values(pin?.files ?? {}))
      .map((hash) => join(stateDir, 'objects', hash));
    keepPacket(asker, {
      holders: [...state.leases.values()].flatMap(({ agent }) => agent ?? []),
      packet,
      expires: route.expires,
      only: knownGoals(project).length === 1,
      stamps: { ...stampsOf(pinned), ...stamps },
    });
  }
  return packet;
}
