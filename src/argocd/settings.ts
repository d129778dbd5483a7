import type { EditableObject, Labels } from '../model/object';

export const OLDEST_VERSION = '2.12';

/** What a component, an environment and the fleet can each say about Applications. The nearest wins. */
export interface ApplicationSettings {
  /**
   * The branch, tag or commit to follow.
   * @default 'HEAD'
   */
  readonly revision?: string;
  readonly syncPolicy?: SyncPolicy;
  /** Such as `PruneLast=true`. Each replaces an option of the same name from further out. */
  readonly syncOptions?: readonly string[];
  /** @default - by `version`, and by whether the component depends on another */
  readonly retry?: Retry;
  /** Fields that are left to the cluster, in comparisons and in syncs. Those of all levels apply. */
  readonly ignoreDifferences?: readonly IgnoredDifference[];
  readonly labels?: Labels;
  readonly annotations?: Labels;
  /** The last resort. It edits the copy that it is given, or returns another. Those of all levels run, the fleet's first. */
  readonly customize?: Customizer;
}

export type Customizer = (
  object: EditableObject,
  owner: { readonly environment?: string; readonly component?: string },
) => unknown;

export interface Retry {
  /** -1 is without end, which needs `version` 3.2 or later. */
  readonly limit?: number;
  readonly backoff?: { readonly duration?: string; readonly factor?: number; readonly maxDuration?: string };
}

export interface IgnoredDifference {
  readonly group?: string;
  readonly kind: string;
  readonly name?: string;
  readonly namespace?: string;
  readonly jsonPointers?: readonly string[];
  readonly jqPathExpressions?: readonly string[];
  readonly managedFieldsManagers?: readonly string[];
}

export interface SyncWindow {
  readonly kind: 'allow' | 'deny';
  /** In cron's format. */
  readonly schedule: string;
  readonly duration: string;
  readonly timeZone?: string;
  /** Lets a person sync in spite of it. */
  readonly manualSync?: boolean;
  /** @default - all of the project's, unless `namespaces` or `clusters` is given */
  readonly applications?: readonly string[];
  readonly namespaces?: readonly string[];
  readonly clusters?: readonly string[];
}

export interface ProjectRole {
  readonly name: string;
  readonly description?: string;
  readonly groups?: readonly string[];
  /** In Argo CD's format. `<project>` stands for the project's name. */
  readonly policies?: readonly string[];
}

export interface ProjectSettings {
  /** Those of the fleet and of the environment both apply. */
  readonly syncWindows?: readonly SyncWindow[];
  /** Each replaces the fleet's role of the same name. */
  readonly roles?: readonly ProjectRole[];
  readonly labels?: Labels;
  readonly annotations?: Labels;
}

export interface EnvironmentArgoCdSettings extends ApplicationSettings {
  /** The cluster's name in Argo CD, to be used in place of `cluster.server`. */
  readonly destination?: { readonly name: string };
  readonly project?: ProjectSettings;
}

/** How Argo CD is to sync the fleet. */
export interface ArgoCdSettings extends Omit<EnvironmentArgoCdSettings, 'destination'> {
  /**
   * The release of Argo CD, such as `3.2`. It opts into fields that older releases refuse.
   * @default '2.12'
   */
  readonly version?: string;
  /**
   * Where Argo CD runs. OpenShift GitOps uses `openshift-gitops`.
   * @default 'argocd'
   */
  readonly namespace?: string;
  /**
   * The path of `dist` from the top of the repository.
   * @default 'dist'
   */
  readonly distPath?: string;
  /**
   * The name of the root Application and of its project.
   * @default 'fleet-root'
   */
  readonly rootName?: string;
  /**
   * How many Applications share the job of holding the others.
   * @default - none up to 4,000 Applications and projects, then 64
   */
  readonly shards?: number;
}

export interface SyncPolicy {
  /** @default true */
  readonly automated?: boolean;
  /**
   * Deletes an object that its component no longer renders.
   * @default true
   */
  readonly prune?: boolean;
  /** @default true */
  readonly selfHeal?: boolean;
  /** @default - only for objects too large for client-side apply */
  readonly serverSideApply?: boolean;
}

/** The settings that only a whole fleet has. */
export type ArgoCd = Required<Pick<ArgoCdSettings, 'version' | 'namespace' | 'distPath' | 'rootName'>> & {
  readonly repoUrl: string;
};

export function argoCdOf(repoUrl: string, settings: ArgoCdSettings = {}): ArgoCd {
  const { version = OLDEST_VERSION, namespace = 'argocd', distPath = 'dist', rootName = 'fleet-root' } = settings;
  return { repoUrl, version, namespace, distPath, rootName };
}

/** False for text that is no version. */
export function isVersionAtLeast(version: string, floor: string): boolean {
  const rankOf = (text: string): number => {
    const [, major, minor] = /^v?(\d+)\.(\d+)(?:\.\d+)?$/.exec(text) ?? [];
    return Number(major) * 1000 + Number(minor);
  };
  return rankOf(version) >= rankOf(floor);
}
