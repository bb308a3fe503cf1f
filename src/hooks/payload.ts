/** What a host tells a hook. Claude Code's field names, which Codex shares and the OpenCode plugin copies. */
export interface Payload {
  host: string;
  event: string;
  cwd: string;
  chat: string;
  prompt: string;
  promptId: string;
  transcript: string;
  /** It comes from a subagent. */
  nested: boolean;
  tool: string;
  input: Record<string, unknown>;
  response: unknown;
  /** The turn goes on only because a stop hook has blocked it. */
  stopActive: boolean;
}

export type HookReply = object | undefined;

const isRecord = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

export const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

// By hand, since loading a schema library would take longer than the hook may.
export function payloadOf(host: string, text: string): Payload | undefined {
  const raw: unknown = JSON.parse(text);
  if (!isRecord(raw)) return undefined;
  return {
    host,
    event: textOf(raw.hook_event_name) || ('prompt' in raw ? 'UserPromptSubmit' : ''),
    cwd: textOf(raw.cwd) || process.cwd(),
    chat: textOf(raw.session_id),
    prompt: textOf(raw.prompt),
    promptId: textOf(raw.prompt_id),
    transcript: textOf(raw.transcript_path),
    nested: textOf(raw.agent_id) !== '',
    tool: textOf(raw.tool_name),
    input: isRecord(raw.tool_input) ? raw.tool_input : {},
    response: raw.tool_response,
    stopActive: raw.stop_hook_active === true,
  };
}

/** Hosts cut longer context down to a preview. */
export const MAX_CONTEXT = 9000;

export const context = ({ event }: Payload, text: string): HookReply => ({
  hookSpecificOutput: { hookEventName: event, additionalContext: text.slice(0, MAX_CONTEXT) },
});
