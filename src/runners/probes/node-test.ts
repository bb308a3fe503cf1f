// A reporter for node:test that prints nothing, and leaves a result per test for pawl.
import { ChildProcess } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { TestEvent } from 'node:test/reporters';
import { fileURLToPath } from 'node:url';
import type { Reported } from '../runner.ts';
import { readRequest } from './request.ts';

const report = join(process.env.PAWL_REPORTS ?? '', `node-${process.hrtime.bigint()}.json`);
writeFileSync(report, '');
const { files: chosen } = readRequest(process.env.PAWL_REPORTS ?? '');

// node:test starts a process for each file. For one that was not chosen, a shell that does nothing is far quicker than Node.
if (
  chosen &&
  process.execArgv.includes('--test') &&
  !process.execArgv.some((word) => word.endsWith('isolation=none'))
) {
  const start = Reflect.get(ChildProcess.prototype, 'spawn');
  Reflect.set(ChildProcess.prototype, 'spawn', function (this: ChildProcess, options: { args: string[] }) {
    const isChosen = chosen.includes(resolve(options.args.at(-1) ?? ''));
    return start.call(this, isChosen ? options : { ...options, file: '/bin/sh', args: ['sh', '-c', ':'] });
  });
}

const pathOf = (file = ''): string => (file.startsWith('file:') ? fileURLToPath(file) : file);

function describe(error: Error): string {
  const cause = error.cause ?? error;
  if (!(cause instanceof Error)) return String(cause);
  return cause.stack?.includes(cause.message) ? cause.stack : `${cause.name}: ${cause.message}\n${cause.stack}`;
}

// biome-ignore lint/correctness/useYield: node:test wants a generator, and this one has nothing to print
export default async function* reporter(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  const tests: Reported[] = [];
  const titles: string[] = [];
  const stderr = new Map<string, string>();
  for await (const { type, data } of events) {
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    if (type === 'test:stderr') {
      const file = resolve(pathOf(data.file));
      stderr.set(file, ((stderr.get(file) ?? '') + data.message).slice(-20_000));
    }
    if (type !== 'test:pass' && type !== 'test:fail') continue;

    const error = 'error' in data.details ? data.details.error : undefined;
    const file = pathOf(data.file) || undefined;
    const wholeFile = data.nesting === 0 && file === resolve(data.name);
    const forSubtests = error !== undefined && 'failureType' in error && error.failureType === 'subtestsFailed';
    if (wholeFile) {
      // A plain script is a test. A file of node:test cases that reported none of them is not.
      if (error && !forSubtests)
        tests.push({ titles: [], file, status: 'unloaded', message: stderr.get(file) ?? describe(error) });
      else if (!error && (chosen?.includes(file) ?? true) && !readFileSync(file, 'utf8').includes('node:test'))
        tests.push({ titles: [], file, status: 'passed' });
    } else if (data.details.type !== 'suite' || (error && !forSubtests)) {
      const skipped = (data.skip ?? data.todo ?? false) !== false;
      tests.push({
        titles: [...titles.slice(0, data.nesting), data.name],
        file,
        line: data.line,
        status: skipped ? 'skipped' : !error ? 'passed' : data.details.type === 'suite' ? 'unloaded' : 'failed',
        message: error && describe(error),
      });
    }
  }
  writeFileSync(report, JSON.stringify(tests));
}
