import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { Stop } from '../../core/stop.ts';
import { shellQuote } from '../../core/text.ts';
import { join } from '../../jobs/prompts/parts.ts';
import { writeWhole } from '../../process/files.ts';
import { withGoal } from '../../project/open.ts';
import { reportPage } from '../../ui/report.tsx';
import { reportOf } from '../../usecases/status/report.ts';
import type { CliContext, Reply } from '../context.ts';
import { reportAsMarkdown } from '../render/report.ts';

export const report = (
  context: CliContext,
  named: string | undefined,
  options: { format?: 'html' | 'markdown'; out?: string },
): Reply<'report'> =>
  withGoal(context, named, async (project, goal) => {
    const format = options.format ?? (options.out?.endsWith('.md') ? 'markdown' : 'html');
    if (options.out && statSync(resolve(context.dir, options.out), { throwIfNoEntry: false })?.isDirectory())
      return new Stop(
        'input',
        `${options.out} is a folder.`,
        `Name a file in it: pawl report ${goal} -o ${shellQuote(join(options.out, `${goal}.html`))}`,
      );
    const content = (format === 'html' ? reportPage : reportAsMarkdown)(await reportOf(project, goal));
    const file = options.out ?? (format === 'html' ? `pawl-${goal}.html` : '-');
    if (file === '-') return { json: { goal, format, content }, text: content, verbatim: true };
    writeWhole(resolve(context.dir, file), `${content}\n`);
    return { json: { goal, format, file: resolve(context.dir, file) }, text: `Wrote ${file}` };
  });
