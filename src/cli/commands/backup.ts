import { createReadStream, createWriteStream, renameSync, rmSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { Stop } from '../../core/stop.ts';
import { exported } from '../../ledger/transfer.ts';
import type { Outputs } from '../../outputs/registry.ts';
import { withProject } from '../../project/open.ts';
import type { StoreKind } from '../../project/project.ts';
import { count } from '../../prose/phrases.ts';
import { importLedger } from '../../usecases/setup/backup.ts';
import type { Answer, CliContext, Reply } from '../context.ts';
import { green, lines } from '../render/style.ts';

interface Options {
  store?: StoreKind;
  replace?: boolean;
}

export function exportTo(
  context: CliContext,
  file: string | undefined,
  { store }: Options,
): Promise<Answer<Outputs['ledger-export']> | Stop | undefined> {
  return withProject({ ...context, store }, async ({ ledger, store: from }) => {
    const text = async function* () {
      for await (const line of exported(ledger, from)) yield `${line}\n`;
    };
    const { seq: events } = await ledger.head();
    if (file === undefined || file === '-') {
      if (context.json)
        return new Stop('input', 'An export is many JSON values, and --json prints one.', 'Name a file for it.');
      await pipeline(text, process.stdout, { end: false }).catch(
        (error) => error.code === 'EPIPE' || Promise.reject(error),
      );
      return undefined;
    }
    // The last backup stays until this one is whole.
    const [path, draft] = [resolve(context.dir, file), resolve(context.dir, `${file}.${process.pid}.tmp`)];
    try {
      await pipeline(text, createWriteStream(draft, { mode: 0o600, flush: true }));
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
    return {
      json: { store: from.name, file: path, events },
      text: `Wrote ${count(events, 'event')} from ${from.name} to ${file}.`,
    };
  });
}

export const importFrom = (
  context: CliContext,
  file = '-',
  { store, replace = false }: Options = {},
): Reply<'ledger-import'> =>
  withProject({ ...context, store }, async (project) => {
    const path = resolve(context.dir, file);
    if (file !== '-' && statSync(path, { throwIfNoEntry: false })?.isDirectory() !== false)
      return new Stop(
        'input',
        `There is no file ${file}.`,
        'Name one that `pawl ledger export` wrote, or - for standard input.',
      );
    const input = createInterface({
      input: file === '-' ? process.stdin : createReadStream(path),
      crlfDelay: Infinity,
    });
    const json = await importLedger(project, file === '-' ? 'stdin' : file, input, replace);
    input.close();
    if (json instanceof Stop) return json;
    const { events, added, aside } = json;
    return {
      json,
      text: lines(
        `${green('✓')} ${json.store} has ${count(events, 'event')}, ${added} of them new.`,
        aside && `What it held before is in ${aside}.`,
      ),
    };
  });
