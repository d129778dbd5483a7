import { exclusiveCpus } from '../../model/exclusive-cpus';
import { INTENT } from '../../model/keys';
import { annotationOf } from '../../model/object';
import { listSome } from '../../model/text';
import { leaksCpus } from '../../model/version';
import type { BuiltInRule } from '../rule';

export const cpuLeak: BuiltInRule = {
  id: 'cpu-leak',
  remedy:
    'Add a CpuReclaimer for these pools, or upgrade the kubelets to 1.32. Waive this where the CPU manager policy is not static.',
  *check({ placement, cluster }) {
    const { podSets, nodes } = placement;
    const agents = podSets.filter(
      ({ isDaemon, workload }) => isDaemon && annotationOf(workload.object, INTENT.cpuReclaimer) === 'active',
    );
    const declared = cluster?.kubernetesVersion;
    for (const own of podSets) {
      if (exclusiveCpus(own.pod).atMost === 0 || own.workload.maxReplicas === 0) continue;
      const { object } = own.workload;
      if (nodes.length === 0 && agents.length === 0 && leaksCpus(declared)) {
        yield {
          severity: 'warning',
          object,
          message: `It takes exclusive CPUs, which a ${declared} kubelet can leak, and no reclaim agent runs.`,
        };
      }
      const unguarded = own.eligible.filter((node) => !agents.some((agent) => !agent.rejectionOf(node)));
      const exposed = unguarded.filter(({ kubeletVersion }) => leaksCpus(kubeletVersion ?? declared));
      const unversioned = unguarded.find(({ kubeletVersion }) => leaksCpus(kubeletVersion ?? declared) === undefined);
      if (exposed[0]) {
        const names = listSome(exposed.map(({ name }) => name));
        yield {
          severity: 'warning',
          object,
          node: exposed[0].name,
          message: `It takes exclusive CPUs, which the kubelet can leak on ${names}, where no reclaim agent runs.`,
        };
      } else if (unversioned) {
        yield {
          severity: 'unknown',
          object,
          node: unversioned.name,
          message: `It takes exclusive CPUs, and the kubelet version of ${unversioned.name} is not known.`,
        };
      }
    }
  },
};
