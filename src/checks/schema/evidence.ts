import type { Definition } from './definitions';

const ref = ($ref: string): Definition => ({ $ref });
const listOf = (items: Definition): Definition => ({ type: 'array', items });
const withFields = (properties: Record<string, Definition>): Definition => ({ type: 'object', properties, open: true });
const withSpec = (fields: Record<string, Definition>): Definition =>
  withFields({ metadata: ref('meta.v1.ObjectMeta'), spec: withFields(fields) });

const selector = ref('meta.v1.LabelSelector');
const tolerations = listOf(ref('core.v1.Toleration'));
const labels: Definition = { type: 'object', additionalProperties: { type: 'string' } };
const controlPlane = withSpec({ nodeSelector: labels, labels, tolerations });

/** The shape of what rules read in custom resources, by `<group>/<Kind>`. Other fields are their CRDs' business. */
export const CUSTOM_DEFINITIONS: Readonly<Record<string, Definition>> = {
  '*': withFields({ metadata: ref('meta.v1.ObjectMeta') }),
  'machineconfiguration.openshift.io/MachineConfigPool': withSpec({ nodeSelector: selector }),
  'hypershift.openshift.io/HostedCluster': controlPlane,
  'hypershift.openshift.io/HostedControlPlane': controlPlane,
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
