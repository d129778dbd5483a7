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

/**
 * `breaking` can break the users of a CRD. `high` is spelled out however long the plan is. `low` names a release.
 * `detail` is a part of a CRD's schema, which other changes sum up.
 */
export type Importance = 'breaking' | 'high' | 'low' | 'detail';

/** One thing that a commit does to a cluster. */
export interface Change {
  readonly category: Category;
  /** As `Kind/namespace/name`. */
  readonly object: string;
  /** One line, or several for a change inside a long text. */
  readonly summary: string;
  /** The path of the field without list items or, for a `breaking` change, the way in which it breaks. */
  readonly field?: string;
  /** The list item or the flag that changes or, for a `breaking` change, the place. */
  readonly item?: string;
  readonly importance?: Importance;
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
