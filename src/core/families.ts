// The reviewed rules by which a command's failure gets its family. Nothing else ever gives it one.
import { anyOf } from '../patterns/regexp.ts';
import { sha256 } from './hash.ts';
import { head } from './text.ts';

interface Family {
  sign: RegExp;
  /** What a lesson drawn from it says first. */
  advice: string;
}

/** The first whose sign is on any line wins, so causes stand before the symptoms that follow from them. */
export const FAMILIES: Record<string, Family> = {
  'port-in-use': {
    sign: /EADDRINUSE|address already in use|port \S+ is (already )?(in use|allocated)|BindException/i,
    advice: 'Listen on port 0, and close each server when its test ends.',
  },
  'out-of-memory': {
    sign: /out of memory|OutOfMemoryError|\bMemoryError|cannot allocate memory|memory allocation of/i,
    advice: 'Work on the data in pieces, and look for a loop that never ends.',
  },
  'disk-full': {
    sign: /ENOSPC|no space left on device|disk quota exceeded/i,
    advice: 'Remove large temporary files as the work goes.',
  },
  'missing-module': {
    sign: anyOf(
      [
        /cannot find (module|package)|MODULE_NOT_FOUND|(failed to|could not|can't) resolve (import|["'])/,
        /ModuleNotFoundError|No module named/,
        /no required module provides|unresolved import|can't find crate|package \S+ does not exist|cannot load such file/,
      ],
      'i',
    ),
    advice: 'Import only what the project has, by the path and extension that its other files use.',
  },
  'missing-command': {
    sign: /command not found|: not found$|executable file not found|Missing script|No rule to make target/i,
    advice: "Run tools through the project's own scripts.",
  },
  'syntax-error': {
    sign: /SyntaxError|IndentationError|syntax error|ParseError|Parse error|error TS1\d{3}\b|error: expected (one of|`)|';' expected/,
    advice: 'Run the file once before you hand it in.',
  },
  'missing-name': {
    sign: /ReferenceError|NameError|ImportError: cannot import name|does not provide an export|: undefined: \w|cannot find (symbol|function|value|type|name)/i,
    advice: 'Check each name against the file that defines it.',
  },
  'type-error': {
    sign: /TypeError|AttributeError|error TS\d+|mismatched types|incompatible type|cannot use .* as .* value|ClassCastException|NullPointerException|nil pointer dereference/i,
    advice: 'Check what each value can be, missing ones too, and run the type checker.',
  },
  permission: {
    sign: /EACCES|EPERM|EROFS|permission denied|read-only file system|operation not permitted/i,
    advice: 'Write only in the worktree and the temp folder.',
  },
  network: {
    sign: /ECONN(REFUSED|RESET)|ENOTFOUND|EAI_AGAIN|connection (refused|reset)|could not resolve host|name or service not known|no such host|UnknownHostException/i,
    advice: 'Have each test start the service that it needs, or stand in for it.',
  },
  'missing-file': {
    sign: /ENOENT|FileNotFound|no such file or directory|NoSuchFileException/i,
    advice: 'Build paths from the file that uses them, and make what a test reads.',
  },
  'time-out': {
    sign: /timed out|timeout (of \S+ )?exceeded|exceeded timeout|deadline exceeded|TimeoutError|TimeoutException|Timeout >|fell silent/i,
    advice: 'Await each promise, close what is opened, and never wait on the real clock.',
  },
  crash: {
    sign: /segmentation fault|SIG(SEGV|ABRT|BUS)|core dumped|stack overflow|Maximum call stack|RecursionError|StackOverflowError|crashed or was killed/i,
    advice: 'Look for recursion with no end.',
  },
  lint: {
    sign: /\d+ problems? \(\d+ errors?|would (be )?reformat|Code style issues|\blint\/\w+\/|clippy::|:\d+:\d+: [EFW]\d{3}\b|^Diff in /i,
    advice: "Run the project's formatter and linter before you hand in.",
  },
  assertion: {
    sign: /Assertion(Failed)?Error|ERR_ASSERTION|assertion .*failed|^E +assert|^\s*Expected( values|:)|expect\(received\)|expected:? .* (but|to) |\bgot .* want\b|DID NOT RAISE/i,
    advice: 'Read what the failing test expects, and run it before you hand in.',
  },
};

export interface Failure {
  family: string;
  /** The same for the same failure in another file, on another line or at another time. */
  fingerprint: string;
  /** The line that tells most, as it was. */
  sample: string;
}

/** A line less its paths, numbers and times. A package's name stays, since that tells two failures apart. */
export const gistOf = (line: string): string =>
  line
    .replace(
      /(?<![\w@/.-])(?:file:\/\/|[A-Z]:)?[\w.~-]*(?:[/\\][\w.@~-]+)+|\b[\w-]+\.(?:[cm]?[jt]sx?|py|go|rs|java|rb|php|cs|json|ya?ml|toml|txt|md|log|sh)\b/g,
      '§',
    )
    .replace(/\b(?:0x)?(?=[0-9a-f-]*\d)[0-9a-f-]{6,}\b|\d+(?:[.,:T-]\d+)*(?:Z| ?(?:ms|s|sec|min)\b)?/gi, '#')
    .replace(/\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b/g, '#')
    .replace(/[§#](?:[\s:()]*[§#])*/g, '#')
    .replace(/\s+/g, ' ')
    .trim();

export const failureOf = (family: string, gist: string, sample: string): Failure => ({
  family,
  fingerprint: sha256(`${family} ${gist}`).slice(0, 8),
  sample: head(sample.trim(), 200),
});

/** What fits no rule is `unknown`, and is known again by its last line. */
export function classify(output: string): Failure {
  const lines = output
    .slice(-20_000)
    .split('\n')
    .map((line) => line.slice(0, 500));
  for (const [family, { sign }] of Object.entries(FAMILIES)) {
    const line = lines.find((one) => sign.test(one));
    if (line !== undefined) return failureOf(family, gistOf(line), line);
  }
  const last = lines.findLast((line) => line.trim() !== '') ?? '';
  return failureOf('unknown', gistOf(last), last);
}
