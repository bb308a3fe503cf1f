import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { MAVEN_FILES_WITH_JACOCO } from './maven-project.js';
import { isQuickRun } from './tiers.js';
import { MAVEN_REPOSITORY, METRICS, NEEDS, ROOT, STACKS, TOOLS, VENV } from './tools.js';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const run = (cwd, program, ...args) => spawnSync(program, args, { cwd, stdio: ['ignore', 2, 2] });

const VIRTUALENVS = {
  pytest: [VENV, 'pytest', 'setuptools>=70'],
  stacks: [STACKS, 'django', 'poetry', 'pytest-cov'],
  // One test imports a small part of it, so to compile it all would be a waste.
  sklearn: [METRICS, '--no-compile', 'scikit-learn'],
};

function downloadForMaven() {
  if (NEEDS.maven()) return;
  const dir = mkdtempSync(join(tmpdir(), 'pawl-maven-'));
  for (const [path, text] of Object.entries(MAVEN_FILES_WITH_JACOCO)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  const { status } = run(dir, 'mvn', '--batch-mode', '--quiet', `-Dmaven.repo.local=${MAVEN_REPOSITORY}`, 'test');
  if (status === 0) writeFileSync(join(MAVEN_REPOSITORY, 'complete'), '');
  rmSync(dir, { recursive: true });
}

/** pawl begins each project's cache from the user's, so this saves every Go test from compiling the standard library. */
function warmGoCache() {
  spawnSync('go', ['test', '-run', 'NoTest', '-cover', 'unicode/utf16'], { stdio: 'ignore' });
}

function installFromNpm() {
  if (changedAt(join(TOOLS, '.package-lock.json')) >= changedAt(join(TOOLS, '../package-lock.json'))) return;
  // The lockfile lacks OpenCode's builds for some systems, which `npm ci` refuses. This keeps to its versions too.
  run(join(TOOLS, '..'), 'npm', 'install', '--no-save', '--ignore-scripts', '--no-audit', '--no-fund');
}

function installVirtualenvs() {
  for (const [need, [venv, ...packages]] of Object.entries(VIRTUALENVS)) {
    if (NEEDS[need]()) continue;
    run(ROOT, 'python3', '-m', 'venv', venv);
    run(ROOT, join(venv, 'bin/python'), '-m', 'pip', 'install', '--quiet', ...packages);
  }
}

const INSTALLERS = { npm: installFromNpm, python: installVirtualenvs, maven: downloadForMaven, go: warmGoCache };

/** Installs what can be installed, and says what the tests will have to leave out. In CI nothing may be. */
export default function install({ provide }) {
  if (!isQuickRun) for (const installer of Object.values(INSTALLERS)) installer();
  const isLeftOut = (name) => (isQuickRun && name !== 'sandbox') || !NEEDS[name]();
  const missing = Object.keys(NEEDS).filter(isLeftOut);
  if (missing.length > 0 && process.env.CI) throw new Error(`CI needs these, and lacks them: ${missing.join(', ')}`);
  provide('missing', missing);
  return () => {
    if (missing.length > 0) console.warn(`Left out: the tests that need ${missing.join(', ')}.`);
    if (isQuickRun)
      console.warn(
        'So were the end-to-end tests that tests/support/tiers.js does not list. To run all: npm run test:all',
      );
  };
}

// `.ci/run` starts the installers by name, beside its other downloads.
if (process.argv[1] === import.meta.filename) for (const name of process.argv.slice(2)) INSTALLERS[name]();
