import { Stop } from '../../core/stop.ts';
import { withProject } from '../../project/open.ts';
import { logDir } from '../../project/project.ts';
import { count } from '../../prose/phrases.ts';
import type { LoopOptions } from '../../usecases/loop/begin.ts';
import { startChatLoop } from '../../usecases/loop/chat-loop.ts';
import { loop as run } from '../../usecases/loop/loop.ts';
import { type CliContext, EXIT, type Reply } from '../context.ts';
import { green, indent, lines, red } from '../render/style.ts';
import { watching } from '../watch.ts';

export const loop = (
  context: CliContext,
  objective: string,
  options: LoopOptions & { here?: boolean },
): Reply<'loop'> =>
  withProject(context, async (project) => {
    if (options.here) {
      const started = await watching(context, (watcher) => startChatLoop(project, objective, options, watcher));
      return started instanceof Stop ? started : { json: started, text: started.prompt };
    }
    const json = await watching(context, (watcher) => run(project, objective, options, watcher));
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
