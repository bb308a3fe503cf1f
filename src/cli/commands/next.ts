import type { Outputs } from '../../outputs/registry.ts';
import type { Packet } from '../../outputs/status.ts';
import { keptPacket } from '../../usecases/status/next-cache.ts';
import type { Reply } from '../context.ts';
import { type Answer, askerAt, type CliContext } from '../context.ts';
import { bold, lines } from '../render/style.ts';

function answer(packet: Packet): Answer<Outputs['next']> {
  const { route, task, reason, guards, due, fix, messages = [] } = packet;
  const text = lines(
    `${bold([route, task].filter(Boolean).join(' '))}: ${reason}`,
    ...messages.map((message) => `  > ${message}`),
    ...guards.map((guard) => `  guard ${guard.kind}: ${guard.holds ? 'holds' : `doesn't hold. ${guard.reason}`}`),
    due.length > 0 && route !== 'monitor' && `Due: ${due.join(', ')}`,
    fix && `Next:  ${fix}`,
  );
  return { json: packet, text };
}

export async function next(
  context: CliContext,
  named: string | undefined,
  { agent }: { agent?: string },
): Reply<'next'> {
  const asker = askerAt(context, agent);
  const kept = keptPacket(asker, named);
  if (kept) return answer(kept);
  const [{ withGoal }, { nextPacket }] = await Promise.all([
    import('../../project/open.ts'),
    import('../../usecases/status/next.ts'),
  ]);
  return withGoal(context, named, async (project, goal) => answer(await nextPacket(project, goal, asker)));
}
