import { posix } from 'node:path';
import type { DriftPlan } from '../outputs/drift.ts';
import { isIncidental, isTestPath } from '../patterns/file-roles.ts';
import type { Ask } from '../prose/ask/ask.ts';
import { plainName, wordsIn } from '../prose/words.ts';
import { grammarOf } from '../syntax/registry.ts';
import type { Declaration } from './declarations/declaration.ts';
import type { Corpus } from './facts/corpus.ts';
import type { Link } from './links/evidence.ts';
import type { ScannedPromise } from './scan.ts';

const unique = (paths: readonly string[]): string[] => [...new Set(paths)];
const stemOfFile = (path: string): string => posix.basename(path).replace(/\.\w+$/, '');
const subjectOf = (test: string): string =>
  plainName(stemOfFile(test).replace(/^test[_-]|[._-](test|spec)$|Tests?$/, ''));

function commonest(values: readonly string[]): string | undefined {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** The test file of a source file: the one that there is, or a new one named and placed as the project's others are. */
function testFor({ files }: Corpus, source: string): string {
  const { dir, name, ext } = posix.parse(source);
  const tests = files
    .map(({ path }) => path)
    .filter(
      (path) =>
        isTestPath(path) &&
        posix.extname(path).replace(/^\.[cm]?[jt]sx?$/, '.js') === ext.replace(/^\.[cm]?[jt]sx?$/, '.js'),
    );
  const own = tests.filter((path) => subjectOf(path) === plainName(name));
  const existing = own.find((path) => posix.dirname(path) === dir) ?? own[0];
  if (existing) return existing;
  if (ext === '.go') return posix.join(dir, `${name}_test.go`);
  if (ext === '.java') return posix.join(dir.replace('src/main/', 'src/test/'), `${name}Test.java`);
  const usual: Record<string, string> = {
    '.py': 'tests/test_§.py',
    '.rs': 'tests/§.rs',
    '.rb': 'test/§_test.rb',
    '.php': 'tests/§Test.php',
    '.cs': 'tests/§Tests.cs',
  };
  const shapes = tests
    .filter((path) => /^test[_-]|[._-](test|spec)$|Tests?$/.test(stemOfFile(path)))
    .map((path) => {
      const beside = files.some(
        (other) => posix.dirname(other.path) === posix.dirname(path) && !isTestPath(other.path),
      );
      return posix.join(
        beside ? dir : posix.dirname(path),
        posix.basename(path).replace(/^(test[_-])?.*?([._-](?:test|spec)|Tests?)?(\.\w+)$/, '$1§$2$3'),
      );
    });
  return (commonest(shapes) ?? usual[ext] ?? `test/§.test${ext}`).replace('§', name);
}

/** Where work belongs that names no file: where its names are defined, or what it speaks of, or else anywhere in the source. */
function homeOf(corpus: Corpus, ask: Ask, { context }: Declaration, { near }: Link): { files: string[]; like: string } {
  const source = corpus.files.map(({ path }) => path).filter((path) => !isTestPath(path) && !isIncidental(path));
  const hosts = [
    ...ask.names.flatMap(({ text, of, wanted }) => of ?? (wanted && ask.direct ? [] : text)),
    ...ask.words.filter(({ led, kind }) => led && !kind).map(({ text }) => text),
  ];
  const defined = hosts.flatMap((host) =>
    corpus
      .sightings(host)
      .filter(({ unit, fact }) => !unit.test && unit.name === fact[0])
      .map(({ unit }) => unit.file),
  );
  const mentioned = new Set([...ask.words.map(({ text }) => text), ...context.flatMap(wordsIn)]);
  const [found] = [
    defined,
    source.filter((path) => mentioned.has(stemOfFile(path).toLowerCase())),
    near.slice(0, 1).map(({ unit }) => unit.file),
  ].filter(({ length }) => length > 0);
  if (found?.[0]) return { files: unique(found).slice(0, 3), like: found[0] };
  const dir = commonest(source.map((path) => posix.dirname(path))) ?? 'src';
  const ext = commonest(source.map((path) => posix.extname(path))) ?? '.js';
  const name =
    [...ask.names.flatMap(({ text }) => wordsIn(text)), ...ask.words.map(({ text }) => text)].slice(0, 2).join('_') ||
    'feature';
  return { files: [dir === '.' ? `*${ext}` : `${dir}/**`], like: posix.join(dir, `${name}${ext}`) };
}

export function planOf(corpus: Corpus, declaration: Declaration, ask: Ask, link: Link): DriftPlan {
  const { id, source, line, text: title } = declaration;
  const named = ask.paths.filter((path) => !isTestPath(path));
  const home = named[0]
    ? { files: named, like: named.find(grammarOf) ?? named[0] }
    : homeOf(corpus, ask, declaration, link);
  const namedTests = ask.paths.filter(isTestPath);
  const testable = grammarOf(home.like) !== undefined || !/\.\w+$/.test(home.like);
  const tests = namedTests.length > 0 ? namedTests : testable ? [testFor(corpus, home.like)] : [];

  const shape = (): Pick<DriftPlan, 'kind' | 'files' | 'tests' | 'acceptance' | 'allow'> => {
    const where = link.evidence[0] ? ` The code is in ${link.evidence[0].file}, and stays as it is.` : '';
    if (link.lacks === 'test')
      return {
        kind: 'chore',
        files: [],
        tests,
        allow: [],
        acceptance: `Write the test alone, and make it assert this behaviour.${where}`,
      };
    if (ask.act === 'remove' || ask.act === 'rename') {
      const users = ask.names
        .filter(({ wanted }) => wanted)
        .flatMap(({ text }) => corpus.sightings(text).map(({ unit }) => unit.file));
      const all = unique([...ask.paths, ...link.near.map(({ unit }) => unit.file), ...users]);
      const [own, others] = [all.filter(isTestPath), all.filter((path) => !isTestPath(path))];
      const allow = own.length > 0 && ask.act === 'remove' ? ['weakened-tests'] : [];
      return {
        kind: 'chore',
        files: others.length > 0 ? others : home.files,
        tests: own,
        allow,
        acceptance: 'The old name or path is gone from the code, and all else works as before.',
      };
    }
    if (ask.act === 'create' || tests.length === 0)
      return {
        kind: 'chore',
        files: home.files,
        tests: namedTests,
        allow: [],
        acceptance: `${home.files.join(', ')} is as this asks.`,
      };
    const acceptance = `${home.files.join(', ')} does this, under the names that it gives, and a test in ${tests.join(', ')} shows it.`;
    return { kind: 'feature', files: home.files, tests, allow: [], acceptance };
  };
  const plan = shape();
  const { size, blob } = corpus.snapshot;
  const read = [...plan.files, ...plan.tests].filter((path) => !path.includes('*') && /\.\w+$/.test(path));
  return {
    id,
    source,
    line,
    title,
    ...plan,
    acceptance: `${title}\n\n${plan.acceptance}`,
    hashes: Object.fromEntries(read.map((path) => [path, size(path) === undefined ? null : blob(path)])),
  };
}

/** Where `--prove` has seen tests fail, they are the task's. */
export function withRedTests(plan: DriftPlan, { red }: ScannedPromise): DriftPlan {
  if (!red) return plan;
  const hashes = Object.entries(plan.hashes).filter(([path]) => plan.files.includes(path));
  const acceptance = `${plan.title}\n\nThe tests in ${red.files.join(', ')} fail today, and are to pass.`;
  return {
    ...plan,
    kind: 'feature',
    tests: red.files,
    redTests: red.patch,
    acceptance,
    hashes: Object.fromEntries(hashes),
  };
}
