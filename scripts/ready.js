// Lets `npm start`, `npm test` and `npm run bench` work in a fresh clone, and a global install work from a git address.
import { execSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, realpathSync, statSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

// npm has just installed, unless it was told --global: then it prepares a clone without the packages that build it.
const stale =
  process.env.npm_lifecycle_event === 'prepare'
    ? !existsSync('node_modules/esbuild')
    : changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json');

if (stale) {
  const flags = '--include=dev --ignore-scripts --no-audit --no-fund --global=false --location=project --prefix .';
  execSync(`npm ci ${flags}`, { stdio: ['ignore', 2, 2] });
}
await import('./build.js');

// With --global, npm also links that passing clone where the package is to go, and would unpack into it just before deleting it.
const { npm_config_global_prefix: prefix } = process.env;
const target = join(prefix ?? '', 'lib/node_modules/pawl');
if (/_cacache.tmp.git-clone/.test(process.cwd()) && existsSync(target) && realpathSync(target) === process.cwd()) {
  unlinkSync(target);
  // The link took the place of the dependencies that npm had unpacked there.
  const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  const needed = Object.keys(packages).filter(
    (path) => path && !packages[path].dev && !packages[path].devOptional && existsSync(path),
  );
  for (const path of needed) cpSync(path, join(target, path), { recursive: true });
}
