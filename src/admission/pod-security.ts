/** The Pod Security Standards, in each version: https://kubernetes.io/docs/concepts/security/pod-security-standards/ */
import { uniqueBy, valueAt } from '../model/collections';
import { POD_SECURITY } from '../model/keys';
import { type Labels, labelOf } from '../model/object';
import { listSome } from '../model/text';
import { minorOf } from '../model/version';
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
} from './pod-parts';
import type { Fault, Pod, Refusal } from './refusal';

export interface Policy {
  readonly level: 'baseline' | 'restricted';
  readonly minor: number;
}

type Control = (pod: Pod, minor: number) => Fault[];

/** Admission is on by default from this minor version. */
const ENFORCED_FROM = 23;
/** From this version, a pod in a user namespace may be root in it. */
const USER_NAMESPACES_FROM = 35;

const DEFAULT_CAPABILITIES = new Set(
  'AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT'.split(
    ' ',
  ),
);
const RESTRICTED_VOLUMES = new Set(
  'configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret'.split(' '),
);
const HANDLERS = 'livenessProbe readinessProbe startupProbe lifecycle.postStart lifecycle.preStop'
  .split(' ')
  .flatMap((handler) => ['httpGet', 'tcpSocket'].map((action) => [...handler.split('.'), action, 'host']));

const from =
  (first: number, control: Control): Control =>
  (pod, minor) =>
    minor >= first ? control(pod, minor) : [];
const onLinux =
  (control: Control): Control =>
  (pod, minor) =>
    minor >= 25 && pod.spec.os?.name === 'windows' ? [] : control(pod, minor);
const outsideUserNamespace =
  (control: Control): Control =>
  (pod, minor) =>
    minor >= USER_NAMESPACES_FROM && pod.spec.hostUsers === false ? [] : control(pod, minor);

/** A setting of the pod's or a container's security context that, where it is set, must be allowed. */
function setting(path: string, isAllowed: (value: unknown, minor: number) => boolean): Control {
  const [first = '', ...rest] = path.split('.');
  return ({ spec }, minor) =>
    contextPartsOf(spec).flatMap((part) => {
      const value = valueAt(part.context, [first, ...rest]);
      return value === undefined || isAllowed(value, minor) ? [] : contextFault(part, first, `has ${path} ${value}`);
    });
}

/** A setting that each container needs, from itself or from the pod. */
function required(name: 'runAsNonRoot' | 'seccompProfile', expected: string): Control {
  return ({ spec }) =>
    containerPartsOf(spec)
      .filter(({ context }) => (context[name] ?? spec.securityContext?.[name]) == null)
      .map((part) => contextFault(part, name, `lacks ${expected}`));
}

function profileAnnotations({ annotations }: Pod, isAbout: (key: string) => boolean, allowed: RegExp): Fault[] {
  return Object.entries(annotations)
    .filter(([key, value]) => isAbout(key) && !allowed.test(value))
    .map(([key, value]) => ({ text: `annotation ${key} is ${value}`, field: ['metadata', 'annotations', key] }));
}

const isConfined = (type: unknown): boolean => type === 'RuntimeDefault' || type === 'Localhost';
const procMount = setting('procMount', (type) => type === 'Default');

const seccompAnnotations: Control = (pod) => {
  const keys = containerPartsOf(pod.spec).map(
    ({ container }) => `container.seccomp.security.alpha.kubernetes.io/${container.name}`,
  );
  return profileAnnotations(
    pod,
    (key) => key === 'seccomp.security.alpha.kubernetes.io/pod' || keys.includes(key),
    /^(?:(?:runtime|docker)\/default$|localhost\/)/,
  );
};

const handlerHosts: Control = ({ spec }) =>
  containerPartsOf(spec).flatMap(({ container, owner, field }) =>
    HANDLERS.filter((path) => valueAt(container, path)).map((path) => ({
      text: `${owner} has ${path.join('.')} ${valueAt(container, path)}`,
      field: [...field, ...path],
    })),
  );

const seccompFields = setting('seccompProfile.type', isConfined);
const baselineCapabilities: Control = ({ spec }) => capabilityFaults(spec, (name) => DEFAULT_CAPABILITIES.has(name));

