import { version } from '../../../package.json';

export interface SarifResult {
  rule: string;
  level: 'error' | 'warning' | 'note';
  message: string;
  file?: string;
  line?: number;
}

/** `mishaps` are failures of an instrument, which SARIF keeps apart from results. */
export function sarifLog(
  rules: readonly { id: string; summary: string }[],
  found: readonly SarifResult[],
  mishaps: readonly string[],
  ran: boolean,
): string {
  const results = found.map(({ rule, level, message, file, line }) => {
    const artifactLocation = { uri: (file ?? '.').split('/').map(encodeURIComponent).join('/') };
    return {
      ruleId: rule,
      level,
      message: { text: message },
      locations: [{ physicalLocation: { artifactLocation, region: { startLine: line ?? 1 } } }],
    };
  });
  const driver = {
    name: 'pawl',
    version,
    rules: rules.map(({ id, summary }) => ({ id, shortDescription: { text: summary } })),
  };
  const invocation = {
    executionSuccessful: ran,
    toolExecutionNotifications: mishaps.map((text) => ({ level: 'error', message: { text } })),
  };
  const run = { tool: { driver }, invocations: [invocation], results };
  return JSON.stringify(
    { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] },
    null,
    2,
  );
}

/** As entities, a person's or an agent's text can't become Markdown, a link or a mention. */
export const markdownText = (raw: string): string =>
  raw.replace(/[<>&|`*_[\]\\@#!~]|:(?=\/)/g, (mark) => `&#${mark.charCodeAt(0)};`).replaceAll('\n', '<br>');

export const markdownTable = (header: readonly string[], rows: readonly (readonly string[])[]): string | false =>
  rows.length > 0 && [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
