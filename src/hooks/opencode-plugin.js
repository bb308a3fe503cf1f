// Written by `pawl install opencode`, and removed by `pawl uninstall opencode`. It hands OpenCode's events to `pawl hook`.
import { execFile } from 'node:child_process';

const PAWL = ['pawl'];
const EDIT_TOOL = /^(write|edit|multiedit|patch|apply_patch)$/;

/** OpenCode would end a call after a minute, and the gates may take longer. */
const MCP_TIMEOUT_MS = 3_600_000;
const MCP_SERVER = { type: 'local', command: [...PAWL, 'mcp'] };

/** What pawl does at each event of a chat, in either version of OpenCode. */
function hooksIn(directory) {
  const ask = (hook_event_name, session_id, more) =>
    new Promise((resolve) => {
      const child = execFile(PAWL[0], [...PAWL.slice(1), 'hook', 'opencode'], { cwd: directory }, (_, stdout) =>
        resolve(stdout?.startsWith('{') ? JSON.parse(stdout) : {}),
      );
      child.stdin.on('error', () => {}).end(JSON.stringify({ hook_event_name, session_id, cwd: directory, ...more }));
    });
  const contextOf = async (...question) => (await ask(...question)).hookSpecificOutput?.additionalContext;
  const [resumed, prompted] = [new Map(), new Map()];
  const resume = async (chat) => resumed.set(chat, await contextOf('SessionStart', chat));
  return {
    resume,
    async prompt(chat, text) {
      if (!resumed.has(chat)) await resume(chat);
      // `opencode run` puts quotes around a prompt that it is given as an argument.
      prompted.set(chat, await contextOf('UserPromptSubmit', chat, { prompt: text.trim().replace(/^"(.*)"$/s, '$1') }));
    },
    context: (chat) => [resumed.get(chat), prompted.get(chat)].filter(Boolean),
    async beforeTool(chat, tool, input) {
      if (!EDIT_TOOL.test(tool)) return;
      const { hookSpecificOutput } = await ask('PreToolUse', chat, { tool_name: tool, tool_input: input });
      if (hookSpecificOutput) throw new Error(hookSpecificOutput.permissionDecisionReason);
    },
    async afterTool(chat, tool, output) {
      if (tool === 'pawl_claim') await ask('PostToolUse', chat, { tool_name: tool, tool_response: output });
    },
    reasonToGoOn: async (chat) => (await ask('Stop', chat)).reason,
  };
}

async function version1({ directory, client }) {
  const hooks = hooksIn(directory);
  const subagents = new Set();
  return {
    async config(config) {
      if (!process.env.PAWL_ROLE) config.mcp = { pawl: { ...MCP_SERVER, timeout: MCP_TIMEOUT_MS }, ...config.mcp };
    },
    async 'shell.env'({ sessionID }, { env }) {
      if (sessionID) env.PAWL_CHAT = sessionID;
    },
    async 'chat.message'({ sessionID }, { parts }) {
      const typed = parts.flatMap(({ type, synthetic, text }) => (type === 'text' && !synthetic ? text : []));
      if (!subagents.has(sessionID)) await hooks.prompt(sessionID, typed.join('\n'));
    },
    async 'experimental.chat.system.transform'({ sessionID }, { system }) {
      system.push(...hooks.context(sessionID));
    },
    'tool.execute.before': ({ tool, sessionID }, { args }) => hooks.beforeTool(sessionID, tool, args),
    'tool.execute.after': ({ tool, sessionID }, output) => hooks.afterTool(sessionID, tool, output),
    async event({ event: { type, properties } }) {
      const id = properties.sessionID;
      if (type === 'session.created' && properties.info.parentID) subagents.add(properties.info.id);
      if (type === 'session.compacted') await hooks.resume(id);
      if (type !== 'session.idle' || subagents.has(id)) return;
      // It has no hook that holds a turn open, so the findings start the next one.
      const text = await hooks.reasonToGoOn(id);
      if (text) await client.session.prompt({ path: { id }, body: { parts: [{ type: 'text', text }] } });
    },
  };
}

async function version2({ location, session, tool, shell, mcp }) {
  const hooks = hooksIn(location.directory);
  const isSubagent = async (sessionID) => Boolean((await session.get({ sessionID })).parentID);
  // The shell's hook is not told which chat runs a command, and the tool's is.
  const chatOfCommand = new Map();
  const server = { ...MCP_SERVER, timeout: { execution: MCP_TIMEOUT_MS }, codemode: false };
  if (!process.env.PAWL_ROLE) await mcp.transform((servers) => servers.get('pawl') ?? servers.set('pawl', server));
  await shell.hook('create.before', ({ command, env }) => {
    env.PAWL_CHAT = chatOfCommand.get(command);
    chatOfCommand.delete(command);
  });
  await session.hook('prompt', async ({ sessionID, prompt }) => {
    if (!(await isSubagent(sessionID))) await hooks.prompt(sessionID, prompt.text);
  });
  await session.hook('context', ({ sessionID, system }) => {
    system.push(...hooks.context(sessionID).map((text) => ({ type: 'text', text })));
  });
  await session.hook('compaction', async ({ sessionID }) => void (await hooks.resume(sessionID)));
  await tool.hook('execute.before', ({ sessionID, tool: name, input }) => {
    if (name === 'shell') chatOfCommand.set(input.command, sessionID);
    return hooks.beforeTool(sessionID, name, input);
  });
  await tool.hook('execute.after', ({ sessionID, tool: name, result }) => hooks.afterTool(sessionID, name, result));
  await session.hook('experimental.idle', async ({ sessionID }) => {
    const text = (await isSubagent(sessionID)) ? undefined : await hooks.reasonToGoOn(sessionID);
    if (text) await session.synthetic({ sessionID, text });
  });
}

export default { id: 'pawl', server: version1, setup: version2 };
