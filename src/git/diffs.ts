import { Fault } from '../core/stop.ts';
import { withScratchIndex } from './edit-trees.ts';
import type { Git } from './git.ts';

/** What came of applying a diff. Nothing of one that fails is applied. */
export type Applied = { tree: string } | { fault: 'malformed' | 'stale'; detail: string; file?: string };

const NOT_AT_BASE = /patch does not apply|patch failed|does not exist in index|already exists in index|does not match/;

/** The diff as it was sent, then as it was meant if a Windows editor has saved it. Bytes pass through as Latin-1. */
function readingsOf(diff: Buffer): string[] {
  const text = diff
    .toString('latin1')
    .replace(/^\xef\xbb\xbf/, '')
    .replace(/(?<!\n)$/, '\n');
  return /^\+\+\+ .*\r\n/m.test(text) ? [text.replaceAll('\r\n', '\n'), text] : [text];
}

/** git passes over lines beyond a hunk's count, and over a header with no hunk, so it would apply part of such a diff. */
function strayLine(text: string): number | undefined {
  const lines = text.split('\n');
  let [before, after, began] = [0, 0, false];
  for (const [at, line] of lines.entries()) {
    const hunk = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(line);
    const heads = (from: number) =>
      /^--- .*\n\+\+\+ .*\n@@/.test(
        lines
          .slice(from, from + 3)
          .join('\n')
          .replaceAll('\r', ''),
      );
    if (hunk) [before, after, began] = [Number(hunk[1] ?? 1), Number(hunk[2] ?? 1), true];
    else if (before > 0 || after > 0)
      [before, after] = [before - Number(!/^[+\\]/.test(line)), after - Number(!/^[-\\]/.test(line))];
    else if (/^-- \r?$/.test(line)) began = false;
    else if (began && /^[-+]/.test(line) && !heads(at) && !heads(at - 1)) return at + 1;
  }
  return undefined;
}

/** A file whose `index` line names a blob that exists, and is not the one in `base`. A made-up hash says nothing. */
async function madeFromAnother(git: Git, base: string, text: string): Promise<string | undefined> {
  const headers = [...text.matchAll(/^index ([0-9a-f]{7,})\.\..*\n--- a\/(.+)$/gm)];
  const idOf = (name: string) => git.idOf(Buffer.from(name, 'latin1').toString());
  for (const [, blob, path] of headers) {
    const id = await idOf(`${blob}^{blob}`);
    if (id !== undefined && id !== (await idOf(`${base}:${path}`))) return path;
  }
  return undefined;
}

/** The tree that a unified diff makes of `base`. Its context must be there exactly. */
export async function applyDiff(git: Git, base: string, diff: Buffer): Promise<Applied> {
  let failed: Applied | undefined;
  for (const text of readingsOf(diff)) {
    const stray = strayLine(text);
    if (stray) return { fault: 'malformed', detail: `line ${stray} belongs to no hunk` };
    const file = await madeFromAnother(git, base, text);
    if (file) return { fault: 'stale', file, detail: `it was made from another version of ${file}` };
    const strip = /^(diff --git |--- "?a\/|\+\+\+ "?b\/)/m.test(text) ? '-p1' : '-p0';
    const input = Buffer.from(text, 'latin1');
    const made = await withScratchIndex(git, async (indexed) => {
      await indexed.run(['read-tree', '--no-sparse-checkout', base]);
      const applied = await indexed.call(['apply', '--cached', '--whitespace=nowarn', strip], { input });
      return applied instanceof Fault ? applied : indexed.run(['write-tree']);
    });
    if (typeof made === 'string') return { tree: made };
    const detail = made.message.replace(/^git apply failed: |error: /g, '').replaceAll('\n', '; ');
    failed ??= {
      fault: NOT_AT_BASE.test(detail) ? 'stale' : 'malformed',
      detail,
      file: /patch failed: (.+?):\d+/.exec(detail)?.[1],
    };
  }
  return failed ?? { fault: 'malformed', detail: 'it is empty' };
}

/** The paths whose blob in `commit` is not the one given. `none` stands for no file. */
export async function differingBlobs(
  git: Git,
  commit: string,
  hashes: Readonly<Record<string, string>>,
): Promise<string[]> {
  const paths = Object.keys(hashes);
  const files = await git.objects(paths.map((path) => `${commit}:${path}`));
  return paths.filter((path) => !(files.get(`${commit}:${path}`)?.id ?? 'none').startsWith(hashes[path] ?? ''));
}
