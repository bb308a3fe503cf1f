import { Stop } from '../../core/stop.ts';
import { withProject } from '../../project/open.ts';
import { refusedToAttempts } from '../../project/person.ts';
import { collect, KEPT_MS } from '../../session/cleanup.ts';
import type { CliContext, Reply } from '../context.ts';
import { columns, lines } from '../render/style.ts';

const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

export const gc = (
  context: CliContext,
  { olderThan = KEPT_MS, dryRun = false }: { olderThan?: number; dryRun?: boolean },
): Reply<'gc'> =>
  withProject(context, async (project) => {
    const freed = refusedToAttempts(project, "clear pawl's state") ?? (await collect(project, olderThan, dryRun));
    if (freed instanceof Stop) return freed;
    const bytes = freed.reduce((sum, one) => sum + one.bytes, 0);
    const rows = freed.map((one) => [one.kind, megabytes(one.bytes), one.path]);
    const total =
      freed.length > 0 ? `${dryRun ? 'That would free' : 'Freed'} ${megabytes(bytes)}.` : 'There is nothing to free.';
    return { json: { freed, bytes, dryRun }, text: lines(columns(rows), total) };
  });
