import type { PodSpec } from '../model/kubernetes.generated';
import type { FieldPath, Labels } from '../model/object';

/** Why the API server will not create a workload's pods, or may not. */
export interface Refusal {
  /** `likely` holds unless something outside the input prevents it. `undecided` lacks the evidence either way. */
  readonly certainty: 'sure' | 'likely' | 'undecided';
  /** A clause that can follow "because". */
  readonly reason: string;
  readonly remedy: string;
  /** Within the pod template. */
  readonly field?: FieldPath;
}

/** A pod as admission is given it. */
export interface Pod {
  readonly annotations: Labels;
  readonly spec: PodSpec;
}

/** One setting that a policy does not allow. */
export interface Fault {
  readonly text: string;
  /** Within the pod template. */
  readonly field: FieldPath;
}
