import { lineOf } from '../core/text.ts';
import { type Setting, settingsOf } from '../syntax/settings.ts';
import { minus } from './code.ts';
import type { Facts } from './facts.ts';

export interface Placed extends Setting {
  file: string;
  line?: number;
}

export interface SettingsChange {
  before: Placed[];
  after: Placed[];
  /** Pooled over the files, and known by their last key, so that a setting which only moves is in neither. */
  gained: Placed[];
  lost: Placed[];
}

export const lastKey = ({ key }: Setting): string => key.replace(/.*\./, '');

export function settingsChange({ changes, code }: Facts, wanted: (path: string) => boolean): SettingsChange {
  const side = (which: 'before' | 'after') =>
    changes
      .filter(({ path }) => wanted(path))
      .flatMap((change) => {
        const source = code.find((one) => one.change === change)?.[which];
        return settingsOf(change.path, change[which], source).map(
          (setting): Placed => ({ ...setting, file: change.path }),
        );
      });
  const [before, after] = [side('before'), side('after')];
  const keyOf = (setting: Setting) => `${lastKey(setting)}=${setting.value}`;
  const place = (setting: Placed): Placed => {
    const text = changes.find(({ path }) => path === setting.file)?.after ?? '';
    const from = Math.max(0, text.indexOf(lastKey(setting)));
    const below = lineOf(text.slice(from), setting.value.split('\n')[0] ?? '') ?? 1;
    return { ...setting, line: text.slice(0, from).split('\n').length + below - 1 };
  };
  return { before, after, gained: minus(after, before, keyOf).map(place), lost: minus(before, after, keyOf) };
}
