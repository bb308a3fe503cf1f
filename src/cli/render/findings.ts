import { type Finding, placeOf } from '../../core/finding.ts';
import type { Stop } from '../../core/stop.ts';
import { bold, dim, indent, lines, paragraphs, red, yellow } from './style.ts';

export function renderFindings(findings: readonly Finding[], quote?: (finding: Finding) => string | undefined): string {
  const one = (finding: Finding) => {
    const gate = finding.severity === 'block' ? bold(finding.gate) : yellow(`${finding.gate} (warning)`);
    return lines(`${gate}  ${placeOf(finding)}`.trimEnd(), quote?.(finding), finding.message, dim(`→ ${finding.fix}`));
  };
  return indent(paragraphs(...findings.map(one)));
}

export function renderStop({ message, fix, problems }: Stop): string {
  const [first, ...rest] = message.split('\n');
  const detail = problems.map((problem) => lines(bold(placeOf(problem)), problem.message, dim(`→ ${problem.fix}`)));
  return paragraphs(`${red('✗')} ${first}`, indent(paragraphs(lines(...rest), ...detail, fix)));
}
