import { existsSync } from 'node:fs';
import { Stop } from '../../core/stop.ts';
import { type Place, reconcile, recordEvidence } from '../../usecases/verify/evidence.ts';
import { type CliContext, EXIT, type Reply } from '../context.ts';
import { green, indent, lines, paint, red } from '../render/style.ts';
import { type SigningFlags, signingOf } from '../values.ts';
import { watching } from '../watch.ts';

function inPlace<T>(context: CliContext, work: (place: Place) => Promise<T>): Promise<T> | Stop {
  if (!existsSync(context.dir))
    return new Stop('input', `There is no folder ${context.dir}.`, 'Check the path given to -C.');
  return watching(context, ({ signal }) =>
    work({ ...context, signal, onOutput: (chunk) => process.stderr.write(paint(chunk.toString(), process.stderr)) }),
  );
}

export async function run(
  context: CliContext,
  command: string[],
  options: { artifact?: string[]; out: string } & SigningFlags,
): Reply<'evidence-run'> {
  const signing = signingOf(options);
  if (signing instanceof Stop) return signing;
  const { out, artifact: artifacts = [] } = options;
  const record = await inPlace(context, (place) => recordEvidence(place, { command, artifacts, out, signing }));
  if (record instanceof Stop) return record;
  const ok = record.faults.length === 0;
  const text = ok
    ? `${green('✓')} Recorded in ${out}${signing ? `, signed by ${signing.signer}` : ''}.`
    : lines(`${red('✗')} Recorded in ${out} as a failure:`, indent(lines(...record.faults)));
  return { exit: ok ? 0 : EXIT.refused, json: { ok, file: out, ...record }, text };
}

export async function verify(
  context: CliContext,
  file: string,
  options: { allowedSigners?: string; rerun?: boolean },
): Reply<'evidence-verify'> {
  const result = await inPlace(context, (place) => reconcile(place, file, options));
  if (result instanceof Stop) return result;
  const { problems, reran, signer, signed } = result;
  const ok = problems.length === 0;
  const note = reran ? 'The command was run again.' : 'pawl has not run the command. To do that, add --rerun.';
  const who = signer
    ? `Signed by ${signer}.`
    : signed
      ? 'Its signature was not checked: name --allowed-signers.'
      : 'It is not signed, so anyone could have written it.';
  const text = ok
    ? lines(`${green('✓')} ${file} matches what is on disk.`, indent(lines(note, who)))
    : lines(`${red('✗')} ${file} is refused:`, indent(lines(...problems, 'Make it again with `pawl evidence run`.')));
  return { exit: ok ? 0 : EXIT.refused, json: { ok, ...result, note }, text };
}
