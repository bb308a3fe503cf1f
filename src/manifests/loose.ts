// Manifests are other tools' files. These read what is there and pass over what isn't, with no schema to go stale.
import { canonical } from '../core/hash.ts';
import type { Dependency } from './ecosystem.ts';

export type Table = Record<string, unknown>;

export const isTable = (value: unknown): value is Table =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const table = (value: unknown): Table => (isTable(value) ? value : {});
export const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : value === undefined ? [] : [value]);
export const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
export const strings = (value: unknown): string[] => list(value).flatMap((item) => text(item) ?? []);

/** Removes and returns the values at a dotted path, in which `*` is any key. Tables left empty go too. */
export function take(from: Table, path: string): unknown[] {
  const [step = '', ...below] = path.split('.');
  return (step === '*' ? Object.keys(from) : [step]).flatMap((key) => {
    const value = from[key];
    const found = below.length > 0 ? take(table(value), below.join('.')) : value === undefined ? [] : [value];
    if (below.length === 0 || (isTable(value) && Object.keys(value).length === 0)) delete from[key];
    return found;
  });
}

export const takeEntries = (from: Table, ...paths: string[]): [string, unknown][] =>
  paths.flatMap((path) => take(from, path)).flatMap((value) => Object.entries(table(value)));

/** A setting that changes where packages come from. It is treated as a dependency that no list of names admits. */
export function redirect(setting: unknown): Dependency {
  const written = text(setting) ?? canonical(setting);
  return { name: written, spec: '', source: 'another registry' };
}

export const hostOf = (url: string): string => /^[\w+]+:\/\/([^/]+)/.exec(url)?.[1] ?? url;

export const squeeze = (source: string): string => source.replace(/\s+/g, '');
