import { Stop } from '../../core/stop.ts';
import { count } from '../../core/text.ts';
import { holdLoop } from '../../engine/held-loop.ts';
import { type LoopOptions, loop as run } from '../../engine/loop.ts';
import { logDir } from '../../engine/project.ts';
import type { Reply } from '../door.ts';
import { type Door, EXIT } from '../door.ts';
import { withProject } from '../open.ts';
import { green, indent, lines, red } from '../render/style.ts';
import { watching } from '../watch.ts';

export const loop = (door: Door, objective: string, options: LoopOptions & { here?: boolean }): Reply<'loop'> =>
  withProject(door, async (project) => {
    if (options.here) {
      const held = await watching(door, (watcher) => holdLoop(project, objective, options, watcher));
      return held instanceof Stop ? held : { json: held, text: held.prompt };
    }
    const json = await watching(door, (watcher) => run(project, objective, options, watcher));
    if (json instanceof Stop) return json;
    const { name, outcome, iterations, reason, branch } = json;
    const done = outcome === 'done';
    const next = done
      ? branch && `To merge it:  git merge ${branch}`
      : `Nothing has landed. Each round's prompt and output: ${logDir(project, name, '')}`;
    const text = lines(
      `${done ? green('✓') : red('✗')} ${outcome} after ${count(iterations, 'round')}`,
      indent(lines(reason, next)),
    );
    return { exit: done ? 0 : outcome === 'broken' ? EXIT.broken : EXIT.person, json, text };
  });
