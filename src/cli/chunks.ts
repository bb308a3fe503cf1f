// Loads the command's chunks with the code that V8 compiled at build time. Another version of V8 refuses that code, and
// compiles the text as usual. Node 20 has no such cache of its own, and the target for `check --no-run` has no room to
// do without it: see docs/figures.md.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

const loaded = new Map<string, { exports: unknown }>();

export function load(name: string): unknown {
  if (!name.startsWith('./')) return require(name);
  const known = loaded.get(name);
  if (known) return known.exports;
  const module = { exports: {} };
  loaded.set(name, module);
  const filename = join(__dirname, name);
  const source = `(function(module,require,__filename){${readFileSync(filename, 'utf8')}\n})`;
  new Script(source, { filename, cachedData: readFileSync(`${filename}.v8`) }).runInThisContext()(
    module,
    load,
    filename,
  );
  return module.exports;
}
