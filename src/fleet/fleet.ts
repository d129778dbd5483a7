import type { Chart } from 'cdk8s';
import type { ArgoCdSettings } from '../argocd/settings';
import type { Rule, Waiver } from '../checks/rule';
import type { Cluster } from '../model/cluster';

/** Adds constructs to the chart. It becomes one folder in dist, and one Argo CD Application. */
export type Component = (chart: Chart, cluster: Cluster) => void;

export interface Environment {
  readonly name: string;
  readonly cluster: Cluster;
  readonly components: Readonly<Record<string, Component>>;
  /** A file from `cdk8s-fleet inventory`, by its path from the project's root. It tests the output, and never changes it. */
  readonly inventory?: string;
  /**
   * For objects that name no namespace.
   * @default - none is written, and Argo CD uses `default`
   */
  readonly namespace?: string;
  /** Custom kinds that are cluster-scoped and whose CRD is not rendered here, as `<group>/<Kind>`. */
  readonly clusterScopedKinds?: readonly string[];
  readonly rules?: readonly Rule[];
  readonly waivers?: readonly Waiver[];
}

export interface Fleet {
  /** The repository that holds dist, as Argo CD knows it. */
  readonly repoUrl: string;
  readonly environments: readonly Environment[];
  readonly argocd?: ArgoCdSettings;
  /** Run in every environment. */
  readonly rules?: readonly Rule[];
}

/** Gives the default export of `environments/index.ts` its type. */
export function defineFleet(fleet: Fleet): Fleet {
  return fleet;
}
