// The part of `npm run lint` that holds imports to the layers of docs/design/architecture.md.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Every folder of the source, from the top. A folder may import only from those after it, so there is no cycle either. */
const FOLDERS = [
  ...['cli', 'hooks', 'mcp', 'ui', 'fleet'],
  ...['usecases', 'drift', 'eval'],
  ...['planning', 'pipeline', 'session', 'jobs', 'project', 'proof', 'gates', 'analysis'],
  ...[
    'workspace',
    'ledger',
    'runners',
    'wiring',
    'hosts',
    'forges',
    'importers',
    'manifests',
    'syntax',
    'git',
    'process',
  ],
  ...['outputs', 'core', 'prose', 'patterns'],
];

/** Folders that may not import one that is below them, and why. */
const BARRED = {
  jobs: { ledger: 'a job has no ledger, so that it can run on another machine' },
};

const GIT_COMMAND = /\bgit\.(run|call|tryRun|runSync|bytes|list|ask|with)\(|\b(spawn|execFile)(Sync)?\('git'/;

/** What no line outside `allowedIn` may have, and why. */
const FORBIDDEN = [
  { pattern: GIT_COMMAND, allowedIn: 'git', why: 'only git/ gives commands to git' },
  { pattern: /^import \{ z\b/, why: 'write `import * as z`, or every command loads the whole of zod' },
];

const [source = join(import.meta.dirname, '../src')] = process.argv.slice(2);
const folderOf = (path) => (path.includes('/') && !path.startsWith('..') ? path.split('/')[0] : undefined);

function faultOf(from, to) {
  if (to === undefined || to === from) return undefined;
  if (FOLDERS.indexOf(to) < FOLDERS.indexOf(from)) return `${from}/ imports from ${to}/, which is above it`;
  return BARRED[from]?.[to] && `${from}/ imports from ${to}/: ${BARRED[from][to]}`;
}

function faultsIn(file) {
  const from = folderOf(file);
  if (from === undefined) return [];
  if (!FOLDERS.includes(from)) return [`src/${file}: ${from}/ has no place among the layers`];
  const lines = readFileSync(join(source, file), 'utf8').split('\n');
  const forbidden = FORBIDDEN.filter(({ allowedIn }) => allowedIn !== from).flatMap(({ pattern, why }) =>
    lines.flatMap((line, at) => (pattern.test(line) ? `src/${file}:${at + 1}: ${why}` : [])),
  );
  const imports = lines.flatMap((line, at) =>
    [...line.matchAll(/(?:from |import[ (])['"](\.[^'"]+)['"]/g)].flatMap(([, path]) => {
      const fault = faultOf(from, folderOf(join(dirname(file), path)));
      return fault ? `src/${file}:${at + 1}: ${fault}` : [];
    }),
  );
  return [...forbidden, ...imports];
}

const faults = readdirSync(source, { recursive: true })
  .filter((file) => /\.(tsx?|js)$/.test(file))
  .flatMap(faultsIn);
for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exitCode = 1;
