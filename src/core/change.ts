/** One path that differs between two trees. A rename is a removal and an addition. */
export interface FileChange {
  path: string;
  status: 'added' | 'modified' | 'removed';
  /** What the path is afterwards. */
  kind: 'file' | 'symlink' | 'submodule';
  /** The text on each side, or undefined where it is absent, binary or over the size limit. */
  before?: string;
  after?: string;
}
