/** Whether one SCC admits a pod, and what it then fills in. */
import type { Container, PodSpec, SeccompProfile } from '../../model/kubernetes.generated';
import { annotationOf, type KubeObject } from '../../model/object';
import {
  capabilityFaults,
  containerPartsOf,
  contextFault,
  contextPartsOf,
  hostNamespaceFaults,
  hostPortFaults,
  isSafeSysctl,
  privilegedFaults,
  sysctlFaults,
  volumeFaults,
} from '../pod-parts';
import type { Fault } from '../refusal';
import type { Constraints, IdRange } from './constraints';

export interface SccFault extends Fault {
  /** It turns on what OpenShift has given to the namespace, which the input does not tell. */
  readonly isUndecided?: boolean;
}

/** OpenShift hands out the ids of namespaces from here upwards. */
const FIRST_ALLOCATED_ID = 1_000_000_000;

/** From `<first>/<size>` or `<first>-<last>`, with commas between. */
function allocatedRanges(namespace: KubeObject | undefined, name: string): IdRange[] | undefined {
  const text = namespace && annotationOf(namespace, `openshift.io/sa.scc.${name}`);
  return text?.split(',').map((block) => {
    const [min = 0, second = 0] = block.split(/[-/]/).map(Number);
    return { min, max: block.includes('/') ? min + second - 1 : second };
  });
}

/** With no `ranges`, they are the namespace's, and not known. */
function idFaults(fault: Fault, id: number, ranges: readonly IdRange[] | undefined): SccFault[] {
  if (!ranges) {
    const isUndecided = id >= FIRST_ALLOCATED_ID;
    return [
      {
        ...fault,
        text: `${fault.text} ${isUndecided ? 'perhaps ' : ''}outside the namespace's range`,
        isUndecided,
      },
    ];
  }
  if (ranges.some(({ min = 0, max = 0 }) => min <= id && id <= max)) return [];
  const allowed = ranges.map(({ min = 0, max = 0 }) => (min === max ? min : `${min} to ${max}`)).join(' or ');
  return [{ ...fault, text: `${fault.text} and not ${allowed}` }];
}

function userFaults(pod: PodSpec, { runAsUser }: Constraints, namespace: KubeObject | undefined): SccFault[] {
  const { type, uid, uidRangeMin: min, uidRangeMax: max } = runAsUser ?? {};
  return containerPartsOf(pod).flatMap((container) => {
    const id = container.context.runAsUser ?? pod.securityContext?.runAsUser;
    if (id == null) {
      const mayBeRoot = (container.context.runAsNonRoot ?? pod.securityContext?.runAsNonRoot) === false;
      return type === 'MustRunAsNonRoot' && mayBeRoot
        ? contextFault(container, 'runAsNonRoot', 'has runAsNonRoot false')
        : [];
    }
    const part = container.context.runAsUser == null ? { owner: 'the pod', field: ['spec'] } : container;
    const fault = contextFault(part, 'runAsUser', `has runAsUser ${id}`);
    if (type === 'MustRunAsNonRoot') return id === 0 ? fault : [];
    if (type === 'MustRunAs') return idFaults(fault, id, [{ min: uid, max: uid }]);
    if (type !== 'MustRunAsRange') return [];
    return idFaults(fault, id, (min ?? max) != null ? [{ min, max }] : allocatedRanges(namespace, 'uid-range'));
  });
}

function groupFaults(pod: PodSpec, constraints: Constraints, namespace: KubeObject | undefined): SccFault[] {
  const allocated = allocatedRanges(namespace, 'supplemental-groups') ?? allocatedRanges(namespace, 'uid-range');
  return (['fsGroup', 'supplementalGroups'] as const).flatMap((name) => {
    const { type, ranges } = constraints[name] ?? {};
    if (type !== 'MustRunAs') return [];
    // Of the namespace's groups, only the first may be the fsGroup.
    const ofNamespace = name === 'fsGroup' ? allocated?.slice(0, 1).map(({ min }) => ({ min, max: min })) : allocated;
    return [pod.securityContext?.[name] ?? []].flat().flatMap((id) => {
      const fault = contextFault({ owner: 'the pod', field: ['spec'] }, name, `has ${name} ${id}`);
      return idFaults(fault, id, ranges?.length ? ranges : ofNamespace);
    });
  });
}

function seLinuxFaults(pod: PodSpec, { seLinuxContext }: Constraints, namespace: KubeObject | undefined): SccFault[] {
  if (seLinuxContext?.type !== 'MustRunAs') return [];
  const wanted = seLinuxContext.seLinuxOptions ?? {};
  const level = wanted.level || (namespace && annotationOf(namespace, 'openshift.io/sa.scc.mcs'));
  const categoriesOf = (text: string): string => text.split(/[:,]/).sort().join();
  return contextPartsOf(pod).flatMap((part): SccFault | [] => {
    const own = part.context.seLinuxOptions;
    if (!own) return [];
    const fault = (text: string): Fault => contextFault(part, 'seLinuxOptions', `has seLinuxOptions with ${text}`);
    const other = (['user', 'role', 'type'] as const).find((field) => (own[field] || '') !== (wanted[field] || ''));
    if (other) return fault(own[other] ? `${other} ${own[other]}` : `no ${other}`);
    if (!own.level) return fault('no level');
    if (level && categoriesOf(level) === categoriesOf(own.level)) return [];
    return { ...fault(`level ${own.level}`), isUndecided: !level };
  });
}

