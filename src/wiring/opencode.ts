import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { asset } from '../assets.ts';
import { configHome } from '../process/env.ts';
import { type Wiring, wholeFile } from './edit.ts';
import { skillIn } from './skill.ts';

/** The plugin also adds the MCP server, so no file of the user's is touched. */
export const opencode: Wiring = {
  edits(env, pawl) {
    const dir = join(configHome(env), 'opencode');
    const plugin = readFileSync(asset('opencode-plugin.js'), 'utf8').replace("['pawl']", () => JSON.stringify(pawl));
    return [wholeFile(join(dir, 'plugins/pawl.js'), plugin), skillIn(dir)];
  },
  note: 'Start OpenCode again, in a repository where you have run `pawl init`.',
};
