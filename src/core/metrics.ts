export type Interval = [low: number, high: number];

const Z_95 = 1.959963984540054;

export const mean = (values: readonly number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / values.length;

/** The chance that k runs drawn from n, with none put back, all come from a given `some`: C(some, k) / C(n, k). */
const allFrom = (some: number, n: number, k: number): number =>
  Array.from({ length: k }, (_, drawn) => Math.max(0, some - drawn) / (n - drawn)).reduce((a, b) => a * b, 1);

/** The unbiased estimate that at least one of k runs passes (Chen and others, 2021). */
export const passAtK = (n: number, passes: number, k: number): number => 1 - allFrom(n - passes, n, k);

/** The unbiased estimate that all of k runs pass (Yao and others, 2024). */
export const passHatK = (n: number, passes: number, k: number): number => allFrom(passes, n, k);

/** Wilson's 95% interval for a share. */
export function wilson(n: number, passes: number): Interval {
  const [share, spread] = [passes / n, Z_95 ** 2 / n];
  const half = Z_95 * Math.sqrt((share * (1 - share)) / n + spread / (4 * n));
  return [
    Math.max(0, (share + spread / 2 - half) / (1 + spread)),
    Math.min(1, (share + spread / 2 + half) / (1 + spread)),
  ];
}

/** The scores of one ranking, cut at k. `grades` has how relevant each relevant id is. An id counts once. */
export function rankingScores(ranking: readonly string[], grades: ReadonlyMap<string, number>, k: number) {
  const gains = [...new Set(ranking)].slice(0, k).map((id) => grades.get(id) ?? 0);
  const hits = gains.filter((gain) => gain > 0).length;
  const discounted = (some: number[]) => some.reduce((sum, gain, at) => sum + gain / Math.log2(at + 2), 0);
  const ideal = [...grades.values()].sort((a, b) => b - a).slice(0, k);
  return {
    hit: Number(hits > 0),
    recall: hits / grades.size,
    precision: hits / k,
    mrr: hits > 0 ? 1 / (gains.findIndex((gain) => gain > 0) + 1) : 0,
    ndcg: discounted(gains) / discounted(ideal),
  };
}

/** `given` is null where the decider abstained. That counts against accuracy and recall, and not against precision. */
export function labelScores(pairs: readonly { wanted: string; given: string | null }[]) {
  const names = [...new Set(pairs.flatMap(({ wanted, given }) => [wanted, given ?? wanted]))].sort();
  const tally = (keep: (pair: (typeof pairs)[number]) => boolean) => pairs.filter(keep).length;
  const share = (part: number, whole: number) => (whole > 0 ? part / whole : null);
  const [right, abstentions] = [tally(({ wanted, given }) => wanted === given), tally(({ given }) => given === null)];
  const labels = names.map((name) => {
    const [both, support] = [
      tally(({ wanted, given }) => wanted === name && given === name),
      tally(({ wanted }) => wanted === name),
    ];
    return [
      name,
      {
        precision: share(
          both,
          tally(({ given }) => given === name),
        ),
        recall: share(both, support),
        support,
      },
    ] as const;
  });
  const row = (name: string) =>
    Object.fromEntries(names.map((other) => [other, tally(({ wanted, given }) => wanted === name && given === other)]));
  return {
    accuracy: right / pairs.length,
    interval: wilson(pairs.length, right),
    accuracyAnswered: share(right, pairs.length - abstentions),
    abstentions,
    labels: Object.fromEntries(labels),
    confusion: Object.fromEntries(names.map((name) => [name, row(name)])),
  };
}
