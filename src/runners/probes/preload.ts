// Loaded into every Node process of a suite. When that process turns out to be a test runner, it asks for a report.
import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { isMainThread } from 'node:worker_threads';
import type { Reported } from '../runner.ts';
import { readRequest } from './request.ts';

const { PAWL_REPORTS: reports = '', PAWL_NODE_OPTIONS: ownOptions = '' } = process.env;

/** What the tests themselves start is none of pawl's business, and must not add to the report. */
function withdraw(): void {
  process.env.NODE_OPTIONS = process.env.NODE_OPTIONS?.replace(ownOptions, '') ?? '';
  delete process.env.PAWL_REPORTS;
  delete process.env.PAWL_NODE_OPTIONS;
}

const LINGER_MS = 2000;

/**
 * A test that fails often never closes its server, and Mocha and Jest then wait for that for ever. So a runner is ended soon
 * after it has reported a failure. One whose tests all pass is left alone: the project's own suite would hang too.
 */
function endOnceFailed(report: string): void {
  let hasFailed = false;
  setInterval(() => {
    if (hasFailed) process.exit(1);
    hasFailed = existsSync(report) && readFileSync(report, 'utf8').includes('"status":"failed"');
  }, LINGER_MS).unref();
}

function begin(runner: string): string {
  const file = join(reports, `${runner}-${process.hrtime.bigint()}.json`);
  writeFileSync(file, '');
  withdraw();
  return file;
}

/** Takes out the command's own options that match. Any of them may have a value as its next word, if that matches too. */
function dropOptions(option: RegExp, value: RegExp): void {
  const isValue = (word: string, before = '') => option.test(before) && !before.includes('=') && value.test(word);
  process.argv = process.argv.filter((word, at, all) => !option.test(word) && !isValue(word, all[at - 1]));
}

/** Options go before a `--`, and replace any of the command's own that would stop the run at its first failure. */
function addOptions(...options: string[]): void {
  dropOptions(/^--bail(=|$)/, /^\d+$/);
  const end = process.argv.includes('--') ? process.argv.indexOf('--') : process.argv.length;
  process.argv.splice(end, 0, ...options);
}

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

const namePattern = (titles: readonly string[]): string => `(${titles.map(escaped).join('|')})$`;

/** The options that make Vitest or Jest run only what was asked for. A threshold on coverage would fail such a run. */
function selecting(noCoverage: string, asFilter: (path: string) => string): string[] {
  const { files, titles } = readRequest(reports);
  if (!files) return [];
  // Vitest crashes on an option that is given twice.
  dropOptions(
    /^--(no-)?(passWithNoTests|pass-with-no-tests|coverage(\.enabled)?|collectCoverage)(=|$)/,
    /^(true|false)$/,
  );
  const hasOwnPattern = process.argv.some((word) => /^(-t|--testNamePattern|--test-name-pattern)(=|$)/.test(word));
  const named = titles && !hasOwnPattern ? [`--testNamePattern=${namePattern(titles)}`] : [];
  return [...named, '--passWithNoTests=true', noCoverage, ...[...files, 'no file is chosen'].map(asFilter)];
}

interface MochaSuite {
  tests: MochaTest[];
  suites: MochaSuite[];
}

/** Every file is still loaded, since any may have hooks or set-up that the chosen tests need. */
function prune(suite: MochaSuite, wanted: (test: MochaTest) => boolean): void {
  suite.tests = suite.tests.filter(wanted);
  for (const inner of suite.suites) prune(inner, wanted);
}

interface MochaTest {
  type: string;
  title: string;
  file?: string;
  /** Mocha has had it since version 4. */
  titlePath?(): string[];
  fullTitle(): string;
}

function watchMocha(script: string): void {
  const file = begin('mocha');
  endOnceFailed(file);
  const tests: Reported[] = [];
  const folder = script.replace(/\/(bin\/[^/]+|lib\/cli\/[^/]+)$/, '');
  const { Runner } = createRequire(script)(folder);
  const { emit, run } = Runner.prototype;
  const { files, titles } = readRequest(reports);
  Runner.prototype.run = function (this: { suite: MochaSuite }, ...given: unknown[]) {
    Runner.prototype.run = run;
    if (files) prune(this.suite, ({ file = '', title }) => files.includes(file) && (titles?.includes(title) ?? true));
    return run.apply(this, given);
  };
  let ran = false;
  let depth = 0;
  Runner.prototype.emit = function (this: unknown, event: string, test: MochaTest, error?: Error, ...rest: unknown[]) {
    const status = ({ pass: 'passed', fail: 'failed', pending: 'skipped' } as const)[event];
    if (event === 'start') [ran, depth] = [true, depth + 1];
    if (status && depth === 1) {
      const message =
        error && (error.stack?.includes(error.message) ? error.stack : `${error.message}\n${error.stack}`);
      tests.push({ titles: test.titlePath?.() ?? [test.fullTitle()], file: test.file, status, message });
    }
    if (event === 'end' && --depth === 0) writeFileSync(file, JSON.stringify(tests));
    return emit.call(this, event, test, error, ...rest);
  };
  // Mocha loads every file before it runs a test, so one that can't be loaded ends it with nothing run.
  process.on('exit', () => ran || writeFileSync(file, '[]'));
  // Before version 6 it has no `lib/cli`, and refuses this option.
  addOptions(...(existsSync(join(folder, 'lib/cli')) ? ['--no-bail'] : []));
}

