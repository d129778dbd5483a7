import type { Workload } from '../model/workload';

/** The most pods of a workload that admission lets exist at once. */
export interface PodLimit {
  readonly pods: number;
  /** A clause that can follow "because". */
  readonly reason: string;
}

/** What placement needs to know of the API server's admission. */
export interface PodLimits {
  limitOf(workload: Workload): PodLimit | undefined;
  /** Why fewer pods may be admitted than that. */
  doubtOf(workload: Workload): string | undefined;
}

export const NO_LIMITS: PodLimits = { limitOf: () => undefined, doubtOf: () => undefined };
