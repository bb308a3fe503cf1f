import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch, target } from './rig.js';

const ROOT = join(import.meta.dirname, '..');

/** A check is a call that reports a finding or a sign, or a guard that returns a reason to refuse. */
const CHECKS = [
  {
    files: (all) => all.filter((path) => path.startsWith('gates/')),
    pattern: /(?<![\w.]|const )(report|signs?)\((?=['"\w])/g,
    drop: (found, on) => `(${on} ? () => [] : ${found.slice(0, -1)})(`,
  },
  { files: () => ['core/grant.ts'], pattern: /\bif \((?!decision\.mode)/g, drop: (_found, on) => `if (!(${on}) && ` },
];

/** Drops each check of the grant, pin and gate code in turn, and runs the tests of that code to see one fail. */
export default function drops() {
  const dir = scratch();
  for (const name of ['src', 'tests', 'bench', 'package.json'])
    cpSync(join(ROOT, name), join(dir, name), { recursive: true, filter: (path) => !path.endsWith('node_modules') });
  for (const name of ['node_modules', 'dist']) symlinkSync(join(ROOT, name), join(dir, name));
  const sources = readdirSync(join(dir, 'src'), { recursive: true }).filter((path) => path.endsWith('.ts'));

  // Every drop is written in at once behind a switch, so that one run of the test files can try them all.
  const sites = [];
  for (const { files, pattern, drop } of CHECKS) {
    for (const path of files(sources)) {
      const text = readFileSync(join(dir, 'src', path), 'utf8');
      const switched = text.replace(pattern, (found, ...rest) => {
        sites.push(`src/${path}:${text.slice(0, rest.at(-2)).split('\n').length}`);
        return drop(found, `globalThis.dropped === ${sites.length}`);
      });
      writeFileSync(join(dir, 'src', path), switched);
    }
  }
  const imports = ['core/grant', 'gates/gates']
    .map((name) => `await import(\`./${name}.test.js?round=\${round}\`);`)
    .join(' ');
  const driver = `import { beforeEach, describe } from 'vitest';
    const failed = new Set();
    for (let round = 0; round <= ${sites.length}; round++) describe(\`\${round}\`, async () => {
      beforeEach(({ onTestFailed, skip }) => { skip(failed.has(round)); globalThis.dropped = round; onTestFailed(() => failed.add(round)); });
      ${imports.replaceAll('import(', 'import(/* @vite-ignore */ ')}
    });`;
  writeFileSync(join(dir, 'tests/drops.test.js'), driver);
  spawnSync('npx', ['vitest', 'run', 'tests/drops.test.js', '--reporter=json', '--outputFile=report.json'], {
    cwd: dir,
    stdio: 'ignore',
  });

  const results = JSON.parse(readFileSync(join(dir, 'report.json'), 'utf8')).testResults[0].assertionResults;
  const failed = new Set(
    results.filter(({ status }) => status === 'failed').map(({ ancestorTitles }) => Number(ancestorTitles[0])),
  );
  if (failed.has(0) || results.length === 0) throw new Error('The tests must pass with nothing dropped.');
  const survivors = sites.filter((_, index) => !failed.has(index + 1));
  for (const place of survivors) console.log(`  no test notices the check dropped at ${place}`);
  target(
    'dropped checks that a test notices',
    `${sites.length - survivors.length} of ${sites.length}`,
    survivors.length === 0,
    'all',
  );
}
