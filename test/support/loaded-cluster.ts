import fc from 'fast-check';
import {
  avoiding,
  budget,
  claiming,
  container,
  daemonSet,
  deployment,
  masters,
  node,
  podsOf,
  rolling,
  spreading,
  statefulSet,
  storageClass,
  term,
  times,
  ZONAL,
  ZONE,
} from './objects';

const CPUS = [0.05, 0.07, 0.1, 0.1, 0.1, 0.2, 0.25, 0.3, 0.5];
/** Mebibytes for each thousandth of a CPU. The nodes have 4. */
const MEMORY_RATIOS = [0.6, 1.25, 1.25, 2, 2.5, 3.5, 4, 6];
const NODE = { cpu: 7.91, memory: 30 * 1024 };

/**
 * Workers in three zones with the given share of their CPU requested. Most workloads are plain, and have budgets.
 * One in 50 keeps its pods apart, one in 50 spreads over zones, and one in 50 has zonal volumes.
 */
export function loadedCluster({ workers, workloads, load, seed = 1 }) {
  const shapes = fc.sample(
    fc.tuple(fc.constantFrom(...CPUS), fc.constantFrom(...MEMORY_RATIOS), fc.constantFrom(1, 1, 2, 2, 3, 3, 4)),
    {
      seed,
      numRuns: workloads,
      unbiased: true,
    },
  );
  const special = (index) => [3, 2, 2][index % 50];
  const requested = shapes.reduce((total, [cpu, , replicas], index) => total + cpu * (special(index) ?? replicas), 0);
  const scale = ((load * NODE.cpu - 0.2) * workers) / requested;
  const asking = (cpu, ratio) =>
    container({
      resources: { requests: { cpu: `${Math.round(cpu * 1000)}m`, memory: `${Math.round(cpu * 1000 * ratio)}Mi` } },
    });
  const applications = shapes.flatMap(([cpu, ratio, replicas], index) => {
    const [name, pod] = [`app-${index}`, asking(cpu * scale, ratio)];
    const made = [
      () => deployment(name, special(index), { ...pod, ...avoiding(term(name)) }, rolling(1, 1)),
      () => deployment(name, special(index), { ...pod, ...spreading(term(name, ZONE, { nodeTaintsPolicy: 'Honor' })) }),
      () => statefulSet(name, special(index), { ...pod, ...avoiding(term(name)) }, claiming(undefined)),
    ][index % 50]?.();
    return [
      made ?? deployment(name, replicas, pod),
      ...(index % 4 < 3 ? [budget(name, name, { maxUnavailable: 1 })] : []),
    ];
  });
  const allocatable = { cpu: `${NODE.cpu}`, memory: `${NODE.memory}Mi` };
  return [
    ...masters(3).map((master, index) =>
      node(master.metadata.name, { ...master.metadata.labels, [ZONE]: `z${index}` }, master.spec),
    ),
    ...times(workers, (index) => node(`w${index}`, { [ZONE]: `z${index % 3}` }, { allocatable })),
    storageClass('standard', ZONAL, {}, { annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } }),
    daemonSet('metrics', {
      ...asking(0.1, 2),
      priorityClassName: 'system-node-critical',
      tolerations: [{ operator: 'Exists' }],
    }),
    daemonSet('logs', asking(0.1, 1.25)),
    ...applications,
  ];
}

/** The same cluster with its Pods, each on the emptiest worker of the zones in turn. */
export function dumpOf(objects) {
  const workers = objects.filter(({ kind, metadata }) => kind === 'Node' && metadata.name.startsWith('w'));
  const used = new Map(workers.map(({ metadata }) => [metadata.name, 0]));
  let turn = 0;
  const nextNode = (cpu) => {
    const zone = `z${turn++ % 3}`;
    const inZone = workers
      .filter(({ metadata }) => metadata.labels[ZONE] === zone)
      .map(({ metadata }) => metadata.name);
    const name = inZone.reduce((best, each) => (used.get(each) < used.get(best) ? each : best));
    used.set(name, used.get(name) + cpu);
    return name;
  };
  const pods = objects.flatMap((each) => {
    const { replicas, template } = each.spec ?? {};
    if (!template) return [];
    const cpu = Number.parseInt(template.spec.containers[0].resources.requests.cpu, 10);
    return podsOf(each, replicas ? times(replicas, () => nextNode(cpu)) : [...used.keys()]);
  });
  return [...objects, ...pods];
}
