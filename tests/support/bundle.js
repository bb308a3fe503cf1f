import { join } from 'node:path';
import { buildSync } from 'esbuild';

const ROOT = join(import.meta.dirname, '../..');

/** Writes a script that imports pawl's source into `dir`, and returns its path and what it needs in its environment. */
export function bundled(contents, dir) {
  const outfile = join(dir, 'script.cjs');
  buildSync({
    ...{ outfile, bundle: true, platform: 'node', stdin: { contents, resolveDir: ROOT } },
    external: ['libsql', '@agentclientprotocol/sdk', 'jsonc-parser'],
    define: { 'import.meta.url': JSON.stringify(`file://${ROOT}/src/assets.ts`) },
  });
  return { script: outfile, env: { NODE_PATH: join(ROOT, 'node_modules') } };
}
