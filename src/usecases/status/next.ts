import { join } from 'node:path';
import { CONFIG_FILE, GOALS_DIR } from '../../core/plan/paths.ts';
import type { Route } from '../../core/route/choice.ts';
import { routeOf } from '../../core/route/route.ts';
import { isoOf } from '../../core/time.ts';
import type { Packet } from '../../outputs/status.ts';
import { isOneOf } from '../../patterns/choices.ts';
import { knownGoals, situationOf } from '../../project/authority.ts';
import { branchPosition, branchRef } from '../../project/branch-position.ts';
import { type Asker, callerOf } from '../../project/caller.ts';
import { busyTasks } from '../../project/liveness.ts';
import type { Project } from '../../project/project.ts';
import { keepPacket, stampsOf } from './next-cache.ts';

export async function routeFor(project: Project, goal: string, asker: Asker): Promise<Route> {
  const { state, authority } = await situationOf(project, goal);
  return routeOf(authority, state, {
    now: project.clock.now(),
    busy: await busyTasks(project, state),
    branch: await branchPosition(project, state),
    caller: callerOf(asker, project.home),
  });
}

/** A goal with more rows or tasks than this takes long enough that even `next` keeps its answer. */
const LARGE = 1000;

/** What to do next. It changes no state. `keep` leaves the answer in the cache for the next to ask. */
export async function nextPacket(project: Project, goal: string, asker: Asker, keep = false): Promise<Packet> {
  const { stateDir, commonDir, home } = project;
  // Stamped before they are read, so that a change in between makes the copy stale and not wrong.
  const read = [
    join(stateDir, 'ledger.db'),
    join(commonDir, 'refs/pawl/ledger'),
    join(commonDir, 'packed-refs'),
    join(commonDir, 'reftable/tables.list'),
    join(commonDir, 'refs/heads/pawl'),
    join(commonDir, branchRef(goal)),
    join(home, GOALS_DIR),
    join(home, CONFIG_FILE),
  ];
  const stamps = stampsOf(read);
  const route = await routeFor(project, goal, asker);
  const packet: Packet = {
    goal,
    route: route.route,
    reason: route.reason,
    task: 'task' in route ? route.task.id : null,
    ...(route.route === 'ask' ? { fix: route.fix, missing: route.missing } : { missing: [] }),
    guards: route.route === 'task' ? route.guards : [],
    due: route.due,
    until: route.until === undefined ? undefined : isoOf(route.until),
    messages: route.route === 'inbox' ? route.messages : undefined,
  };

  // An answer that also rests on a living process, a list of signers, other branches, another repository or a server is not kept.
  const { state, authority } = await situationOf(project, goal);
  const grant = state.decisions.at(-1)?.event;
  if (
    authority.holds &&
    !project.store.shared &&
    (keep || (await project.ledger.head()).seq + authority.plan.tasks.length > LARGE) &&
    grant?.type === 'grant.made' &&
    !grant.signature &&
    state.open.size === 0 &&
    isOneOf((await branchPosition(project, state)).is, ['in-step', 'unstarted']) &&
    !(route.route === 'task' && route.task.repo)
  ) {
    const pinned = [grant.pin, state.gated]
      .flatMap((pin) => Object.values(pin?.files ?? {}))
      .map((hash) => join(stateDir, 'objects', hash));
    keepPacket(asker, {
      holders: [...state.leases.values()].flatMap(({ agent }) => agent ?? []),
      packet,
      expires: route.expires,
      only: (await knownGoals(project)).length === 1,
      stamps: { ...stampsOf(pinned), ...stamps },
    });
  }
  return packet;
}
