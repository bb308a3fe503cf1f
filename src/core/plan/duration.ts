const UNITS: [RegExp, number][] = [
  [/^ms$/, 1],
  [/^(s|secs?|seconds?)$/, 1e3],
  [/^(m|mins?|minutes?)$/, 6e4],
  [/^(h|hrs?|hours?)$/, 36e5],
  [/^(d|days?)$/, 864e5],
  [/^(w|weeks?)$/, 6048e5],
];

/** Ten years. A date further off than that is a slip. */
const MOST_MS = 3650 * 864e5;

export const DURATION_FORM = 'Write a number and a unit, such as 30s, 10m or 24h.';

export function millisecondsIn(written: string): number | undefined {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)\s*([a-z]+)$/.exec(written.trim().toLowerCase()) ?? [];
  const ms = Number(amount) * (UNITS.find(([pattern]) => pattern.test(unit))?.[1] ?? Number.NaN);
  return ms > 0 && ms <= MOST_MS ? ms : undefined;
}

export function spellDuration(ms: number): string {
  const [unit, size] = Object.entries({ d: 864e5, h: 36e5, m: 6e4, s: 1e3 }).find(([, one]) => ms % one === 0) ?? [
    'ms',
    1,
  ];
  return `${ms / size}${unit}`;
}
