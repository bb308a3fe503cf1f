import { head } from '../../core/text.ts';
import type { Evidence } from '../../outputs/drift.ts';
import type { Sighting } from '../facts/corpus.ts';

export const describe = ({ unit, fact: [text, kind] }: Sighting): string =>
  `the ${kind} \`${head(text, 80)}\`${unit.name && unit.name !== text ? ` in \`${head(unit.name, 60)}\`` : ''}`;

export const cite = (by: Evidence['by'], sighting: Sighting, more = ''): Evidence => ({
  by,
  file: sighting.unit.file,
  line: sighting.fact[2],
  why: `${describe(sighting)}${more}`,
});

/** What the code says of one declaration. */
export interface Link {
  /** What is still to do: nothing, the work itself, or only its test. Or the code can't tell. */
  lacks: 'nothing' | 'work' | 'test' | 'clarity';
  reason: string;
  evidence: Evidence[];
  /** Whether a test says it, where the work itself was not found. */
  tested?: boolean;
  /** Where the capability was found, when that is not where the declaration puts it. */
  elsewhere?: Evidence[];
  /** The facts that came nearest. They prove nothing, and say where the work belongs. */
  near: Sighting[];
}
