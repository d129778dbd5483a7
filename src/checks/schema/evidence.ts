import type { Definition } from './definitions';

const ref = ($ref: string): Definition => ({ $ref });
const listOf = (items: Definition): Definition => ({ type: 'array', items });
const withFields = (properties: Record<string, Definition>): Definition => ({ type: 'object', properties, open: true });
const withSpec = (fields: Record<string, Definition>): Definition =>
  withFields({ metadata: ref('meta.v1.ObjectMeta'), spec: withFields(fields) });

const selector = ref('meta.v1.LabelSelector');
const tolerations = listOf(ref('core.v1.Toleration'));
const labels: Definition = { type: 'object', additionalProperties: { type: 'string' } };
const text: Definition = { type: 'string' };
const flag: Definition = { type: 'boolean' };
const whole: Definition = { type: 'integer' };
const allOf = (type: Definition, names: string): Record<string, Definition> =>
  Object.fromEntries(names.split(' ').map((name) => [name, type]));
const groupStrategy = withFields({ type: text, ranges: listOf(withFields(allOf(whole, 'min max'))) });
const controller = withSpec({ replicas: whole, template: ref('core.v1.PodTemplateSpec') });
const controlPlane = withSpec({ nodeSelector: labels, labels, tolerations });

/** The shape of what rules read in custom resources, by `<group>/<Kind>`. Other fields are their CRDs' business. */
export const CUSTOM_DEFINITIONS: Readonly<Record<string, Definition>> = {
  '*': withFields({ metadata: ref('meta.v1.ObjectMeta') }),
  'apps.openshift.io/DeploymentConfig': controller,
  'argoproj.io/Rollout': controller,
  'machineconfiguration.openshift.io/MachineConfigPool': withSpec({ nodeSelector: selector }),
  'hypershift.openshift.io/HostedCluster': controlPlane,
  'hypershift.openshift.io/HostedControlPlane': controlPlane,
  'security.openshift.io/SecurityContextConstraints': withFields({
    metadata: ref('meta.v1.ObjectMeta'),
    priority: whole,
    ...allOf(
      flag,
      'allowHostDirVolumePlugin allowHostIPC allowHostNetwork allowHostPID allowHostPorts allowPrivilegedContainer allowPrivilegeEscalation defaultAllowPrivilegeEscalation readOnlyRootFilesystem',
    ),
    ...allOf(
      listOf(text),
      'users groups volumes allowedCapabilities defaultAddCapabilities requiredDropCapabilities allowedUnsafeSysctls forbiddenSysctls seccompProfiles',
    ),
    ...allOf(groupStrategy, 'fsGroup supplementalGroups'),
    runAsUser: withFields({ type: text, ...allOf(whole, 'uid uidRangeMin uidRangeMax') }),
    seLinuxContext: withFields({ type: text, seLinuxOptions: ref('core.v1.SELinuxOptions') }),
  }),
  'nodetopology.openshift.io/NUMAResourcesOperator': withSpec({
    nodeGroups: listOf(
      withFields({
        poolName: { type: 'string' },
        machineConfigPoolSelector: selector,
        config: withFields({ tolerations }),
      }),
    ),
  }),
};
