import type { ClusterFacts } from '../model/cluster';
import type { FieldPath, KubeObject } from '../model/object';
import type { Scopes } from '../model/scope';
import type { Workload } from '../model/workload';
import type { Placement } from '../placement/placement';

/** `unknown` means that evidence is missing. It does not fail a run, and it is not a pass. */
export type Severity = 'error' | 'warning' | 'unknown';

/** Everything that is known about one cluster. */
export interface RuleContext {
  /** What is being checked. Objects too malformed to reason about are left out, except for `invalid-object`. */
  readonly objects: readonly KubeObject[];
  /** The inventory. */
  readonly evidence: readonly KubeObject[];
  /** Present when a fleet declares the cluster. */
  readonly cluster: ClusterFacts | undefined;
  readonly workloads: readonly Workload[];
  readonly placement: Placement;
  readonly scopes: Scopes;
  /** Whether cdk8s-fleet rendered the object. */
  readonly isRendered: (object: KubeObject) => boolean;
  /** The file that holds the object, if it is known. */
  readonly fileOf: (object: KubeObject) => string | undefined;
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

export interface Rule {
  readonly id: string;
  readonly remedy: string;
  check(context: RuleContext): Iterable<Violation>;
}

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
  /** The environments in which the same was found. File, line and node are those of the first. */
  readonly environments?: readonly string[];
}

export interface Waiver {
  readonly rule: string;
  /** As a finding names it. `*` matches within one part, as in `Deployment/shop/*`. */
  readonly object: string;
  readonly reason: string;
}

/** Where objects came from. */
export interface Origins {
  fileOf(object: KubeObject): string | undefined;
  lineOf(object: KubeObject, field: FieldPath): number | undefined;
  isRendered(object: KubeObject): boolean;
}

export function hasErrors(findings: readonly Finding[]): boolean {
  return findings.some(({ severity }) => severity === 'error');
}
