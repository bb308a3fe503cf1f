// Written by `pawl install opencode`, and removed by `pawl uninstall opencode`. It hands OpenCode's events to `pawl hook`.
import { execFile } from 'node:child_process';

const PAWL = ['pawl'];

export const Pawl = async ({ directory, client }) => {
  const ask = (hook_event_name, session_id, more) =>
    new Promise((resolve) => {
      const child = execFile(PAWL[0], [...PAWL.slice(1), 'hook', 'opencode'], { cwd: directory }, (_, stdout) =>
        resolve(stdout?.startsWith('{') ? JSON.parse(stdout) : {}),
      );
      child.stdin.on('error', () => {}).end(JSON.stringify({ hook_event_name, session_id, cwd: directory, ...more }));
    });
  const contextOf = async (...question) => (await ask(...question)).hookSpecificOutput?.additionalContext;
  const [resumed, prompted, subagents] = [new Map(), new Map(), new Set()];

  return {
    async config(config) {
      if (!process.env.PAWL_ROLE) config.mcp = { pawl: { type: 'local', command: [...PAWL, 'mcp'] }, ...config.mcp };
    },
    async 'shell.env'({ sessionID }, { env }) {
      if (sessionID) env.PAWL_CHAT = sessionID;
    },
    async 'chat.message'({ sessionID }, { parts }) {
      if (subagents.has(sessionID)) return;
      const prompt = parts
        .flatMap(({ type, synthetic, text }) => (type === 'text' && !synthetic ? text : []))
        .join('\n');
      if (!resumed.has(sessionID)) resumed.set(sessionID, await contextOf('SessionStart', sessionID));
      // `opencode run` puts quotes around a prompt that it is given as an argument.
      prompted.set(
        sessionID,
        await contextOf('UserPromptSubmit', sessionID, { prompt: prompt.trim().replace(/^"(.*)"$/s, '$1') }),
      );
    },
    async 'experimental.chat.system.transform'({ sessionID }, { system }) {
      system.push(...[resumed.get(sessionID), prompted.get(sessionID)].filter(Boolean));
    },
    async 'tool.execute.before'({ tool, sessionID }, { args }) {
      if (!/^(write|edit|multiedit|patch|apply_patch)$/.test(tool)) return;
      const { hookSpecificOutput } = await ask('PreToolUse', sessionID, { tool_name: tool, tool_input: args });
      if (hookSpecificOutput) throw new Error(hookSpecificOutput.permissionDecisionReason);
    },
    async 'tool.execute.after'({ tool, sessionID }, output) {
      if (tool === 'pawl_claim') await ask('PostToolUse', sessionID, { tool_name: tool, tool_response: output });
    },
    async event({ event: { type, properties } }) {
      const id = properties.sessionID;
      if (type === 'session.created' && properties.info.parentID) subagents.add(properties.info.id);
      if (type === 'session.compacted') resumed.set(id, await contextOf('SessionStart', id));
      if (type !== 'session.idle' || subagents.has(id)) return;
      // It has no hook that holds a turn open, so the findings start the next one.
      const { reason } = await ask('Stop', id);
      if (reason) await client.session.prompt({ path: { id }, body: { parts: [{ type: 'text', text: reason }] } });
    },
  };
};
