import { parsePatch, type StructuredPatchHunk } from 'diff';
import type { RootContent } from 'hast';
import go from 'highlight.js/lib/languages/go';
import java from 'highlight.js/lib/languages/java';
import python from 'highlight.js/lib/languages/python';
import rust from 'highlight.js/lib/languages/rust';
import typescript from 'highlight.js/lib/languages/typescript';
import { createLowlight } from 'lowlight';
import type { ComponentChildren } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Finding } from '../../core/finding.ts';
import { notesOnPart, partsOfPatch, pathOfPart } from '../../core/patch-text.ts';
import { count } from '../../prose/phrases.ts';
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

export function coloured(file: string, line: string): ComponentChildren {
  const language = file.replace(/.*\./, '');
  return line.length <= MOST_COLUMNS && lowlight.registered(language)
    ? lowlight.highlight(language, line).children.map(draw)
    : line;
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

interface FileDiff {
  file: string;
  notes: string[];
  rows: Row[];
  /** How many rows are shown at first. */
  room: number;
}

function filesOf(patch: string, mostLines: number): FileDiff[] {
  let left = mostLines;
  return partsOfPatch(patch).map((part) => {
    const start = part.search(/^--- /m);
    const rows = start < 0 ? [] : parsePatch(part.slice(start)).flatMap(({ hunks }) => hunks.flatMap(rowsOf));
    const room = Math.max(0, left);
    left -= rows.length;
    return { file: pathOfPart(part), notes: notesOnPart(part), rows, room };
  });
}

function File({ file, notes, rows, room, findings }: FileDiff & { findings: readonly Finding[] }) {
  const [shown, setShown] = useState(room);
  const drawn = useMemo(
    () => rows.slice(0, shown).map((row) => ({ ...row, code: coloured(file, row.text) })),
    [rows, shown],
  );
  const on = (line: number | undefined) => findings.filter((one) => line !== undefined && one.line === line);
  return (
    <figure class="diff">
      <figcaption>
        {file} <span class="quiet">{notes.join(' ')}</span>
      </figcaption>
      <Findings
        findings={findings.filter(({ line }) => !drawn.some((row) => line !== undefined && row.line === line))}
      />
      {drawn.length > 0 && (
        <Scroll label={`The change to ${file}`}>
          {drawn.map((row) => (
            <>
              <div class={row.mark === '+' ? 'added' : row.mark === '-' ? 'removed' : 'same'}>
                <span class="number">{row.line}</span>
                {row.mark} {row.code}
              </div>
              <Findings findings={on(row.line)} />
            </>
          ))}
        </Scroll>
      )}
      {rows.length > shown && (
        <button type="button" onClick={() => setShown(rows.length)}>
          Show the other {count(rows.length - shown, 'line')}
        </button>
      )}
    </figure>
  );
}

/** A diff, with each finding on its line or its file. `whole` is for a page that has no script with which to show more. */
export function Diff({ patch, findings, whole }: { patch: string; findings: readonly Finding[]; whole?: boolean }) {
  const files = useMemo(() => filesOf(patch, whole ? Infinity : MOST_LINES), [patch]);
  return (
    <>
      <Findings findings={findings.filter((one) => !files.some(({ file }) => file === one.file))} />
      {files.map((one) => (
        <File key={one.file} {...one} findings={findings.filter(({ file }) => file === one.file)} />
      ))}
    </>
  );
}

/** Names the files that a diff was too large to hold. Its children say how to get them. */
export const LeftOut = ({ files, children }: { files: readonly string[]; children: ComponentChildren }) =>
  files.length === 0 ? null : (
    <p class="finding warn text">
      The change is too large to show whole. Left out: {files.join(', ')}. {children}
    </p>
  );
