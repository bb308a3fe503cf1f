// Given, When and Then.

export const stepWord = (text: string): string | undefined =>
  /^\W*(scenario|given|when|then|and|but)\b/i.exec(text)?.[1]?.toLowerCase();

export const oneLine = (text: string): string => text.replace(/\s*\n\s*/g, ' ').trim();

/** Joins the Given, When and Then of each scenario, whether they are lines or items. Other items stay as they are. */
export function joinScenarios(items: readonly string[]): string[] {
  const joined: string[][] = [];
  for (const item of items) {
    const last = joined.at(-1) ?? [];
    const [opener, word] = [stepWord(last[0] ?? ''), stepWord(item)];
    const concluded = last.some((one) => stepWord(one) === 'then') || /\bthen\b/i.test(last[0] ?? '');
    const continues =
      word === 'then' || word === 'and' || word === 'but' || (!concluded && word !== undefined && word !== opener);
    if (opener !== undefined && continues && word !== 'scenario' && (opener !== 'when' || word !== 'given'))
      last.push(item);
    else joined.push([item]);
  }
  return joined.map((steps) => oneLine(steps.join(' ')));
}

export function scenariosIn(text: string): string[] {
  const lines = text.split(/\n(?=\W*(?:scenario|given|when|then|and|but)\b)/i).filter((line) => stepWord(line));
  const isScenario = (one: string) => /\bthen\b/i.test(one) && (stepWord(one) !== 'when' || lines.length > 1);
  return joinScenarios(lines).filter(isScenario);
}
