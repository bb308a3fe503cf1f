// The little that pawl reads in a criterion's English. None of it proves anything.

import { clausesOf, masked } from './sentences.ts';

/** A call with its result, such as `withTax(999, 7)` is `1069`. All but `spelled` are code. */
export interface Sample {
  spelled: string;
  /** With what it is called on, if anything. */
  callee: string;
  given: string;
  result: string;
}

const GIVES =
  /^[\s,]*(?:(?:should|must|will|now|still)\s+)?(?:is|be|returns?|gives?|yields?|equals?|becomes?|produces?|evaluates to|resolves to|→|[-=]>|={1,3})\s*(?:still\s+|now\s+)?/i;
const RESULT = /^(?:`([^`]+)`|(-?\d[\d.]*\d|-?\d|"[^"]*"|'[^']*'|true|false|null|none|nil)(?=\s*($|[.,;)]|and\b)))/i;
const CALL = /^(?:await )?((?:[\w$]+\.)*[\w$]+)\((.*)\)$/s;
const CALL_WITH_RESULT = /^(.*\))\s*(?:={2,3}|[-=]>|→|\/\/|#)\s*(.+)$/s;

/** How things were, or what is wrong with them, is no demand on how they will be. */
const TELLS_OF_THE_PAST =
  /\b(previously|used to|formerly|until now|currently|today|at the moment|would|instead of|rather than|no longer|bugs?|fix(es|ed)?|wrong(ly)?|incorrect(ly)?|broken)\b/i;
const DENIES = /\b(not|never|without|remov\w+|delet\w+|renam\w+|replac\w+|deprecat\w+)\b|n't\b/i;

/** The sentences that say how things are to be. */
const demandsIn = (text: string): string[] =>
  clausesOf(text).filter((sentence) => ![TELLS_OF_THE_PAST, DENIES].some((words) => words.test(masked(sentence))));

export function samplesIn(text: string): Sample[] {
  return [...text.matchAll(/`([^`]+)`/g)].flatMap(({ 0: whole, 1: span = '', index }) => {
    const [, call = span, inside] = CALL_WITH_RESULT.exec(span.trim()) ?? [];
    const [, callee, given] = CALL.exec(call.trim()) ?? [];
    const following = text.slice(index + whole.length);
    const [link] = GIVES.exec(following) ?? [];
    const [, quoted, bare] = (link && RESULT.exec(following.slice(link.length))) || [];
    const result = inside ?? quoted ?? bare;
    return callee && given !== undefined && result
      ? { spelled: `\`${call}\` is \`${result}\``, callee, given, result }
      : [];
  });
}

/** Whether each clause is a sample. What stands before a colon only says what the samples show. */
function isOnlySamples(sentence: string): boolean {
  const words = masked(sentence);
  const start = samplesIn(sentence.slice(0, words.indexOf(':') + 1)).length > 0 ? 0 : words.indexOf(':') + 1;
  const joints = [...words.matchAll(/\b(and|but|or|while|unless|except|otherwise)\b/gi)].map(({ index }) => index);
  const starts = [start, ...joints.filter((at) => at > start)];
  return (
    !TELLS_OF_THE_PAST.test(words) &&
    !DENIES.test(words.slice(start)) &&
    starts.every((from, at) => samplesIn(sentence.slice(from, starts[at + 1])).length > 0)
  );
}

/** The samples of a criterion that asks for nothing else. A sample speaks for its own clause, and another clause is another fact. */
export const demandedSamples = (text: string): Sample[] =>
  clausesOf(text).every(isOnlySamples) ? samplesIn(text) : [];

/** The classes of error that it says are thrown. */
export const demandedErrors = (text: string): string[] =>
  demandsIn(text).flatMap(
    (sentence) => /\b(?:throw|raise)s? (?:an? )?`?([A-Z]\w*(?:Error|Exception))\b/i.exec(sentence)?.[1] ?? [],
  );

/** Whether code that does nothing could meet it: it asks only that something is tolerated, is absent or stays as it was. */
export const mayAskForNothing = (text: string): boolean =>
  demandsIn(text).length === 0 ||
  (/\b(accepts?|accepted|allows?|allowed|handles?|tolerates?|works?|succeeds?|ignores?|ignored|is valid|no-op|leaves?|nothing)\b/i.test(
    text,
  ) &&
    !/\b(returns?|gives?|prints?)\b/i.test(text));

/** Whether any result of the right type or size could meet it. */
export const mayAskOnlyForAShape = (text: string): boolean =>
  mayAskForNothing(text) ||
  /\b(an? (\w+ )?(number|string|integer|int|float|str)|positive|between|at (least|most)|within|range|non-empty|random|truthy|finite)\b/i.test(
    text,
  );

/** Whether a task's words ask for something to be taken away. */
export const asksForRemoval = (text: string): boolean =>
  /\b(remov(e|es|ed|al|ing)|delet(e|es|ed|ing)|drop(s|ped|ping)?|retir(e|es|ed)|revert|get rid of|rip out|take out|no longer|is gone)\b/i.test(
    text,
  );

export const functionOf = ({ callee }: Sample): string => callee.replace(/.*\./, '');
