import { amountOf } from '../model/quantity';
import { leaksCpus } from '../model/version';

export interface ApiNode {
  readonly status?: {
    readonly capacity?: Readonly<Record<string, string>>;
    readonly allocatable?: Readonly<Record<string, string>>;
    readonly nodeInfo?: { readonly kubeletVersion?: string };
  };
}

export interface NodeFacts {
  readonly kubeletVersion: string | undefined;
  readonly isAffected: boolean;
  readonly reservedCpus: number;
}

/** A kubelet offers this resource under OpenShift's workload partitioning, which takes the reserved CPUs out of the shared pool. */
const PARTITIONED = 'management.workload.openshift.io/cores';

export function nodeFactsOf({ status }: ApiNode): NodeFacts {
  const { capacity = {}, allocatable = {}, nodeInfo } = status ?? {};
  const reserved = Math.ceil((amountOf('cpu', capacity.cpu ?? 0) - amountOf('cpu', allocatable.cpu ?? 0)) / 1000);
  return {
    kubeletVersion: nodeInfo?.kubeletVersion,
    isAffected: leaksCpus(nodeInfo?.kubeletVersion) === true,
    reservedCpus: PARTITIONED in capacity ? reserved : 0,
  };
}
