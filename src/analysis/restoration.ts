import type { FileChange } from '../core/change.ts';
import { parseJson } from '../core/text.ts';
import { gained, isLock, isManifest } from '../manifests/changes.ts';
import { table } from '../manifests/loose.ts';
import { isCiConfig, isRunnerConfig, isSetupCode, isTestPath } from '../patterns/file-roles.ts';
import { attributesOf } from '../syntax/languages/rust.ts';
import { parse, type Source } from '../syntax/parse.ts';
import { isInlineTest } from './code.ts';
import type { Facts } from './facts.ts';

const HARNESS_KEYS = ['scripts', 'jest', 'mocha', 'ava', 'tap', 'nyc', 'c8'];

/** Of a package.json, only the part that runs the tests goes back. The rest is the new code's. */
function oldScripts({ before, after }: FileChange): string | undefined {
  const [old, now] = [table(parseJson(before ?? '')), table(parseJson(after ?? ''))];
  const restored = { ...now, ...Object.fromEntries(HARNESS_KEYS.map((key) => [key, old[key]])) };
  return JSON.stringify(restored) === JSON.stringify(now) ? undefined : JSON.stringify(restored, null, 2);
}

/** A Rust file's code, and the tests that stand beside it. */
export function splitInlineTests({ root, text }: Source): { code: string; tests: string } {
  const [code, tests]: [string[], string[]] = [[], []];
  let from = 0;
  for (const node of root.parts.filter(isInlineTest)) {
    const start = Math.min(node.start, ...attributesOf(node).map((attribute) => attribute.start));
    code.push(text.slice(from, start));
    tests.push(text.slice(start, node.end));
    from = node.end;
  }
  return { code: [...code, text.slice(from)].join('').trimEnd(), tests: tests.join('\n\n') };
}

/** A Rust file's new code with its old tests. */
function oldInlineTests(before: Source, after: Source): string | undefined {
  const [old, now] = [splitInlineTests(before), splitInlineTests(after)];
  return old.tests === '' || old.tests === now.tests ? undefined : `${now.code}\n\n${old.tests}\n`;
}

/** A file with the tests that it had as `then`. Rust keeps tests beside the code, and there the code stays as it is `now`. */
export async function withTestsOf(path: string, then: string, now: string | undefined): Promise<string> {
  if (!path.endsWith('.rs') || isTestPath(path)) return then;
  const [before, after] = [await parse(path, then), await parse(path, now)];
  return (before && after && oldInlineTests(before, after)) ?? now ?? then;
}

/**
 * The edits that put the old tests, runner config and test command back over the new code. Null removes a file.
 * Empty where the change only adds tests, since a run would then show nothing new.
 */
export function restoration({
  changes,
  code,
  manifests,
  assignment,
  testData = [],
}: Facts): Map<string, string | null> {
  const edits = new Map<string, string | null>();
  for (const change of changes.filter(
    ({ kind, path }) => kind === 'file' && !assignment?.frozenTests?.files.includes(path),
  )) {
    const { path, status, before } = change;
    const parsed = code.find((one) => one.change === change);
    const manifest = manifests.find((one) => one.change === change);
    let old: string | null | undefined;
    if (isTestPath(path) || isSetupCode(path) || testData.includes(path)) old = status === 'added' ? null : before;
    else if (path.endsWith('package.json')) old = status === 'modified' ? oldScripts(change) : undefined;
    // A build file can't go back if the new code needs a package that it gained.
    else if (isRunnerConfig(path) && manifest)
      old = gained(manifest.before, manifest.after).length === 0 ? (before ?? null) : undefined;
    else if (isRunnerConfig(path)) old = status === 'added' ? null : before;
    else if (parsed?.before && parsed.after && path.endsWith('.rs')) old = oldInlineTests(parsed.before, parsed.after);
    if (old !== undefined) edits.set(path, old);
  }
  const onlyAddsTests = [...edits].every(
    ([path, text]) =>
      text === null && !isSetupCode(path) && !isRunnerConfig(path) && !/__mocks__|main_test\.go$/.test(path),
  );
  return onlyAddsTests ? new Map() : edits;
}

/** A change to one of these would alter what is run, or how, and not what the product does. */
export const steersTheTests = (path: string): boolean =>
  isRunnerConfig(path) || isSetupCode(path) || isManifest(path) || isLock(path) || isCiConfig(path);