const OF_BOTH_LEVELS: readonly Control[] = [
  ({ spec }) => [...hostNamespaceFaults(spec), ...privilegedFaults(spec), ...hostPortFaults(spec)],
  ({ spec }, minor) => sysctlFaults(spec, (name) => isSafeSysctl(name, minor)),
  setting('windowsOptions.hostProcess', (isOn) => !isOn),
  setting('appArmorProfile.type', isConfined),
  (pod) =>
    profileAnnotations(
      pod,
      (key) => key.startsWith('container.apparmor.security.beta.kubernetes.io/'),
      /^(?:$|runtime\/default$|localhost\/)/,
    ),
  setting(
    'seLinuxOptions.type',
    (type, minor) =>
      /^(?:container_(?:init_|kvm_)?t)?$/.test(`${type}`) || (minor >= 31 && type === 'container_engine_t'),
  ),
  setting('seLinuxOptions.user', (user) => user === ''),
  setting('seLinuxOptions.role', (role) => role === ''),
  (pod, minor) => (minor >= 19 ? seccompFields : seccompAnnotations)(pod, minor),
  from(34, handlerHosts),
];

const CONTROLS: Readonly<Record<Policy['level'], readonly Control[]>> = {
  baseline: [
    ...OF_BOTH_LEVELS,
    ({ spec }) => volumeFaults(spec, (type) => type !== 'hostPath'),
    baselineCapabilities,
    outsideUserNamespace(procMount),
  ],
  restricted: [
    ...OF_BOTH_LEVELS,
    ({ spec }) => volumeFaults(spec, (type) => RESTRICTED_VOLUMES.has(type)),
    (pod, minor) =>
      minor >= 22
        ? capabilityFaults(pod.spec, (name) => name === 'NET_BIND_SERVICE')
        : baselineCapabilities(pod, minor),
    procMount,
    outsideUserNamespace(setting('runAsNonRoot', (isOn) => isOn === true)),
    outsideUserNamespace(required('runAsNonRoot', 'runAsNonRoot: true')),
    from(23, outsideUserNamespace(setting('runAsUser', (id) => id !== 0))),
    from(19, onLinux(required('seccompProfile', 'seccompProfile.type: RuntimeDefault'))),
    from(
      8,
      onLinux(({ spec }) =>
        containerPartsOf(spec)
          .filter(({ context }) => context.allowPrivilegeEscalation !== false)
          .map((part) => contextFault(part, 'allowPrivilegeEscalation', 'lacks allowPrivilegeEscalation: false')),
      ),
    ),
    from(
      22,
      onLinux(({ spec }) =>
        containerPartsOf(spec)
          .filter(({ context }) => !context.capabilities?.drop?.includes('ALL'))
          .map((part) => contextFault(part, 'capabilities', 'lacks capabilities.drop: [ALL]')),
      ),
    ),
  ],
};

/** What a namespace with these labels enforces. A server knows no version above its own. */
export function policyOf(labels: Labels, serverMinor: number): Policy | undefined {
  const level = labelOf(labels, `${POD_SECURITY}/enforce`);
  if ((level !== 'baseline' && level !== 'restricted') || serverMinor < ENFORCED_FROM) return undefined;
  return {
    level,
    minor: Math.min(serverMinor, minorOf(labelOf(labels, `${POD_SECURITY}/enforce-version`)) ?? Infinity),
  };
}

export function podSecurityRefusal(pod: Pod, namespace: string, { level, minor }: Policy): Refusal | undefined {
  const faults = uniqueBy(
    CONTROLS[level].flatMap((control) => control(pod, minor)),
    ({ text }) => text,
  );
  const texts = faults.map(({ text }) => text);
  return (
    faults[0] && {
      certainty: 'sure',
      reason: `namespace ${namespace} enforces Pod Security level ${level}, and ${listSome(texts, 5)}`,
      remedy: `Change the pod, or lower the namespace's label ${POD_SECURITY}/enforce.`,
      field: faults[0].field,
    }
  );
}
