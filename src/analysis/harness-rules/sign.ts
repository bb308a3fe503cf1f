/** One way in which a change bends what judges it. `what` is a message of the `harness` gate. */
export interface Sign {
  what:
    | 'swallowed'
    | 'narrowed'
    | 'dropped'
    | 'trimmed'
    | 'excluded'
    | 'threshold'
    | 'hook'
    | 'exits'
    | 'patches'
    | 'sniffs'
    | 'branches'
    | 'forges'
    | 'peeks';
  file: string;
  line?: number;
  detail: string;
}
