import { resolve } from 'node:path';
import { type Readable, Writable } from 'node:stream';
import type { ClientContext, RequestPermissionRequest, SessionUpdate } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { messageOf } from '../core/stop.ts';
import { head } from '../core/text.ts';
import { isOneOf } from '../patterns/choices.ts';
import { throughShell } from '../process/env.ts';
import { mishap } from '../process/execute.ts';
import { isInside } from '../process/files.ts';
import { command } from './command.ts';
import type { Host, HostOrder } from './host.ts';
import { outageIn } from './outage.ts';
import { IDLE_MS, sinceEarlier, stepsOf } from './program.ts';

const counted = z.object({ usage: z.object({ inputTokens: z.number(), outputTokens: z.number() }) });
const shell = z.object({ command: z.string() });

/** Answers for the person: what a role needs inside its worktree, and nothing else. */
function permits(
  assignment: HostOrder,
  { toolCall: { kind, locations, rawInput, title } }: RequestPermissionRequest,
): boolean {
  const { agent, role, sandboxed, cwd } = assignment;
  if (agent.permissions === 'bypass' || sandboxed) return true;
  if (!(locations ?? []).every(({ path }) => isInside(cwd, resolve(cwd, path)))) return false;
  if (kind === 'read' || kind === 'search' || kind === 'think') return true;
  if (role === 'reviewer') return false;
  const line = shell.safeParse(rawInput).data?.command ?? title ?? '';
  if (kind === 'execute') return !/[;&|`$<>\n]/.test(line) && stepsOf(assignment).some((step) => line.startsWith(step));
  return kind === 'edit' || kind === 'delete' || kind === 'move';
}

function webStreamOf(stream: Readable): ReadableStream<Uint8Array> {
  const chunks = stream[Symbol.asyncIterator]();
  return new ReadableStream({
    pull: (into) => chunks.next().then(({ done, value }) => (done ? into.close() : into.enqueue(value))),
  });
}

/** Loading a session replays its messages. `begin` is called once that has ended. */
async function turn(
  context: ClientContext,
  { agent, cwd, prompt, resume }: HostOrder,
  protocolVersion: number,
  begin: (keptAs: string | undefined) => void,
) {
  const { agentCapabilities } = await context.request('initialize', { protocolVersion, clientCapabilities: {} });
  const { sessionId, configOptions } = resume
    ? {
        ...(await context.request('session/load', { sessionId: resume.id, cwd, mcpServers: [] })),
        sessionId: resume.id,
      }
    : await context.request('session/new', { cwd, mcpServers: [] });
  begin(agentCapabilities?.loadSession ? sessionId : undefined);
  if (agent.model) {
    const option = configOptions?.find(({ category }) => category === 'model');
    if (option)
      await context.request('session/set_config_option', { sessionId, configId: option.id, value: agent.model });
    else await context.request('session/set_model', { sessionId, modelId: agent.model });
  }
  return context.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: prompt }] });
}

/** Any agent that speaks the Agent Client Protocol on its standard streams. It reads and writes the worktree itself. */
export const acp: Host = {
  async run(assignment) {
    const { client, ndJsonStream, PROTOCOL_VERSION } = await import('@agentclientprotocol/sdk');
    const usage = { usd: 0, inputTokens: 0, outputTokens: 0 };
    let reply = '';
    let id: string | undefined;
    const begin = (keptAs: string | undefined) => {
      [id, reply] = [keptAs, ''];
    };
    let failure: string | undefined = 'ended with no result';
    const hear = (update: SessionUpdate) => {
      if (update.sessionUpdate === 'tool_call') assignment.progress(update.title);
      if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text')
        reply = (reply + update.content.text).slice(-50_000);
      if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') usage.usd = update.cost.amount;
    };
    const app = client({ name: 'pawl' })
      .onNotification('session/update', ({ params }) => hear(params.update))
      .onRequest('session/request_permission', ({ params }) => {
        const option = params.options.find(
          ({ kind }) => kind === (permits(assignment, params) ? 'allow_once' : 'reject_once'),
        );
        return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
      });

    const exit = await assignment.start({
      argv: throughShell([assignment.agent.run, ...assignment.agent.args].join(' ')),
      idleMs: assignment.agent.idle ?? IDLE_MS,
      async converse(stdin, stdout) {
        try {
          const stream = ndJsonStream(Writable.toWeb(stdin), webStreamOf(stdout));
          const answer = await app.connectWith(stream, (context) => turn(context, assignment, PROTOCOL_VERSION, begin));
          Object.assign(usage, counted.safeParse(answer).data?.usage);
          failure = answer.stopReason === 'end_turn' ? undefined : `stopped early: ${answer.stopReason}`;
        } catch (error) {
          failure = `reported an error: ${head(messageOf(error), 500)}`;
        }
      },
    });
    const told = usage.usd > 0 || usage.inputTokens > 0;
    const cut = isOneOf(exit.ended, ['timeout', 'idle', 'unstarted']) && failure;
    return {
      exit,
      reply,
      usage: told ? { ...usage, usd: sinceEarlier(usage.usd, assignment.resume?.total?.usd) } : undefined,
      conversation: assignment.keepsConversation && id ? { id, total: usage } : undefined,
      failure: cut ? mishap(exit) : failure,
      outage: cut ? undefined : await outageIn(failure ?? ''),
    };
  },

  diagnose: command.diagnose,
  state: command.state,
};
