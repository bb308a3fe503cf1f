// Reading git's patches as text. The dashboard's page uses this too, so it imports nothing.

/** Each file's part of a patch. */
export const partsOfPatch = (patch: string): string[] => patch.split(/^(?=diff --git )/m).filter(Boolean);

const ESCAPES: Record<string, string> = { t: '\t', n: '\n', r: '\r', a: '\x07', b: '\b', f: '\f', v: '\v' };

/** Git quotes an unusual path as C would, with each byte that is not ASCII in octal. */
function unquoted(path: string): string {
  const bytesOf = (octals: string) =>
    Uint8Array.from(octals.split('\\').slice(1), (octal) => Number.parseInt(octal, 8));
  return path.replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_, octals: string | undefined, letter: string) =>
    octals ? new TextDecoder().decode(bytesOf(octals)) : (ESCAPES[letter] ?? letter),
  );
}

export function pathOfPart(part: string): string {
  const [, quoted, plain = ''] = /^diff --git (?:.* "b\/(.*)"|a\/(.*) b\/\2)$/m.exec(part) ?? [];
  return quoted === undefined ? plain : unquoted(quoted);
}

/** What a part says beside its lines: that the file is binary, empty, or has another mode. */
export function notesOnPart(part: string): string[] {
  const [header = ''] = part.split(/^@@ /m, 1);
  const [, mode] = /^new mode (\d+)/m.exec(header) ?? [];
  const change = /^new file/m.test(header) ? 'added' : /^deleted file/m.test(header) ? 'removed' : 'changed';
  const modes: Record<string, string> = { '100755': 'It is now executable.', '100644': 'It is no longer executable.' };
  if (/^(GIT binary patch|Binary files )/m.test(header)) return [`A binary file was ${change}.`];
  if (mode) return [modes[mode] ?? `Its mode is now ${mode}.`];
  return header === part && change !== 'changed' ? [`An empty file was ${change}.`] : [];
}
