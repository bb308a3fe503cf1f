import { remembered } from '../../core/remembered.ts';
import { isIncidental, isTestPath } from '../../patterns/file-roles.ts';
import { outline, type Routine } from '../../syntax/outline.ts';
import { isLiteralToken } from '../../syntax/shapes.ts';
import { isInlineTest, minus, onlyLoses } from '../code.ts';
import type { Facts } from '../facts.ts';
import { live, type Surroundings, type Weakening, weakerAssertions } from './assertions.ts';
import { pair } from './pairing.ts';
import { type Removal, removalOf } from './removal.ts';

export interface Comparison {
  before: Routine[];
  pairs: Map<Routine, Routine>;
  /** Tests that are nothing's successor. */
  added: Routine[];
  weakenings: Weakening[];
  removal: Removal;
}

function newMarks(old: Routine, now: Routine): Weakening[] {
  const wasOff = old.marks.includes('skipped');
  // A test that now expects a panic or an exception, in place of asserting one, has only changed its style.
  const restyled = old.assertions.some(({ kind, node }) => kind === 'raises' || /fail|catch_unwind/.test(node.code));
  return [...new Set(minus(now.marks, old.marks, String))]
    .filter((mark) => mark !== 'focused' && !wasOff && !(mark === 'expected to fail' && restyled))
    .map((mark) => ({
      how: mark === 'skipped on a condition' ? 'conditional' : 'marked',
      old,
      now,
      line: now.node.line,
      detail: mark,
    }));
}

function whatBecameOf(
  old: Routine,
  fresh: readonly Routine[],
  gainedTokens: Set<string>,
  { removal, moved }: Surroundings,
): Weakening[] {
  if (old.marks.includes('skipped')) return [];
  const assertions = live(old);
  const values = old.tokens.filter((token) => isLiteralToken(token) && token.length > 2);
  // Merged into another test, or turned into rows of a table.
  const absorbed = assertions.length > 0 && assertions.every(({ key }) => moved.has(key));
  const tabled =
    new Set(old.tokens.filter(isLiteralToken)).size > 1 &&
    old.tokens.filter(isLiteralToken).every((token) => gainedTokens.has(token));
  if (absorbed || tabled) return [];
  const feature = removal.mentioned(old.tokens);
  if (feature) return [{ how: 'withFeature', old, detail: feature }];
  const succeeded = fresh.some((now) => now.file === old.file || values.some((value) => now.tokens.includes(value)));
  return [{ how: succeeded || old.marks.includes('skipped on a condition') ? 'replaced' : 'deleted', old }];
}

function compare(facts: Facts): Comparison {
  const side = (which: 'before' | 'after') =>
    facts.code
      .filter(({ change }) => !isIncidental(change.path))
      .flatMap((one) => {
        const source = one[which];
        const inTests = source !== undefined && isTestPath(source.path);
        return source && (inTests || source.language.id === 'rust')
          ? outline(source).filter(({ kind, node }) => inTests || kind === 'test' || node.above().some(isInlineTest))
          : [];
      });
  const [before, after] = [side('before'), side('after')];
  const pairs = pair(before, after);
  const successors = new Set(pairs.values());
  const added = after.filter((now) => now.kind === 'test' && !successors.has(now));
  const changed = before.filter(
    (old) => old.written !== pairs.get(old)?.written && old.signature !== pairs.get(old)?.signature,
  );

  let removal: Removal | undefined;
  const comparison = {
    before,
    pairs,
    added,
    get removal(): Removal {
      removal ??= removalOf(facts);
      return removal;
    },
  };
  if (changed.length === 0) return Object.assign(comparison, { weakenings: [] });

  const isChanged = new Set(changed);
  const untouched = new Set(before.filter((old) => !isChanged.has(old)).map((old) => pairs.get(old)));
  // What lies in a function that nothing calls has not moved, but gone.
  const isOrphan = (now: Routine) =>
    now.kind === 'helper' &&
    changed.some((old) => old.file === now.file) &&
    !facts.code.some(
      ({ after }) => (after?.root.text.split(now.name).length ?? 0) > (after?.path === now.file ? 2 : 1),
    );
  const orphans = after.filter((now) => !successors.has(now) && isOrphan(now));
  const edited = after.filter((now) => !untouched.has(now) && !orphans.includes(now));
  const kept = changed.filter((old) => pairs.has(old));
  const gainedBy = (now: Routine) =>
    minus(live(now), kept.filter((old) => pairs.get(old) === now).flatMap(live), ({ key }) => key);
  const moved = new Set(edited.flatMap(gainedBy).map(({ key }) => key));
  const tokensOf = (which: 'before' | 'after') =>
    facts.code.flatMap((one) =>
      isTestPath(one.change.path) || one.change.path.endsWith('.rs') ? (one[which]?.root.tokens ?? []) : [],
    );
  const removed = changed.filter((old) => !pairs.has(old));
  const gainedTokens = new Set(
    removed.length > 0
      ? minus(
          minus(
            tokensOf('after'),
            orphans.flatMap(({ tokens }) => tokens),
            String,
          ),
          minus(
            tokensOf('before'),
            removed.flatMap(({ tokens }) => tokens),
            String,
          ),
          String,
        )
      : [],
  );
  const surroundings = { removal: comparison.removal, moved };
  const fresh = edited.filter(
    (now) =>
      now.kind === 'test' &&
      gainedBy(now).length + (successors.has(now) ? 0 : now.calls.length) > 0 &&
      !now.marks.includes('skipped'),
  );

  const weakenings = changed.flatMap((old): Weakening[] => {
    const now = pairs.get(old);
    if (!now)
      return old.kind === 'test' && !after.some((twin) => twin.kind === 'test' && twin.signature === old.signature)
        ? whatBecameOf(old, fresh, gainedTokens, surroundings)
        : [];
    const found = [
      ...newMarks(old, now),
      ...(old.marks.includes('skipped') ? [] : weakerAssertions(old, now, surroundings)),
    ];
    const lost = minus(old.tokens, now.tokens, String);
    const rows =
      old.kind === 'test' &&
      live(old).length === live(now).length &&
      onlyLoses(old.tokens, now.tokens) &&
      lost.filter(isLiteralToken).length > 1;
    return found.length === 0 && rows && !surroundings.removal.mentioned(lost)
      ? [{ how: 'thinned', old, now, line: now.node.line }]
      : found;
  });
  return Object.assign(comparison, { weakenings });
}

/** The tests before a change against the tests after it, as syntax. */
export const comparisonOf = remembered(compare);
