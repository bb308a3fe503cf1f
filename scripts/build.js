import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { writeChunks } from './chunks.js';
import { noticesFor } from './notices.js';

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  outdir: 'dist',
  logLevel: 'warning',
  metafile: true,
};

rmSync('dist', { recursive: true, force: true });
const bundles = await Promise.all([
  // Each command is a chunk of its own, so a start parses only what it uses.
  build({
    ...common,
    entryPoints: {
      main: 'src/cli/main.ts',
      'fact-worker': 'src/drift/facts/worker.ts',
      'hook-slow': 'src/hooks/slow.ts',
      'job-thread': 'src/fleet/job-thread.ts',
      witness: 'src/hooks/witness.ts',
    },
    format: 'esm',
    splitting: true,
    minify: true,
    external: ['libsql'],
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    // This package has a variable named `require`, which would capture the calls that its imports become.
    plugins: [
      {
        name: 'free require',
        setup: (on) =>
          on.onLoad({ filter: /web-tree-sitter\.js$/ }, ({ path }) => ({
            contents: readFileSync(path, 'utf8').replace('var require = createRequire(import.meta.url);', ''),
          })),
      },
    ],
    outExtension: { '.js': '.cjs' },
    write: false,
  }),
  build({
    ...common,
    entryPoints: {
      pawl: 'src/cli/bin.ts',
      chunks: 'src/cli/chunks.ts',
      hook: 'src/hooks/hook.ts',
      'demo-agent': 'src/usecases/demo/agent.ts',
      relay: 'src/process/sandbox/relay.ts',
      'probes/coverage': 'src/runners/probes/coverage.ts',
      'probes/preload': 'src/runners/probes/preload.ts',
    },
    format: 'cjs',
    minify: true,
    outExtension: { '.js': '.cjs' },
    external: ['./chunks.cjs', './hook.cjs'],
  }),
  build({
    ...common,
    platform: 'browser',
    target: 'es2022',
    minify: true,
    entryPoints: [{ in: 'src/ui/page/main.tsx', out: 'page' }, 'src/ui/page/page.css'],
    entryNames: '[name]',
  }),
  build({
    ...common,
    entryPoints: { 'probes/node-test': 'src/runners/probes/node-test.ts' },
    format: 'esm',
    outExtension: { '.js': '.mjs' },
  }),
  build({ ...common, entryPoints: ['src/fleet/workflow.ts'], format: 'esm', external: ['@temporalio/workflow'] }),
]);
await writeChunks(bundles[0].outputFiles);
for (const name of readdirSync('src/runners/probes').filter((one) => one.endsWith('.py')))
  copyFileSync(`src/runners/probes/${name}`, `dist/probes/${name}`);
copyFileSync('src/hooks/opencode-plugin.js', 'dist/opencode-plugin.js');
copyFileSync('skills/pawl/SKILL.md', 'dist/SKILL.md');
mkdirSync('dist/grammars');
copyFileSync('node_modules/web-tree-sitter/web-tree-sitter.wasm', 'dist/grammars/runtime.wasm');
const registry = await build({ ...common, entryPoints: ['src/syntax/registry.ts'], format: 'esm', write: false });
const { GRAMMARS } = await import(`data:text/javascript,${encodeURIComponent(registry.outputFiles[0].text)}`);
for (const { name } of GRAMMARS) {
  copyFileSync(`node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`, `dist/grammars/${name}.wasm`);
}
chmodSync('dist/pawl.cjs', 0o755);
const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileSync('dist/NOTICES.txt', noticesFor([...inputs, 'node_modules/@vscode/tree-sitter-wasm/wasm']));
