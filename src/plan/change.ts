/** Most dangerous first. */
export const CATEGORIES = [
  'immutable',
  'delete',
  'orphan',
  'move',
  'survival',
  'restart',
  'nodes',
  'finding',
  'create',
  'update',
] as const;
export type Category = (typeof CATEGORIES)[number];

/** One thing that a commit does to a cluster. */
export interface Change {
  readonly category: Category;
  /** As `Kind/namespace/name`. */
  readonly object: string;
  /** One line, or several for a change inside a long text. */
  readonly summary: string;
}

/** A change, with every environment in which it happens. The list is empty for YAML outside a fleet. */
export interface PlannedChange extends Change {
  readonly environments: readonly string[];
}

export interface Plan {
  readonly changes: readonly PlannedChange[];
}

export function isRefused({ changes }: Plan): boolean {
  return changes.some(({ category }) => category === 'immutable');
}
