export const OLDEST_VERSION = '2.12';

/** How Argo CD is to sync the fleet. */
export interface ArgoCdSettings {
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
   * The branch, tag or commit to follow.
   * @default 'HEAD'
   */
  readonly revision?: string;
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
  readonly syncPolicy?: SyncPolicy;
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

export type ArgoCd = Required<Omit<ArgoCdSettings, 'shards'>> & { readonly repoUrl: string };

export function argoCdOf(repoUrl: string, settings: ArgoCdSettings = {}): ArgoCd {
  const {
    version = OLDEST_VERSION,
    namespace = 'argocd',
    revision = 'HEAD',
    distPath = 'dist',
    rootName = 'fleet-root',
    syncPolicy = {},
  } = settings;
  return { repoUrl, version, namespace, revision, distPath, rootName, syncPolicy };
}

/** False for text that is no version. */
export function isVersionAtLeast(version: string, floor: string): boolean {
  const rankOf = (text: string): number => {
    const [, major, minor] = /^v?(\d+)\.(\d+)(?:\.\d+)?$/.exec(text) ?? [];
    return Number(major) * 1000 + Number(minor);
  };
  return rankOf(version) >= rankOf(floor);
}

/** Field by field, the last level that sets one wins. */
export function syncPolicyOf(...levels: (Pick<ArgoCdSettings, 'syncPolicy'> | undefined)[]): SyncPolicy {
  const fields = levels.flatMap((level) => Object.entries(level?.syncPolicy ?? {}));
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}
