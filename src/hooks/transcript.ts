import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import type { Payload } from './payload.ts';

const TAIL_BYTES = 512 << 10;

interface Row {
  type?: string;
  isSidechain?: boolean;
  isMeta?: boolean;
  promptId?: string;
  promptSource?: string;
  origin?: { kind?: string };
  message?: { content?: unknown };
}

function tailOf(path: string): string {
  try {
    const file = openSync(path, 'r');
    const { size } = fstatSync(file);
    const bytes = Buffer.alloc(Math.min(size, TAIL_BYTES));
    readSync(file, bytes, 0, bytes.length, size - bytes.length);
    closeSync(file);
    return bytes.toString();
  } catch {
    return '';
  }
}

/**
 * Where Claude Code's transcript says that a prompt came from, once it has written that: which may be after the hook ends.
 * The hook also fires for reports, notifications and wake-ups, and only the transcript tells them apart.
 */
export function sourceOf({ transcript, prompt, promptId }: Payload): 'typed' | 'program' | 'host' | undefined {
  if (!existsSync(transcript)) return undefined;
  const lines = tailOf(transcript)
    .split('\n')
    .filter((line) => line.includes('"user"') && line.includes(promptId) && line.endsWith('}'));
  for (const line of lines.reverse()) {
    const row: Row = line.startsWith('{') ? JSON.parse(line) : {};
    const content = row.message?.content;
    if (
      row.type !== 'user' ||
      typeof content !== 'string' ||
      content.trim() !== prompt.trim() ||
      (promptId && row.promptId !== promptId)
    )
      continue;
    if (row.isSidechain || row.isMeta || (row.origin && row.origin.kind !== 'human')) return 'host';
    return row.origin && /^(typed|queued)$/.test(row.promptSource ?? '') ? 'typed' : 'program';
  }
  return undefined;
}
