const FILLER = /^(a|an|the|to|of|for|in|on|and|with|please|can|you|add|make|that|so|it)$/;

/** A short, unused name for the goal that a request asks for. */
export function goalNameFor(request: string, taken: (goal: string) => boolean): string {
  const words = request.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const name =
    words
      .filter((word) => !FILLER.test(word))
      .slice(0, 3)
      .join('-')
      .slice(0, 40) || 'goal';
  for (let nth = 1; ; nth++) {
    const candidate = nth === 1 ? name : `${name}-${nth}`;
    if (!taken(candidate)) return candidate;
  }
}
