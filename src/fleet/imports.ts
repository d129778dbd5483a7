/** Components whose objects come from other people's files. These functions only make data; nothing is read yet. */
import type { JsonPatch } from 'cdk8s';
import type { Cluster } from '../model/cluster';
import type { EditableObject, KubeObject } from '../model/object';
import type { Component, ComponentDefinition, EnvironmentFacts } from './fleet';

export interface Patch {
  /** Every field that is given must match, and `name` may be a glob. Matching no object is an error. */
  readonly target: { readonly kind?: string; readonly name?: string; readonly namespace?: string };
  /** JSON patches, or a function that edits the copy that it is given. */
  readonly patch:
    | readonly JsonPatch[]
    | ((object: EditableObject, cluster: Cluster, environment: EnvironmentFacts) => void);
}

/** What all imports take. They apply in this order: `filter`, `patches`, `build`. */
export interface ImportOptions {
  /**
   * For objects that name none.
   * @default - the environment's
   */
  readonly namespace?: string;
  /**
   * Has Argo CD create `namespace`.
   * @default - true, unless the environment renders that Namespace or it belongs to the platform
   */
  readonly createNamespace?: boolean;
  /** Keeps the objects for which it returns true. */
  readonly filter?: (object: KubeObject, cluster: Cluster, environment: EnvironmentFacts) => boolean;
  readonly patches?: readonly Patch[];
  /** Gets a chart that holds the objects, each as `<Kind>-<name>`, to add constructs or to call `confineToPool`. */
  readonly build?: Component;
}

/** An object, or a YAML file by its path from the project's root. In a list, later ones win, as with `helm -f`. */
export type Values = object | string | readonly (object | string)[];

export interface HelmOptions extends ImportOptions {
  /** A folder or an archive, by its path from the project's root. */
  readonly chart: string;
  readonly namespace: string;
  /** @default - the component's name */
  readonly releaseName?: string;
  readonly values?: Values | ((cluster: Cluster, environment: EnvironmentFacts) => Values);
}

export interface KustomizeOptions extends ImportOptions {
  /** The folder of a kustomization, from the project's root. */
  readonly path: string;
}

export interface ManifestsOptions extends ImportOptions {
  /** YAML or JSON files, or folders of them, from the project's root. */
  readonly path: string | readonly string[];
}

/** `site` has the stack of the call, so that an error can point at the user's line. */
export type ImportSource = { readonly site?: Error } & (
  | ({ readonly type: 'helm' } & HelmOptions)
  | ({ readonly type: 'kustomize' } & KustomizeOptions)
  | ({ readonly type: 'manifests' } & ManifestsOptions)
);

type Settings = Omit<ComponentDefinition, 'source'>;

function definitionOf(type: ImportSource['type'], options: ImportOptions & Settings): ComponentDefinition {
  const { argocd, waivers, ...rest } = options ?? {};
  return { source: { ...rest, type, site: new Error() } as ImportSource, argocd, waivers };
}

/** A Helm chart, rendered as Argo CD would render it for the environment's cluster. */
export function helm(options: HelmOptions & Settings): ComponentDefinition {
  return definitionOf('helm', options);
}

/** What `kustomize build` gives for a folder of the project. */
export function kustomize(options: KustomizeOptions & Settings): ComponentDefinition {
  return definitionOf('kustomize', options);
}

/** Plain YAML or JSON. */
export function manifests(options: ManifestsOptions & Settings): ComponentDefinition {
  return definitionOf('manifests', options);
}
