import { invalid } from '../../core/plan/plan.ts';
import { Stop } from '../../core/stop.ts';
import { agentSign } from '../../hosts/markers.ts';
import { readBackup, restore } from '../../ledger/transfer.ts';
import type { LedgerImport } from '../../outputs/upkeep.ts';
import type { Project } from '../../project/project.ts';

/** Brings an exported ledger into the project's store. The rows go in all at once, after every line has been checked. */
export async function importLedger(
  project: Project,
  file: string,
  lines: AsyncIterable<string>,
  replace: boolean,
): Promise<LedgerImport | Stop> {
  const { ledger, store, objects, env, clock } = project;
  const sign = agentSign(env);
  // A ledger holds grants.
  if (sign)
    return new Stop(
      'person',
      `Nothing was imported: this is an agent's environment (${sign}).`,
      'A person runs: pawl ledger import <file>',
    );
  const backup = await readBackup(lines, (content) => objects.put(content));
  if (!('rows' in backup))
    return invalid(file, [{ file, ...backup, fix: 'Export it again. The ledger here is as it was.' }]);
  const restored = await restore(ledger, store, backup.rows, { replace, label: `before-import-${clock.now()}` });
  if (restored) return { store: store.name, events: backup.rows.length, objects: backup.objects, ...restored };
  return new Stop(
    'refused',
    `The ledger in ${store.name} has, or had, rows that ${file} lacks, so nothing was imported.`,
    'A later revocation or landing would be forgotten. To set it aside all the same, add --replace.',
  );
}