function profileName({ type, localhostProfile }: SeccompProfile): string {
  if (type === 'Localhost') return `localhost/${localhostProfile}`;
  return type === 'RuntimeDefault' ? 'runtime/default' : 'unconfined';
}

function seccompFaults(pod: PodSpec, { seccompProfiles }: Constraints): Fault[] {
  const allowed = (seccompProfiles ?? []).map((name) => (name === 'docker/default' ? 'runtime/default' : name));
  return contextPartsOf(pod).flatMap((part) => {
    const profile = part.context.seccompProfile;
    return !profile || allowed.includes('*') || allowed.includes(profileName(profile))
      ? []
      : contextFault(part, 'seccompProfile', `has seccompProfile.type ${profile.type}`);
  });
}

function switchFaults(pod: PodSpec, constraints: Constraints): Fault[] {
  return containerPartsOf(pod).flatMap((part) => [
    ...(constraints.allowPrivilegeEscalation === false && part.context.allowPrivilegeEscalation
      ? [contextFault(part, 'allowPrivilegeEscalation', 'has allowPrivilegeEscalation true')]
      : []),
    ...(constraints.readOnlyRootFilesystem && part.context.readOnlyRootFilesystem === false
      ? [contextFault(part, 'readOnlyRootFilesystem', 'has readOnlyRootFilesystem false')]
      : []),
  ]);
}

/** A pattern may end in `*`. */
function isListed(patterns: readonly string[] | undefined, name: string): boolean {
  return (
    patterns?.some((each) => (each?.endsWith('*') ? `${name}`.startsWith(each.slice(0, -1)) : each === name)) ?? false
  );
}

function allowsVolume({ volumes, allowHostDirVolumePlugin }: Constraints, type: string): boolean {
  // The API server adds `hostPath` to the list for that switch, and fills an absent list.
  if (type === 'hostPath' && allowHostDirVolumePlugin != null) return allowHostDirVolumePlugin;
  const name = type === 'vsphereVolume' ? 'vsphere' : type.toLowerCase();
  return !volumes || volumes.some((each) => each === '*' || each?.toLowerCase() === name);
}

export function sccFaults(
  pod: PodSpec,
  scc: Constraints,
  namespace: KubeObject | undefined,
  minor: number,
): SccFault[] {
  const hostSwitches: Record<string, unknown> = {
    hostNetwork: scc.allowHostNetwork,
    hostPID: scc.allowHostPID,
    hostIPC: scc.allowHostIPC,
  };
  const needsUserNamespace = scc.userNamespaceLevel === 'RequirePodLevel' && pod.hostUsers !== false;
  return [
    ...userFaults(pod, scc, namespace),
    ...groupFaults(pod, scc, namespace),
    ...(scc.allowPrivilegedContainer ? [] : privilegedFaults(pod)),
    ...hostNamespaceFaults(pod, (field) => hostSwitches[field]),
    ...(scc.allowHostPorts ? [] : hostPortFaults(pod)),
    ...volumeFaults(pod, (type) => allowsVolume(scc, type)),
    ...capabilityFaults(
      pod,
      (name) => isListed(scc.allowedCapabilities, name) || isListed(scc.defaultAddCapabilities, name),
    ),
    ...switchFaults(pod, scc),
    ...seLinuxFaults(pod, scc, namespace),
    ...seccompFaults(pod, scc),
    ...sysctlFaults(
      pod,
      (name) =>
        !isListed(scc.forbiddenSysctls, name) &&
        (isSafeSysctl(name, minor) || isListed(scc.allowedUnsafeSysctls, name)),
    ),
    ...(needsUserNamespace ? [{ text: 'the pod lacks hostUsers: false', field: ['spec', 'hostUsers'] }] : []),
  ];
}

/** The settings that the SCC fills in, as far as Pod Security then looks at them. */
export function withSccDefaults(pod: PodSpec, scc: Constraints): PodSpec {
  const { type, uid } = scc.runAsUser ?? {};
  const choosesNonRoot =
    type === 'MustRunAsRange' || type === 'MustRunAsNonRoot' || (type === 'MustRunAs' && Boolean(uid));
  const profile = scc.seccompProfiles?.find((name) => name !== '*');
  const fill = ({ securityContext: own, ...container }: Container): Container => {
    const id = own?.runAsUser ?? pod.securityContext?.runAsUser;
    const isNonRoot = id == null ? choosesNonRoot : id > 0;
    return {
      ...container,
      securityContext: {
        ...own,
        runAsNonRoot: own?.runAsNonRoot ?? pod.securityContext?.runAsNonRoot ?? (isNonRoot || undefined),
        allowPrivilegeEscalation:
          own?.allowPrivilegeEscalation ?? scc.defaultAllowPrivilegeEscalation ?? scc.allowPrivilegeEscalation,
        capabilities: {
          add: [...(own?.capabilities?.add ?? []), ...(scc.defaultAddCapabilities ?? [])],
          drop: [...(own?.capabilities?.drop ?? []), ...(scc.requiredDropCapabilities ?? [])],
        },
      },
    };
  };
  const filledProfile = profile ? { type: profile === 'unconfined' ? 'Unconfined' : 'RuntimeDefault' } : undefined;
  return {
    ...pod,
    securityContext: { ...pod.securityContext, seccompProfile: pod.securityContext?.seccompProfile ?? filledProfile },
    containers: pod.containers.map(fill),
    initContainers: pod.initContainers?.map(fill),
  };
}
