import type { PodAdmission } from '../admission/pod-admission';
import type { ClusterFacts } from '../model/cluster';
import type { FieldPath, KubeObject } from '../model/object';
import type { ObjectFile } from '../model/object-file';
import type { ObjectIndex } from '../model/object-index';
import type { Scopes } from '../model/scope';
import type { Scenario } from '../model/survival';
import type { Workload } from '../model/workload';
import type { Placement } from '../placement/placement';
import type { PlacementView } from '../placement/view';
import type { Survival } from '../survival/survival';
import type { ValidatedObjects } from './validated-objects';

/** `unknown` means that evidence is missing. It does not fail a run, and it is not a pass. */
export type Severity = 'error' | 'warning' | 'unknown';

/** What a user's rule is given: one environment's objects, and where they land on its cluster. */
export interface RuleContext {
  /** What is being checked. Objects too malformed to reason about are left out, except for `invalid-object`. */
  readonly objects: readonly KubeObject[];
  /** The inventory. */
  readonly evidence: readonly KubeObject[];
  /** Present when a fleet declares the cluster. */
  readonly cluster: ClusterFacts | undefined;
  readonly workloads: readonly Workload[];
  readonly placement: PlacementView;
  readonly scopes: Scopes;
  /** Whether cdk8s-fleet rendered the object. */
  readonly isRendered: (object: KubeObject) => boolean;
  /** The file that holds the object, if it is known. */
  readonly fileOf: (object: KubeObject) => string | undefined;
}

/** What a built-in rule is given: everything on one server. */
export interface ClusterContext extends RuleContext {
  readonly placement: Placement;
  readonly originOf: (object: KubeObject) => Origin | undefined;
  /** What one rule has worked out for the others. It goes with the context, so that nothing outlives a cluster's check. */
  readonly derived: Map<unknown, unknown>;
  /** Also has the objects that are too malformed to be among `objects`. */
  readonly validated: ValidatedObjects;
  /** The Application of a fleet's component. */
  readonly applicationOf: (origin: Origin) => KubeObject | undefined;
  readonly index: ObjectIndex;
  readonly admission: PodAdmission;
  readonly survival: Survival;
  /** What the object's environment promises to survive or, with no object, what any on the server does. */
  readonly promisesOf: (object?: KubeObject) => readonly Scenario[];
}

export interface Violation {
  readonly severity: Severity;
  readonly message: string;
  readonly object?: KubeObject;
  /** Points the finding at one field's line. */
  readonly field?: FieldPath;
  /** A node that shows the problem. */
  readonly node?: string;
  /** @default - the rule's */
  readonly remedy?: string;
}

export interface Rule<Context = RuleContext> {
  readonly id: string;
  readonly remedy: string;
  check(context: Context): Iterable<Violation>;
}

export type BuiltInRule = Rule<ClusterContext>;

export interface Finding {
  readonly rule: string;
  readonly severity: Severity;
  readonly message: string;
  readonly remedy: string;
  /** As `Kind/namespace/name`, or `Kind/name`. */
  readonly object?: string;
  readonly node?: string;
  readonly file?: string;
  readonly line?: number;
  readonly component?: string;
  /** The environments in which the same was found. File, line, node and component are those of the first. */
  readonly environments?: readonly string[];
}

export interface Waiver {
  readonly rule: string;
  /**
   * As a finding names it, or its file if it names no object. `*` matches within one part, as in `Deployment/shop/*`.
   * @default - every finding of the rule
   */
  readonly object?: string;
  readonly reason: string;
}

/** Where an object came from. */
export interface Origin {
  readonly file: ObjectFile;
  /** The object as its file knows it, if this is a copy. */
  readonly original?: KubeObject;
  readonly environment?: string;
  readonly component?: string;
}

/** With one of these, objects are missing from the run. So none can be waived. */
export const RENDER_ERROR = 'render-error';
export const UNREADABLE = 'unreadable';
export const EDITED_BY_HAND = 'edited-by-hand';

export function leavesObjectsOut({ rule }: Finding): boolean {
  return [RENDER_ERROR, UNREADABLE, EDITED_BY_HAND].includes(rule);
}

export function hasErrors(findings: readonly Finding[]): boolean {
  return findings.some(({ severity }) => severity === 'error');
}
