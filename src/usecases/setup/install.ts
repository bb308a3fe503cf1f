import { chmodSync, existsSync, readFileSync, realpathSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { asset } from '../../assets.ts';
import { sha256 } from '../../core/hash.ts';
import { Stop } from '../../core/stop.ts';
import { parseJson } from '../../core/text.ts';
import { configHome, type Env } from '../../process/env.ts';
import { namesIn, writeWhole } from '../../process/files.ts';
import { type Edit, Unreadable } from '../../wiring/edit.ts';
import { WIRINGS } from '../../wiring/registry.ts';

export type WiredHost = keyof typeof WIRINGS;

/** What each file was before pawl touched it, and the hash of what pawl made of it. */
const receipt = z.object({
  version: z.literal(1),
  files: z.record(z.string(), z.object({ before: z.string().nullable(), after: z.string() })),
});

const read = (path: string): string | null => (existsSync(path) ? readFileSync(path, 'utf8') : null);
const receiptFile = (env: Env, host: WiredHost): string => join(configHome(env), 'pawl', `installed-${host}.json`);

/** Writes through a link, as to a file kept among dotfiles, and keeps its mode: these files can hold keys. */
function save(path: string, text: string): void {
  const target = existsSync(path) ? realpathSync(path) : path;
  const mode = statSync(target, { throwIfNoEntry: false })?.mode ?? 0o600;
  writeWhole(target, text, mode);
  chmodSync(target, mode);
}

function discard(path: string, { HOME }: Env): void {
  rmSync(path, { force: true });
  for (let dir = dirname(path); dir !== HOME && existsSync(dir) && namesIn(dir).length === 0; dir = dirname(dir))
    rmdirSync(dir);
}

const editsFor = (env: Env, host: WiredHost): Edit[] => WIRINGS[host].edits(env, [process.execPath, asset('pawl.cjs')]);

/** Wires pawl into a host for this user, or takes it out. If one file can't be read, none is changed. Returns those that were. */
export function rewire(env: Env, host: WiredHost, installing: boolean): string[] | Stop {
  if (!env.HOME)
    return new Stop('input', 'HOME is not set.', 'Set it, so that pawl can find the settings of the host.');
  const stored = parseJson(read(receiptFile(env, host)) ?? '');
  if (z.object({ version: z.number().gt(1) }).safeParse(stored).success)
    return new Stop(
      'broken',
      `${receiptFile(env, host)} is from a newer pawl, so nothing was changed.`,
      'Upgrade pawl.',
    );
  const kept = receipt.safeParse(stored).data?.files ?? {};
  const files: typeof kept = {};
  const changes = new Map<string, string | null>();
  for (const { path, add, remove } of editsFor(env, host)) {
    const [now, last] = [read(path), kept[path]];
    const [wired, stripped] = [add(now ?? ''), now === null ? '' : remove(now)];
    if (wired instanceof Unreadable || stripped instanceof Unreadable) {
      const { message = '', line } = [wired, stripped].find((one) => one instanceof Unreadable) ?? {};
      return new Stop('input', `${path} can't be read, so nothing was changed.`, 'Correct it and try again.', [
        { file: path, line, message, fix: 'Correct it.' },
      ]);
    }
    // The file goes back byte for byte unless the user has changed it since. Then only pawl's part is taken out.
    const untouched = last && now !== null && sha256(now) === last.after;
    const before = untouched ? last.before : !last && now !== wired ? now : stripped || null;
    files[path] = { before, after: sha256(wired) };
    const wanted = installing ? wired : untouched ? before : stripped || null;
    if (wanted !== now) changes.set(path, wanted);
  }
  if (installing) save(receiptFile(env, host), JSON.stringify({ version: 1, files }));
  for (const [path, text] of changes) {
    if (text === null) discard(path, env);
    else save(path, text);
  }
  if (!installing) discard(receiptFile(env, host), env);
  return [...changes.keys()];
}

/** Whether pawl is wired into a host, and if so whether as this pawl would wire it. */
export function wiringOf(env: Env, host: WiredHost): 'none' | 'current' | 'outdated' {
  if (!existsSync(receiptFile(env, host))) return 'none';
  return editsFor(env, host).every(({ path, add }) => add(read(path) ?? '') === read(path)) ? 'current' : 'outdated';
}
