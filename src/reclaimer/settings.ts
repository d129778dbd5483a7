/** What the construct and the agent agree on. */
export const PORT = 9715;
export const COMPONENT_LABEL = 'app.kubernetes.io/component';
export const SENTINEL = 'sentinel';

export interface Settings {
  /** The `app.kubernetes.io/name` of this install's pods. */
  readonly name: string;
  readonly dryRun: boolean;
  /** How long a leak must last before the agent acts. */
  readonly holdOffSeconds: number;
  /** The grace period to assume of a pod that may have been force-deleted while the agent was not watching. */
  readonly unseenGraceSeconds: number;
}

export const DEFAULT_SETTINGS: Omit<Settings, 'name'> = {
  dryRun: false,
  // Three of the kubelet's reconcile periods.
  holdOffSeconds: 30,
  unseenGraceSeconds: 600,
};
