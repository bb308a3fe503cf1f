/** Whether a builder's PAWL_ASK.md says that a frozen test is wrong, as opposed to asking something. */
export function isDispute(text: string, frozenFiles: readonly string[]): boolean {
  const label = /^\W*(dispute|question)\b/i.exec(text)?.[1];
  if (label) return label.toLowerCase() === 'dispute';
  const aboutTests =
    /\b(tests?|assert\w*)\b/i.test(text) || frozenFiles.some((path) => text.includes(path.replace(/.*\//, '')));
  const objects =
    /\b(wrong|incorrect|mistaken?|contradict\w*|conflicts?|impossible|inconsistent|buggy|broken|disput\w+|expects?|asserts)\b/i;
  return aboutTests && objects.test(text);
}
