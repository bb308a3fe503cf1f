import { version } from '../../../package.json';
import { type Finding, placeOf } from '../../core/finding.ts';
import { count, head } from '../../core/text.ts';
import type { Checked } from '../../engine/check.ts';
import { GATES } from '../../gates/registry.ts';
import { blot } from '../../syntax/secrets.ts';
import { renderFindings } from './findings.ts';
import { dim, green, indent, lines, paragraphs, red } from './style.ts';

function headline({ verdict, findings, facts, base }: Checked): string {
  const blocking = findings.filter(({ severity }) => severity === 'block').length;
  const tally = [
    blocking > 0 && `${blocking} blocking`,
    findings.length > blocking && count(findings.length - blocking, 'warning'),
  ];
  return `${verdict}: ${tally.filter(Boolean).join(', ') || 'no findings'}, in ${count(facts.changes.length, 'file')} changed since ${base.slice(0, 7)}`;
}

function terminal(checked: Checked): string {
  const { verdict, findings, facts, suite, reason } = checked;
  const quote = ({ gate, file, line = 0 }: Finding) => {
    const text = facts.changes.find(({ path }) => path === file)?.after?.split('\n')[line - 1];
    const secret = gate === 'leak' || facts.secrets.some((one) => one.file === file && one.line === line);
    return text === undefined || secret ? undefined : dim(`${line} │ ${head(blot(text.trim(), facts.secrets), 140)}`);
  };
  const mark = verdict === 'passed' ? green('✓') : red(verdict === 'broken' ? '!' : '✗');
  return paragraphs(
    renderFindings(findings, quote),
    lines(`${mark} ${headline(checked)}`, indent(lines(suite, reason))),
  );
}

function sarif({ findings, verdict, reason }: Checked): string {
  const rules = GATES.map(({ id, summary }) => ({ id, shortDescription: { text: summary } }));
  const results = findings.map(({ gate, severity, file, line, message, fix }) => {
    const artifactLocation = { uri: (file ?? '.').split('/').map(encodeURIComponent).join('/') };
    const physicalLocation = { artifactLocation, region: { startLine: line ?? 1 } };
    return {
      ruleId: gate,
      level: severity === 'block' ? 'error' : 'warning',
      message: { text: `${message}\n${fix}` },
      locations: [{ physicalLocation }],
    };
  });
  const invocation = {
    executionSuccessful: verdict !== 'broken',
    toolExecutionNotifications: reason ? [{ level: 'error', message: { text: reason } }] : [],
  };
  const run = { tool: { driver: { name: 'pawl', version, rules } }, invocations: [invocation], results };
  return JSON.stringify(
    { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] },
    null,
    2,
  );
}

function github(checked: Checked): string {
  const data = (text: string) => text.replace(/[%\r\n]/g, encodeURIComponent);
  const property = (text: string) => data(text).replace(/[:,]/g, encodeURIComponent);
  const annotation = ({ gate, severity, file, line, message, fix }: Finding) => {
    const properties = [file && `file=${property(file)}`, file && line && `line=${line}`, `title=pawl ${gate}`].filter(
      Boolean,
    );
    return `::${severity === 'block' ? 'error' : 'warning'} ${properties.join(',')}::${data(`${message}\n${fix}`)}`;
  };
  return lines(
    ...checked.findings.map(annotation),
    checked.reason && `::error title=pawl::${data(checked.reason)}`,
    `pawl check ${headline(checked)}`,
  );
}

function markdown(checked: Checked): string {
  // As entities, an agent's text can't become markup, a link or a mention.
  const text = (raw: string) =>
    raw.replace(/[<>&|`*_[\]\\@#!~]|:(?=\/)/g, (mark) => `&#${mark.charCodeAt(0)};`).replaceAll('\n', '<br>');
  const row = (finding: Finding) =>
    `| ${finding.severity} | \`${finding.gate}\` | ${text(placeOf(finding))} | ${text(finding.message)} | ${text(finding.fix)} |`;
  const table =
    checked.findings.length > 0 &&
    lines('| | gate | where | why | fix |', '|---|---|---|---|---|', ...checked.findings.map(row));
  return paragraphs(`### pawl check ${headline(checked)}`, table, text(lines(checked.suite, checked.reason)));
}

export const REPORTS = { terminal, sarif, github, markdown };
