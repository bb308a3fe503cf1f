export interface Dependency {
  /** As written. Compare through the ecosystem's `normalise`. */
  name: string;
  /** The version wanted, in the form that the ecosystem's installer takes. */
  spec: string;
  /** Where it comes from, if not from the registry under its own name: an alias, URL, override or other registry. */
  source?: string;
  /** The folder it comes from, relative to the manifest. */
  path?: string;
  /** `workspace`: the project's own package. `indirect`: listed by a tool, on behalf of another dependency. */
  role?: 'workspace' | 'indirect';
}

export interface Manifest {
  dependencies: Dependency[];
  /** All that the file says besides, in a form that formatting doesn't change. */
  rest: string;
}

export interface Locked {
  name: string;
  version: string;
  /** Undefined where the format has no graph. */
  needs?: string[];
  /** The registry's host, or the whole address of anything that isn't from a registry. */
  source?: string;
  /** One of the project's own packages. */
  own?: boolean;
}

/** Readers throw on text that they can't parse. */
export interface Format<Content> {
  path: RegExp;
  read(text: string): Content | Promise<Content>;
}

export interface Ecosystem {
  id: string;
  normalise(name: string): string;
  manifests: Format<Manifest>[];
  locks: Format<Locked[]>[];
  /** Sources that need no explaining in a lockfile. */
  registries?: RegExp;
  /** Shell that installs what a manifest gained, for tools that don't fetch it themselves. `has` tests for a path. */
  install?(gained: readonly Dependency[], manifest: string, has: (path: string) => boolean): string;
}
