// Turns the command's chunks into CommonJS, each with V8's compiled code beside it. `src/cli/chunks.ts` loads them.
import { writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { transform } from 'esbuild';

/** It must be the very text that the loader compiles. */
const wrapped = (code) => `(function(module,require,__filename){${code}\n})`;

/** esbuild can split only ES modules, and Node 20 can keep compiled code only for scripts. */
export async function writeChunks(outputFiles) {
  for (const { path, text } of outputFiles) {
    const { code } = await transform(text, {
      format: 'cjs',
      platform: 'node',
      target: 'node20',
      minify: true,
      supported: { 'dynamic-import': false },
      define: { 'import.meta.url': '$url' },
      banner: text.includes('import.meta.url') ? "const $url=require('node:url').pathToFileURL(__filename).href;" : '',
    });
    writeFileSync(path, code);
    // Every function is compiled now. The flag goes back, since V8 takes only code that was kept under its own flags.
    setFlagsFromString('--no-lazy');
    const script = new Script(wrapped(code), { filename: path });
    setFlagsFromString('--lazy');
    writeFileSync(`${path}.v8`, script.createCachedData());
  }
}
