import { parsePatch, type StructuredPatchHunk } from 'diff';
import type { RootContent } from 'hast';
import go from 'highlight.js/lib/languages/go';
import java from 'highlight.js/lib/languages/java';
import python from 'highlight.js/lib/languages/python';
import rust from 'highlight.js/lib/languages/rust';
import typescript from 'highlight.js/lib/languages/typescript';
import { createLowlight } from 'lowlight';
import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Finding } from '../../core/finding.ts';
import { Findings, Scroll } from './parts.tsx';

const MOST_LINES = 1500;
const MOST_COLUMNS = 400;

const lowlight = createLowlight({ go, java, python, rust, typescript });
lowlight.registerAlias({ typescript: ['js', 'jsx', 'mjs', 'cjs', 'json'] });

const draw = (node: RootContent): ComponentChildren =>
  node.type === 'element' ? (
    <span class={`${[node.properties.className].flat()[0]}`}>{node.children.map(draw)}</span>
  ) : (
    'value' in node && node.value
  );

function coloured(file: string, line: string): ComponentChildren {
  const language = file.replace(/.*\./, '');
  return line.length <= MOST_COLUMNS && lowlight.registered(language)
    ? lowlight.highlight(language, line).children.map(draw)
    : line.slice(0, 5000);
}

interface Row {
  mark: string;
  text: string;
  /** Its line after the change. */
  line?: number;
}

function rowsOf({ newStart, lines }: StructuredPatchHunk): Row[] {
  let line = newStart;
  const rows = lines
    .filter((text) => text[0] !== '\\')
    .map((text) => ({ mark: text[0] ?? ' ', text: text.slice(1), line: text[0] === '-' ? undefined : line++ }));
  return [...(newStart > 1 ? [{ mark: '…', text: '' }] : []), ...rows];
}

function filesOf(patch: string): { file: string; rows: Row[] }[] {
  let room = MOST_LINES;
  return patch
    .split(/^(?=diff --git )/m)
    .filter(Boolean)
    .map((part) => {
      const file = /^diff --git .* "?b\/(.*?)"?$/m.exec(part)?.[1] ?? '';
      try {
        const all = parsePatch(part.slice(Math.max(0, part.search(/^--- /m)))).flatMap(({ hunks }) =>
          hunks.flatMap(rowsOf),
        );
        const rows = all.slice(0, Math.max(0, room));
        room -= all.length;
        return {
          file,
          rows:
            all.length > rows.length ? [...rows, { mark: '…', text: `${all.length - rows.length} more lines` }] : rows,
        };
      } catch {
        return { file, rows: [{ mark: '…', text: 'too long to show' }] };
      }
    });
}

/** A diff, with each finding on its line. Those that have none there stand above it. */
export function Diff({ patch, findings }: { patch: string; findings: readonly Finding[] }) {
  const files = useMemo(
    () =>
      filesOf(patch).map(({ file, rows }) => ({
        file,
        rows: rows.map((row) => ({ ...row, code: coloured(file, row.text) })),
      })),
    [patch],
  );
  const on = (file: string, line: number | undefined) =>
    findings.filter((one) => line !== undefined && one.file === file && one.line === line);
  const placed = new Set(files.flatMap(({ file, rows }) => rows.flatMap(({ line }) => on(file, line))));
  return (
    <>
      <Findings findings={findings.filter((one) => !placed.has(one))} />
      {files.map(({ file, rows }) => (
        <figure key={file} class="diff">
          <figcaption>{file}</figcaption>
          <Scroll label={`The change to ${file}`}>
            {rows.map((row) => (
              <>
                <div class={row.mark === '+' ? 'added' : row.mark === '-' ? 'removed' : 'same'}>
                  <span class="number">{row.line}</span>
                  {row.mark} {row.code}
                </div>
                <Findings findings={on(file, row.line)} />
              </>
            ))}
          </Scroll>
        </figure>
      ))}
    </>
  );
}
