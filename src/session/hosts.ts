import { agentFor, type Config, type Role } from '../core/plan/config.ts';
import { Stop } from '../core/stop.ts';
import { HOSTS } from '../hosts/registry.ts';
import type { Project } from '../project/project.ts';

/** Hosts that are plainly absent. A `command` may be something that only a worktree has, so it is left to fail there. */
export function missingHost({ env }: Project, config: Config, roles: readonly Role[]): Stop | undefined {
  const agents = roles.map((role) => agentFor(config, role)).filter(({ host }) => host !== 'command');
  const [trouble] = agents.flatMap((agent) => HOSTS[agent.host].diagnose(agent, env) ?? []);
  return trouble && new Stop('broken', trouble.message, trouble.fix);
}
