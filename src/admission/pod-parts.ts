/** The parts of a pod that Pod Security and SCCs both look at. */
import type { Container, PodSecurityContext, PodSpec, SecurityContext, Volume } from '../model/kubernetes.generated';
import type { FieldPath } from '../model/object';
import type { Fault } from './refusal';

export interface ContainerPart {
  readonly container: Container;
  readonly context: SecurityContext;
  /** Such as `container web`. */
  readonly owner: string;
  readonly field: FieldPath;
}

export interface ContextPart {
  readonly context: SecurityContext & PodSecurityContext;
  readonly owner: string;
  readonly field: FieldPath;
}

export function containerPartsOf({ initContainers, containers }: PodSpec): ContainerPart[] {
  const inList =
    (list: string) =>
    (container: Container, index: number): ContainerPart => ({
      container,
      context: container.securityContext ?? {},
      owner: `container ${container.name}`,
      field: ['spec', list, index],
    });
  return [...(initContainers?.map(inList('initContainers')) ?? []), ...containers.map(inList('containers'))];
}

/** The pod's own security context, then each container's. */
export function contextPartsOf(pod: PodSpec): ContextPart[] {
  return [{ context: pod.securityContext ?? {}, owner: 'the pod', field: ['spec'] }, ...containerPartsOf(pod)];
}

export function contextFault({ owner, field }: Omit<ContextPart, 'context'>, setting: string, text: string): Fault {
  return { text: `${owner} ${text}`, field: [...field, 'securityContext', setting] };
}

export function hostNamespaceFaults(pod: PodSpec, isAllowed: (field: string) => unknown = () => false): Fault[] {
  return (['hostNetwork', 'hostPID', 'hostIPC'] as const)
    .filter((field) => pod[field] && !isAllowed(field))
    .map((field) => ({ text: `the pod has ${field}`, field: ['spec', field] }));
}

/** On the host's network, the API server makes each port a host port. */
export function hostPortFaults(pod: PodSpec): Fault[] {
  return containerPartsOf(pod).flatMap(({ container, owner, field }) =>
    (container.ports ?? []).flatMap(({ hostPort, containerPort }, index) => {
      const port = hostPort || (pod.hostNetwork && containerPort);
      return port ? { text: `${owner} has host port ${port}`, field: [...field, 'ports', index] } : [];
    }),
  );
}

export function privilegedFaults(pod: PodSpec): Fault[] {
  return containerPartsOf(pod)
    .filter(({ context }) => context.privileged)
    .map((part) => contextFault(part, 'privileged', 'is privileged'));
}

export function capabilityFaults(pod: PodSpec, isAllowed: (capability: string) => boolean): Fault[] {
  return containerPartsOf(pod).flatMap((part) => {
    const added = part.context.capabilities?.add?.filter((capability) => !isAllowed(capability)) ?? [];
    return added.length > 0 ? contextFault(part, 'capabilities', `adds ${added.join(' and ')}`) : [];
  });
}

function typeOf(volume: Volume): string {
  return Object.entries(volume).find(([field, source]) => field !== 'name' && source)?.[0] ?? 'emptyDir';
}

export function volumeFaults(pod: PodSpec, isAllowed: (type: string) => boolean): Fault[] {
  return (pod.volumes ?? []).flatMap((volume, index) =>
    isAllowed(typeOf(volume))
      ? []
      : { text: `volume ${volume.name} is of type ${typeOf(volume)}`, field: ['spec', 'volumes', index] },
  );
}

/** With the minor version from which each counts as safe. */
const SAFE_SYSCTLS = new Map(
  Object.entries({
    0: 'kernel.shm_rmid_forced ip_local_port_range tcp_syncookies ping_group_range ip_unprivileged_port_start',
    27: 'ip_local_reserved_ports',
    29: 'tcp_keepalive_time tcp_fin_timeout tcp_keepalive_intvl tcp_keepalive_probes',
    32: 'tcp_rmem tcp_wmem',
    37: 'tcp_slow_start_after_idle tcp_notsent_lowat',
  }).flatMap(([since, names]) =>
    names.split(' ').map((name) => [name.includes('.') ? name : `net.ipv4.${name}`, Number(since)] as const),
  ),
);

export function isSafeSysctl(name: string, minor: number): boolean {
  return (SAFE_SYSCTLS.get(name) ?? Infinity) <= minor;
}

export function sysctlFaults(pod: PodSpec, isAllowed: (name: string) => boolean): Fault[] {
  return (pod.securityContext?.sysctls ?? []).flatMap(({ name }, index) =>
    isAllowed(name)
      ? []
      : { text: `the pod sets sysctl ${name}`, field: ['spec', 'securityContext', 'sysctls', index] },
  );
}
