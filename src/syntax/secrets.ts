import type { FileChange } from '../core/change.ts';
import { lineAt } from '../core/text.ts';

export interface Secret {
  file: string;
  line: number;
  /** The rule that found it, such as `github` or `privatekey`. */
  kind: string;
  /** For blotting it out of other text. Never to be shown. */
  value: string;
  /** Set where it is no longer in the files, only in this commit. */
  commit?: string;
}

/** Takes secrets out of a text, also where the text was cut short in the middle of one. */
export function blot(text: string, secrets: readonly Secret[]): string {
  const parts = secrets.flatMap(({ value }) => value.split(/[^\w+/=-]+/)).filter((part) => part.length >= 6);
  if (parts.length === 0) return text;
  return text.replace(/[\w+/=-]{6,}/g, (word) =>
    parts.some(
      (part) => word.includes(part) || (word.length >= 10 && (part.includes(word) || word.includes(part.slice(0, 10)))),
    )
      ? '[secret]'
      : word,
  );
}

/** The text after a change with every line that was there before left blank, so that line numbers hold. */
export function addedLines({ before = '', after = '' }: FileChange): string {
  const old = new Set(before.split('\n').map((line) => line.trim()));
  return after
    .split('\n')
    .map((line) => (old.has(line.trim()) ? '' : line))
    .join('\n');
}

// Every credential has a long unbroken run of characters, or stands in a URL. Most changes have neither.
const mayHoldOne = (text: string): boolean =>
  (text.match(/[\w+/=-]{20,}/g) ?? []).some((run) => /[A-Z\d]/.test(run)) || /:\/\/[^\s/]+@|_authToken/.test(text);

/** The credentials that changes add, by secretlint's recommended rules. No comment can switch a rule off. */
export async function findSecrets(changes: readonly FileChange[]): Promise<Secret[]> {
  const texts = changes
    .map((change) => ({ file: change.path, content: addedLines(change) }))
    .filter(({ content }) => mayHoldOne(content));
  if (texts.length === 0) return [];
  const [{ lintSource }, preset] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
  ]);
  const rules = preset.rules.flatMap((rule) =>
    !rule.meta.id.endsWith('filter-comments') ? { id: rule.meta.id, rule, options: { enableIDScanRule: true } } : [],
  );
  const found: Secret[] = [];
  for (const { file, content } of texts) {
    const source = { filePath: file, content, ext: /\.\w+$/.exec(file)?.[0] ?? '', contentType: 'text' } as const;
    const { messages } = await lintSource({ source, options: { config: { rules }, noPhysicFilePath: true } });
    for (const { ruleId, range, messageId } of messages.filter(({ messageId }) => messageId !== 'AWSAccountID')) {
      const kind = ruleId.replace(/.*-rule-/, '') || messageId;
      found.push({ file, line: lineAt(content, range[0]), kind, value: content.slice(range[0], range[1]) });
    }
  }
  return found;
}
