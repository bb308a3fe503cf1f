import { type Finding, placeOf } from '../../core/finding.ts';
import { fenced, head } from '../../core/text.ts';
import { GATES } from '../../gates/registry.ts';
import { count } from '../../prose/phrases.ts';
import { blot } from '../../syntax/secrets.ts';
import type { Checked } from '../../usecases/check/check.ts';
import { criteriaAsMarkdown, renderCriteria } from './criteria.ts';
import { renderFindings } from './findings.ts';
import { markdownTable, markdownText, type SarifResult, sarifLog } from './formats.ts';
import { bold, dim, green, indent, lines, paragraphs, red } from './style.ts';

function headline({ verdict, findings, facts, base }: Checked): string {
  const blocking = findings.filter(({ severity }) => severity === 'block').length;
  const tally = [
    blocking > 0 && `${blocking} blocking`,
    findings.length > blocking && count(findings.length - blocking, 'warning'),
  ];
  return `${verdict}: ${tally.filter(Boolean).join(', ') || 'no findings'}, in ${count(facts.changes.length, 'file')} changed since ${base.slice(0, 7)}`;
}

/** The reviewer's tests that fail, each as a file that is ready to commit. */
const counterexamplesIn = ({ criteria = [], regression }: Checked): { path: string; text: string }[] => [
  ...criteria.flatMap(({ experiment: one }) => (one?.kind === 'counterexample' && one.outcome === 'failed' ? one : [])),
  ...(regression ? [regression] : []),
];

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
    checked.criteria && indent(renderCriteria(checked.criteria)),
    ...counterexamplesIn(checked).map(
      ({ path, text }) => `${bold(`A test that fails, ready to commit as ${path}:`)}\n\n${text.trimEnd()}`,
    ),
    checked.review && `Reviewer: ${checked.review}`,
    lines(`${mark} ${headline(checked)}`, indent(lines(suite, reason))),
  );
}

function sarif({ findings, verdict, reason }: Checked): string {
  const results = findings.map(({ gate, severity, file, line, message, fix }): SarifResult => {
    return { rule: gate, level: severity === 'block' ? 'error' : 'warning', message: `${message}\n${fix}`, file, line };
  });
  return sarifLog(GATES, results, reason ? [reason] : [], verdict !== 'broken');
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
    ...counterexamplesIn(checked).map(
      ({ path, text }) => `::notice title=${property(`pawl: commit this as ${path}`)}::${data(text)}`,
    ),
    checked.reason && `::error title=pawl::${data(checked.reason)}`,
    `pawl check ${headline(checked)}`,
  );
}

function markdown(checked: Checked): string {
  const row = (one: Finding) => [
    one.severity,
    `\`${one.gate}\``,
    ...[placeOf(one), one.message, one.fix].map(markdownText),
  ];
  const table = markdownTable(['', 'gate', 'where', 'why', 'fix'], checked.findings.map(row));
  return paragraphs(
    `### pawl check ${headline(checked)}`,
    checked.criteria && criteriaAsMarkdown(checked.criteria),
    table,
    ...counterexamplesIn(checked).map(
      ({ path, text }) => `A test that fails, ready to commit as ${markdownText(path)}:\n\n${fenced(text)}`,
    ),
    checked.review && markdownText(`Reviewer: ${checked.review}`),
    markdownText(lines(checked.suite, checked.reason)),
  );
}

export const REPORTS = { terminal, sarif, github, markdown };
