import type { Snapshot } from '../../git/snapshot.ts';
import { isIncidental } from '../../patterns/file-roles.ts';
import { hollowMark, nameMark, plainName, plainNamesIn, stemsIn } from '../../prose/words.ts';
import type { Fact, Unit } from '../../syntax/units.ts';

/** A unit in its file. */
export interface PlacedUnit extends Unit {
  file: string;
}

export interface Sighting {
  unit: PlacedUnit;
  fact: Fact;
}

const MOST_KEPT_FILES = 600;

/** The facts of one snapshot, searchable by word and by name. Units are opened only in files that could matter. */
export class Corpus {
  private readonly opened = new Map<string, PlacedUnit[]>();
  private readonly holders = new Map<string, string[]>();
  private readonly stemmed = new Map<string, string[]>();
  private stubs?: Set<string>;
  private readonly named = new Map<string, string[]>();
  private readonly sighted = new Map<string, Sighting[]>();

  constructor(
    readonly snapshot: Snapshot,
    readonly files: readonly { path: string; stems: string }[],
    private readonly open: (path: string) => Unit[],
  ) {}

  /** Finds the files of many stems in one pass. Asking for them one by one costs a pass each. */
  index(stems: Iterable<string>): void {
    const wanted = new Map(
      [...stems].filter((stem) => !this.holders.has(stem)).map((stem): [string, string[]] => [stem, []]),
    );
    for (const { path, stems: stemsOfFile } of wanted.size > 0 ? this.files : []) {
      if (wanted.size > 40) for (const stem of stemsOfFile.split(' ')) wanted.get(stem)?.push(path);
      else for (const [stem, paths] of wanted) if (stemsOfFile.includes(` ${stem} `)) paths.push(path);
    }
    for (const [stem, paths] of wanted) this.holders.set(stem, paths);
  }

  filesWith(stem: string): string[] {
    this.index([stem]);
    return this.holders.get(stem) ?? [];
  }

  unitsIn(file: string): PlacedUnit[] {
    const known = this.opened.get(file);
    if (known) return known;
    if (this.opened.size >= MOST_KEPT_FILES) this.opened.clear();
    // An example or a benchmark shows a capability in use, as a test does, and doesn't provide it.
    const shows = isIncidental(file) || undefined;
    const units = this.open(file).map((unit) => ({ ...unit, file, test: unit.test ?? shows }));
    this.opened.set(file, units);
    return units;
  }

  stemsOf(text: string): string[] {
    const known = this.stemmed.get(text) ?? stemsIn(text);
    if (this.stemmed.size < 300_000) this.stemmed.set(text, known);
    return known;
  }

  /** The names that a text is or holds, each in its plain form. */
  namesOf(text: string): string[] {
    const known = this.named.get(text) ?? plainNamesIn(text);
    if (this.named.size < 300_000) this.named.set(text, known);
    return known;
  }

  /** Each place where a name stands whole, in any case convention. A string counts if the name is one of its tokens. */
  sightings(name: string): Sighting[] {
    const known = this.sighted.get(name);
    if (known) return known;
    const plain = plainName(name);
    const files = this.filesWith(nameMark(name));
    const says = (text: string) => text.length >= plain.length && this.namesOf(text).includes(plain);
    const found = files
      .slice(0, MOST_KEPT_FILES / 2)
      .flatMap((file) =>
        this.unitsIn(file).flatMap((unit) => unit.facts.filter(([text]) => says(text)).map((fact) => ({ unit, fact }))),
      );
    this.sighted.set(name, found);
    return found;
  }

  /** Whether every definition of this name is hollow, so that to call or export it is to have nothing. */
  isHollow(name: string): boolean {
    this.stubs ??= new Set(this.files.flatMap(({ stems }) => stems.match(/!\S+/g) ?? []));
    if (!this.stubs.has(hollowMark(name))) return false;
    const definitions = this.sightings(name).filter(({ unit, fact }) => !unit.test && unit.name === fact[0]);
    return definitions.length > 0 && definitions.every(({ unit }) => unit.hollow);
  }
}
