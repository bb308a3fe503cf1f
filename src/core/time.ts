// biome-ignore-all lint/style/noRestrictedGlobals: these convert a time that is given, and read no clock.
export const isoOf = (ms: number): string => new Date(ms).toISOString();
export const msOf = (iso: string): number => Date.parse(iso);
