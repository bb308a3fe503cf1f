import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { peerDependencies } from '../../package.json';
import { asset } from '../assets.ts';
import { shellQuote } from '../core/text.ts';

export type Optional = keyof typeof peerDependencies;

/** A folder of pawl's own, so that installing there works wherever and however pawl was installed. */
const HOME = dirname(asset('../optional/package.json'));

export function pathOf(name: Optional): string | undefined {
  try {
    return createRequire(join(HOME, 'package.json')).resolve(name);
  } catch {
    return undefined;
  }
}

/** The caller must have seen that it is not missing. */
export const load = <Module>(name: Optional): Module => createRequire(join(HOME, 'package.json'))(name);

/** The one command that installs all of `names`, if one of them is missing. */
export function installCommand(names: readonly Optional[]): string | undefined {
  if (names.every(pathOf)) return undefined;
  const wanted = names.map((name) => `${name}@${peerDependencies[name]}`);
  return ['npm', 'install', '--ignore-scripts', '--prefix', HOME, ...wanted].map(shellQuote).join(' ');
}