const PACKAGE_FOLDER = /^.*\/node_modules\/(@[^/]+\/)?[^/]+/;

/** A package may be installed under another name, so its own manifest says what it is. */
function underOwnName(script: string): string {
  const [folder] = PACKAGE_FOLDER.exec(script) ?? [];
  const manifest = folder && join(folder, 'package.json');
  return manifest && existsSync(manifest) ? script.replace(PACKAGE_FOLDER, `/${require(manifest).name}`) : script;
}

function recognise(script: string): void {
  const path = underOwnName(script);
  if (process.env.NODE_TEST_CONTEXT) {
    // A file that was not chosen may have been started before the reporter could see to it.
    if (readRequest(reports).files?.includes(script) === false) process.exit(0);
    withdraw();
  } else if (/\/vitest\/(vitest\.mjs|dist\/cli\.m?js)$/.test(path)) {
    const shown = process.argv.some((word) => word.startsWith('--reporter')) ? [] : ['--reporter=default'];
    dropOptions(/^--outputFile(\.json)?(=|$)/, /./);
    addOptions(
      ...shown,
      '--reporter=json',
      `--outputFile.json=${begin('vitest')}`,
      '--bail=0',
      ...selecting('--coverage.enabled=false', String),
    );
  } else if (/\/(jest|jest-cli)\/bin\/jest\.js$|\/react-scripts\/scripts\/test\.js$/.test(path)) {
    const file = begin('jest');
    endOnceFailed(file);
    dropOptions(/^--outputFile(=|$)/, /./);
    addOptions(
      '--json',
      `--outputFile=${file}`,
      '--testLocationInResults',
      '--bail=0',
      ...selecting('--coverage=false', escaped),
    );
  } else if (/\/mocha\/(bin\/_?mocha(\.c?js)?|lib\/cli\/cli\.c?js)$/.test(path)) {
    mocha(script);
  } else if (path === '/turbo/bin/turbo') {
    // No variable tells Turborepo to go on after a package's tests fail.
    dropOptions(/^--continue(=|$)/, /^$/);
    addOptions('--continue');
  } else if (/^\/nx\/(dist\/)?bin\/run-executor\.js$/.test(path)) {
    watchJestAsLibrary();
  }
}

/** Mocha's launcher runs the tests itself, or starts a second Node for them. Only the one that runs them reports. */
function mocha(script: string): void {
  const children = require('node:child_process');
  const { spawn } = children;
  const inherited = { PAWL_REPORTS: reports, PAWL_NODE_OPTIONS: ownOptions, NODE_OPTIONS: process.env.NODE_OPTIONS };
  children.spawn = (program: string, args: unknown, options?: object) => {
    const relaunch =
      Array.isArray(args) &&
      args.some((word) => /\/mocha\/(lib\/cli\/cli(\.c?js)?|bin\/_mocha)$/.test(underOwnName(word)));
    return spawn(program, args, relaunch ? { ...options, env: { ...process.env, ...inherited } } : options);
  };
  watchMocha(script);
}

/** Nx's executor calls Jest as a library, with its options as an object. */
function watchJestAsLibrary(): void {
  const modules = require('node:module');
  const load = modules._load;
  modules._load = (name: string, ...rest: unknown[]) => {
    const loaded = load(name, ...rest);
    if (name !== 'jest') return loaded;
    const runCLI = (given: object, projects: unknown) => {
      const { files, titles } = readRequest(reports);
      const chosen = files && {
        _: [...files, 'no file is chosen'].map(escaped),
        ...(titles && { testNamePattern: namePattern(titles) }),
        passWithNoTests: true,
        coverage: false,
      };
      const report = { json: true, outputFile: begin('jest'), testLocationInResults: true, bail: 0 };
      return loaded.runCLI({ ...given, ...report, ...chosen }, projects);
    };
    return { ...loaded, runCLI };
  };
}

function entryScript(): string {
  try {
    return realpathSync(process.argv[1] ?? '');
  } catch {
    return '';
  }
}

if (reports && isMainThread) recognise(entryScript());
