import { join } from 'node:path';
import * as z from 'zod';
import { shellQuote } from '../core/text.ts';
import { claudeHome } from '../hosts/claude.ts';
import { editJson, hooksIn, type Wiring, withValue } from './edit.ts';
import { skillIn } from './skill.ts';

const state = z.object({ mcpServers: z.record(z.string(), z.unknown()).optional() });

export const claude: Wiring = {
  edits: (env, [command = '', ...args]) => [
    hooksIn(join(claudeHome(env), 'settings.json'), `${[command, ...args].map(shellQuote).join(' ')} hook claude`),
    {
      path: join(env.CLAUDE_CONFIG_DIR ?? env.HOME ?? '', '.claude.json'),
      add: (text) =>
        editJson(text, state, (body) =>
          withValue(body, ['mcpServers', 'pawl'], { type: 'stdio', command, args: [...args, 'mcp'] }),
        ),
      remove: (text) =>
        editJson(text, state, (body, { mcpServers = {} }) => {
          if (!('pawl' in mcpServers)) return body;
          return withValue(
            body,
            Object.keys(mcpServers).length > 1 ? ['mcpServers', 'pawl'] : ['mcpServers'],
            undefined,
          );
        }),
    },
    skillIn(claudeHome(env)),
  ],
  note: 'Start a new chat in a repository where you have run `pawl init`.',
};
