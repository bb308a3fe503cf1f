import { type Criteria, criteriaOf, examplesOf } from '../../core/plan/criteria.ts';
import { parseStory } from '../../core/plan/story.ts';
import { markdownExcess } from '../../core/size-limits.ts';
import { Stop } from '../../core/stop.ts';
import { inert } from '../../core/text.ts';
import { requestIn } from '../../prose/issue.ts';
import { sectionsOf } from '../../prose/sections.ts';

/** The criteria in the text of an issue, a pull request or one of pawl's own stories. Undefined if pawl can't tell. */
export function criteriaInFile(file: string, written: string): Criteria | Stop | undefined {
  const text = inert(written).replace(/^---\n[\s\S]*?\n---\n/, '');
  const excess = markdownExcess(text);
  if (excess) return new Stop('input', `${file} can't be used.`, excess.fix, [{ file, ...excess }]);
  const tasks = parseStory(file, text).tasks.filter(({ files, tests }) => files.length + tests.length > 0);
  if (tasks.length > 0) {
    const all = tasks.map(criteriaOf);
    const list = all.flatMap((one) => one.list).map((criterion, at) => ({ ...criterion, id: `${at + 1}` }));
    return { introduction: all.map(({ introduction }) => introduction).join('\n'), list };
  }

  const top = sectionsOf(text).find(({ depth, body }) => depth > 0 || body.some((line) => line.text.trim() !== ''));
  if (!top) return new Stop('input', `${file} is empty.`, 'Write what the change must do, as a list of criteria.');
  const hasTitle = top.depth === 1;
  const body = hasTitle ? text.split('\n').slice(top.line).join('\n') : text;
  const [title, prose] = [hasTitle ? top.heading : '', requestIn(body)];
  // An example counts wherever it stands.
  const examples = examplesOf({ title, prose: body }).filter(({ text: own }) => !prose.includes(own));
  const whole = [prose, ...examples.map(({ text: own }) => `\`\`\`\`example\n${own}\n\`\`\`\``)].join('\n\n').trim();
  return whole === '' && body.trim() !== '' ? undefined : criteriaOf({ title, prose: whole });
}
