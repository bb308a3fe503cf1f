// pawl's mutants beside Stryker's, on the same lines of the same project. It installs Stryker and Mocha, so it runs only by name.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { approve, git, pawl, quote, repository, scratch, target, write } from './rig.js';

const SOURCE = `exports.shipping = function shipping(cents, kilos) {
  if (cents >= 5000) return 0;
  const heavy = kilos > 10 ? (kilos - 10) * 50 : 0;
  return 499 + heavy;
};
`;
const spec = (name, body) =>
  `const assert = require('node:assert');\nconst { ${name} } = require('../src/${name}.js');\n\nit('${name}', () => {\n  ${body};\n});\n`;
const TEST = spec(
  'shipping',
  'assert.deepEqual([shipping(5000, 1), shipping(4999, 10), shipping(100, 12)], [0, 499, 599])',
);
const OTHERS = Array.from({ length: 50 }, (_, n) => [
  [`src/f${n}.js`, `exports.f${n} = (x) => x + ${n};\n`],
  [`test/f${n}.js`, spec(`f${n}`, `assert.equal(f${n}(1), ${n + 1})`)],
]).flat();

export default function mutants() {
  const dir = scratch();
  write(dir, { 'tester/test/shipping.js': TEST, 'builder/src/shipping.js': SOURCE });
  const agents = { default: { host: 'command', run: `cp -R ${quote(dir)}/$PAWL_ROLE/. .` } };
  const root = repository(join(dir, 'shop'), {
    ...Object.fromEntries(OTHERS),
    'package.json': '{ "name": "shop" }\n',
    '.gitignore': 'node_modules\n',
    '.pawl/config.yaml': JSON.stringify({ test: 'mocha', mutation: { most: 1000, budget: '10m' }, agents }),
    '.pawl/goals/g/intake.md': '# Shop\n',
    '.pawl/goals/g/stories/s.md': '## ship: Charge shipping\n- files: src/shipping.js\n- tests: test/shipping.js\n',
  });
  const packages = ['mocha@10', '@stryker-mutator/core@8', '@stryker-mutator/mocha-runner@8'];
  execFileSync('npm', ['install', '--no-save', '--no-audit', '--no-fund', '--ignore-scripts', ...packages], {
    cwd: root,
    stdio: 'ignore',
  });
  approve(root, 'g');
  const { status, stderr } = pawl(root, ['run']);
  if (status !== 0) throw new Error(stderr);
  const { tried, durationMs } = JSON.parse(git(root, 'notes', '--ref', 'pawl', 'show', 'pawl/g')).predicate.mutation;

  git(root, 'merge', 'pawl/g');
  const started = performance.now();
  const flags = [
    '--mutate',
    'src/shipping.js',
    '--testRunner',
    'mocha',
    '--coverageAnalysis',
    'perTest',
    '--reporters',
    'json',
  ];
  execFileSync(join(root, 'node_modules/.bin/stryker'), ['run', ...flags], { cwd: root, stdio: 'ignore' });
  const strykerMs = performance.now() - started;
  const report = JSON.parse(readFileSync(join(root, 'reports/mutation/mutation.json'), 'utf8'));
  const theirs = report.files['src/shipping.js'].mutants.length;
  target(
    'every mutant of five changed lines',
    `${tried} in ${(durationMs / 1000).toFixed(1)} s, ${(durationMs / strykerMs).toFixed(2)} times Stryker's ${(strykerMs / 1000).toFixed(1)} s for its ${theirs}`,
    durationMs <= strykerMs,
    'no slower',
  );
}
