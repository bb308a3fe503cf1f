// The criteria of a task: the items of its prose, counted from 1, and then its examples.

import type { Code, List, RootContent } from 'mdast';
import { ACCEPTANCE, NOT_CRITERIA } from '../../prose/issue.ts';
import { blocksOf, piecesOf } from '../../prose/markdown.ts';
import { joinScenarios, oneLine, scenariosIn, stepWord } from '../../prose/scenarios.ts';
import { withPlainMarks } from '../../prose/sections.ts';
import { type ExampleStep, stepsIn, withoutRunnableExamples } from './examples.ts';

export interface Criterion {
  id: string;
  text: string;
  /** Set where the criterion is an example. */
  steps?: ExampleStep[];
  /** Set where a reviewer drew it from a text: the words that it rests on. */
  quote?: string;
}

export interface Criteria {
  /** The title, and the prose around the items. It often names what they are all about. */
  introduction: string;
  list: Criterion[];
  /** The prose is empty, so its one criterion is only the title. */
  titleOnly?: true;
}

interface Described {
  title: string;
  prose: string;
}

const HAS_STRUCTURE = /^\s*([-*+]|\d+[.)])\s|```|~~~|^\s*[>#<]|^\W*(given|when|scenario)\b/im;
const ITEM_MARK = /^\s*(?:[-*+]|\d+[.)])\s+(?:\[[^\]\n]?\]\s+)?/;
const isExample = (node: RootContent): node is Code => node.type === 'code' && node.lang?.toLowerCase() === 'example';

/** A fence inside a quotation is somebody else's words, and is no example. */
function examplesIn(nodes: readonly RootContent[]): Code[] {
  return nodes.flatMap((node) => {
    if (node.type === 'list' || node.type === 'listItem') return examplesIn(node.children);
    return isExample(node) && stepsIn(node.value).length > 0 ? node : [];
  });
}

export function criteriaOf({ title, prose }: Described): Criteria {
  const source = withPlainMarks(prose).trim();
  if (source === '') return { introduction: '', list: [{ id: '1', text: title }], titleOnly: true };
  if (!HAS_STRUCTURE.test(source)) return { introduction: title, list: [{ id: '1', text: oneLine(source) }] };

  const blocks = piecesOf(source).flatMap(blocksOf);
  const examples = examplesIn(blocks);
  const written = ({ position }: RootContent) => source.slice(position?.start.offset, position?.end.offset);
  const textOf = (node: RootContent) =>
    examplesIn([node]).reduce((text, one) => text.replace(written(one), ''), written(node));
  const itemsOf = ({ children }: List) => joinScenarios(children.map((item) => textOf(item).replace(ITEM_MARK, '')));

  // Imported text is all in a quotation. Its lists are criteria, and its fences never run.
  const prosaic = blocks.filter((block) => !isExample(block));
  if (prosaic.length > 0 && prosaic.every(({ type }) => type === 'blockquote')) {
    const own = prosaic
      .map(written)
      .join('\n\n')
      .replace(/^[ \t]*(> ?)+/gm, '')
      .replace(/^Part of: [\s\S]*/m, '');
    return criteriaOf({ title, prose: [withoutRunnableExamples(own), ...examples.map(written)].join('\n\n') });
  }

  const items: { text: string; under: string }[] = [];
  const rest: string[] = [];
  let under = '';
  for (const block of blocks.filter(({ type }) => type !== 'html')) {
    const text = textOf(block);
    const isGherkin = block.type === 'code' && /^(gherkin|feature)$/i.test(block.lang ?? '');
    const scenarios = block.type === 'paragraph' ? scenariosIn(text) : isGherkin ? scenariosIn(block.value) : [];
    const found = block.type === 'list' ? itemsOf(block) : scenarios;
    const isLabel = ACCEPTANCE.test(text) || NOT_CRITERIA.test(text);
    if (isLabel || (block.type === 'heading' && stepWord(text) !== 'scenario')) under = text;
    if (block.type === 'paragraph' && !isLabel && found.length === 0 && !under.startsWith('#')) under = '';
    if (NOT_CRITERIA.test(under)) continue;
    items.push(...found.filter(Boolean).map((one) => ({ text: one, under })));
    if (found.length === 0 && text !== '' && !isLabel && block.type !== 'heading') rest.push(text);
  }

  // Where a heading says which items are the criteria, the other lists are background.
  const accepted = items.filter((item) => ACCEPTANCE.test(item.under));
  const texts = (accepted.length > 0 ? accepted : items).map(({ text }) => text);
  const isAllProse = texts.length === 0 && rest.length > 0;
  const list = [
    ...(isAllProse ? [oneLine(rest.join('\n'))] : texts).map((text) => ({ text })),
    ...examples.map(({ value }) => ({ text: value.trim(), steps: stepsIn(value) })),
  ];
  if (list.length === 0) return criteriaOf({ title, prose: '' });
  return {
    introduction: [title, ...(isAllProse ? [] : rest)].join('\n'),
    list: list.map((criterion, at) => ({ id: `${at + 1}`, ...criterion })),
  };
}

export const examplesOf = (task: Described): Criterion[] =>
  /example/i.test(task.prose) ? criteriaOf(task).list.filter(({ steps }) => steps) : [];

/** The commands that a task's examples run. */
export const exampleCommandsOf = (task: Described): string[] =>
  examplesOf(task).flatMap(({ steps = [] }) => steps.map(({ command }) => command));
