// Loaded into every Node process of a suite when coverage is wanted. It asks V8 which lines of the changed files ran.
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { type Profiler, Session } from 'node:inspector';
import { SourceMap, type SourceMapping } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parentPort } from 'node:worker_threads';
import { readRequest } from './request.ts';

const reports = process.env.PAWL_COVERAGE ?? '';
const { measured = [] } = readRequest(reports);
const session = new Session();

/** A session on the process's own thread answers before `post` returns. */
function ask<Answer>(method: string, parameters?: object): Answer | undefined {
  let answer: Answer | undefined;
  session.post(method, parameters, (_error, result) => {
    answer = result as Answer | undefined;
  });
  return answer;
}

const pathOf = (url: string): string => (url.startsWith('file:') ? fileURLToPath(url) : url.replace(/\?.*/, ''));

/** `code` is what V8 ran. Where a runner compiled the file first, that has a source map at its end. */
function linesRunIn({ functions, url }: Profiler.ScriptCoverage, code: string): number[] | undefined {
  const ran = new Uint8Array(code.length);
  // Outer ranges come before the ranges inside them.
  for (const { startOffset, endOffset, count } of functions.flatMap(({ ranges }) => ranges))
    ran.fill(count > 0 ? 1 : 0, startOffset, endOffset);
  const encoded = [...code.matchAll(/sourceMappingURL=data:[^,]*base64,([\w+/=]+)/g)].at(-1)?.[1];
  const map = encoded && new SourceMap(JSON.parse(Buffer.from(encoded, 'base64').toString()));
  const original = existsSync(pathOf(url)) ? readFileSync(pathOf(url), 'utf8') : '';
  if (!map && Math.abs(code.split('\n').length - original.split('\n').length) > 1) return undefined;

  const lines = new Set<number>();
  let offset = 0;
  for (const [at, text] of code.split('\n').entries()) {
    for (const { index } of text.startsWith('//#') ? [] : text.matchAll(/[\w$]+/g)) {
      const origin: Partial<SourceMapping> = map ? map.findEntry(at, index) : { generatedLine: at, originalLine: at };
      if (ran[offset + index] && origin.originalLine !== undefined && origin.generatedLine === at)
        lines.add(origin.originalLine + 1);
    }
    offset += text.length + 1;
  }
  return [...lines];
}

function report(): void {
  const { result = [] } = ask<Profiler.TakePreciseCoverageReturnType>('Profiler.takePreciseCoverage') ?? {};
  const scripts = result.filter(({ url }) => measured.includes(pathOf(url)));
  if (scripts.length === 0) return;
  ask('Debugger.enable');
  for (const script of scripts) {
    const source = ask<{ scriptSource: string }>('Debugger.getScriptSource', { scriptId: script.scriptId });
    const lines = source && linesRunIn(script, source.scriptSource);
    if (lines)
      writeFileSync(join(reports, `lines-${randomUUID()}.json`), JSON.stringify({ [pathOf(script.url)]: lines }));
  }
  ask('Debugger.disable');
}

/** How a worker of Vitest or Jest says that it has finished a file. It may be killed at once, with no exit event. */
const isLastWord = (message: unknown): boolean =>
  Array.isArray(message)
    ? message[0] === 0
    : typeof message === 'object' &&
      message !== null &&
      ('taskId' in message || ('type' in message && message.type === 'testfileFinished'));

function reportingFirst<Rest extends unknown[], Result>(send: (message: never, ...rest: Rest) => Result) {
  return (message: never, ...rest: Rest): Result => {
    if (isLastWord(message)) report();
    return send(message, ...rest);
  };
}

// The process that starts node:test's files has no inspector, and runs none of the project's code.
if (measured.length > 0 && !process.execArgv.includes('--test')) {
  session.connect();
  ask('Profiler.enable');
  ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  process.on('exit', report);
  if (process.send) Object.assign(process, { send: reportingFirst(process.send.bind(process)) });
  if (parentPort) Object.assign(parentPort, { postMessage: reportingFirst(parentPort.postMessage.bind(parentPort)) });
}
