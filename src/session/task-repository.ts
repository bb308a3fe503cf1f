import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Task } from '../core/plan/task.ts';
import { Stop } from '../core/stop.ts';
import { findRepository } from '../git/git.ts';
import { temporaryName } from '../jobs/pool.ts';
import type { Project } from '../project/project.ts';
import { openSession, type Session } from './session.ts';

/** The repository that a task writes, with the goal's own ledger and state. */
export function projectOf(project: Project, { id, repo }: Task): Project | Stop {
  if (repo === undefined) return project;
  const dir = resolve(project.home, repo);
  const found = findRepository(dir, project.env);
  if (found instanceof Stop || found.root !== realpathSync(dir) || found.commonDir === project.commonDir) {
    return new Stop(
      'input',
      `${id} writes ${repo}, and ${dir} is not the root of another git repository.`,
      'Clone it there, or correct "repo" and approve that.',
    );
  }
  return { ...project, ...found, shared: false };
}

/** Runs `work` in the other repository that a task writes, on that one's own `pawl/<goal>` branch. */
export async function inTaskRepository<T>(
  session: Session,
  task: Task,
  work: (there: Session) => Promise<T>,
): Promise<T | Stop> {
  const project = projectOf(session.project, task);
  if (project instanceof Stop) return project;
  const { goal, config, slots, watching } = session;
  const options = { project, goal, config, slots, watching, watcher: session, repo: task.repo };
  return openSession(options, temporaryName('repo'), async (there) => {
    const tip = await there.branch.open();
    return tip instanceof Stop ? tip : work(there);
  });
}
