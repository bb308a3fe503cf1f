import { markdownExcess } from '../../core/limits.ts';
import { type Criteria, criteriaOf } from '../../core/plan/criteria.ts';
import { sectionsOf } from '../../core/plan/sections.ts';
import { parseStory } from '../../core/plan/story.ts';
import { Stop } from '../../core/stop.ts';
import { inert } from '../../core/text.ts';

/** The criteria in the text of an issue, a pull request or one of pawl's own stories. */
export function criteriaInFile(file: string, written: string): Criteria | Stop {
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
  return criteriaOf({
    title: hasTitle ? top.heading : '',
    prose: hasTitle ? text.split('\n').slice(top.line).join('\n') : text,
  });
}
