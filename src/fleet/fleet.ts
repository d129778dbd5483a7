import type { Chart } from 'cdk8s';
import type { ApplicationSettings, ArgoCdSettings, EnvironmentArgoCdSettings } from '../argocd/settings';
import type { Rule, Waiver } from '../checks/rule';
import type { ScopedWaiver } from '../checks/waivers';
import type { Cluster } from '../model/cluster';
import type { Scenario } from '../model/survival';
import type { ImportSource } from './imports';

/** What a component learns about the environment that it is rendered for. */
export interface EnvironmentFacts {
  readonly name: string;
  readonly stage?: string;
  readonly namespace?: string;
}

/**
 * Adds constructs to the chart. The third argument is the environment. It is typed as a rest
 * parameter so that one component can call another without it.
 */
export type Component = (chart: Chart, cluster: Cluster, ...environment: EnvironmentFacts[]) => void;

/** One folder in dist, and one Argo CD Application. A plain function is short for `{ source }`. */
export interface ComponentDefinition {
  readonly source: Component | ImportSource;
  readonly argocd?: ApplicationSettings;
  /** For findings about this component's objects and files. */
  readonly waivers?: readonly Waiver[];
}

export interface Environment {
  readonly name: string;
  /** One of the fleet's `stages`. Required if it has any. */
  readonly stage?: string;
  readonly cluster: Cluster;
  readonly argocd?: EnvironmentArgoCdSettings;
  readonly components: Readonly<Record<string, Component | ComponentDefinition>>;
  /** A file from `cdk8s-fleet inventory`, by its path from the project's root. It tests the output, and never changes it. */
  readonly inventory?: string;
  /** What `synth` holds the environment to, given its inventory: the loss of any one node or zone, and an upgrade. */
  readonly survives?: readonly Scenario[];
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
  /** In the order in which a change goes out. `synth` writes the first, and `promote` each of the others. */
  readonly stages?: readonly string[];
  readonly argocd?: ArgoCdSettings;
  /** Run in every environment. */
  readonly rules?: readonly Rule[];
  /** Hold in every environment. */
  readonly waivers?: readonly Waiver[];
}

/** Gives the default export of `environments/index.ts` its type. */
export function defineFleet(fleet: Fleet): Fleet {
  return fleet;
}

export interface NamedComponent extends ComponentDefinition {
  readonly name: string;
}

/** An environment's components as data, in the order in which it lists them. */
export function componentsOf({ components }: Environment): NamedComponent[] {
  return Object.entries(components).map(([name, each]) =>
    typeof each === 'function' ? { source: each, name } : { ...each, name },
  );
}

export function waiversOf({ waivers = [], environments }: Fleet): ScopedWaiver[] {
  return [
    ...waivers,
    ...environments.flatMap((each) => {
      const scoped = (own: readonly Waiver[] = [], component?: string): ScopedWaiver[] =>
        own.map((waiver) => ({ ...waiver, environment: each.name, component }));
      return [
        ...scoped(each.waivers),
        ...componentsOf(each).flatMap((component) => scoped(component.waivers, component.name)),
      ];
    }),
  ];
}

export function factsOf({ name, stage, namespace }: Environment): EnvironmentFacts {
  return { name, stage, namespace };
}

export interface ChartComponent extends NamedComponent {
  readonly source: Extract<ImportSource, { type: 'helm' }>;
}

export function isChart(component: NamedComponent): component is ChartComponent {
  return typeof component.source !== 'function' && component.source.type === 'helm';
}
