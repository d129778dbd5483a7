import { HOSTNAME, LOCAL, volume, ZONE } from '../support/objects';

const SELECTED_NODE = 'volume.kubernetes.io/selected-node';

/** Whether a claim waits for something other than a pod. */
export function isBeingBound({ metadata, spec, status }, classes) {
  const mode = classes.find((each) => each.metadata.name === spec.storageClassName)?.volumeBindingMode;
  return (
    status.phase === 'Pending' &&
    Boolean(spec.volumeName || metadata.annotations?.[SELECTED_NODE] || mode === 'Immediate')
  );
}

/**
 * Stands in for the CSI drivers. A volume is made on the node, or in the zone, that the scheduler has picked.
 * One that does not wait for a pod is made in a zone of the nodes labelled with its namespace.
 */
export async function provisionVolumes(client) {
  const claims = (await client.list('v1', 'PersistentVolumeClaim')).filter(({ spec }) => !spec.volumeName);
  if (claims.length === 0) return;
  const [classes, nodes] = await Promise.all([
    client.list('storage.k8s.io/v1', 'StorageClass'),
    client.list('v1', 'Node'),
  ]);
  for (const { metadata, spec } of claims.filter((each) => isBeingBound(each, classes))) {
    const { name, namespace, uid, annotations } = metadata;
    const { provisioner, allowedTopologies } = classes.find((each) => each.metadata.name === spec.storageClassName);
    const zones = allowedTopologies?.[0].matchLabelExpressions[0].values;
    const candidates = nodes.filter(({ metadata: { name: node, labels } }) =>
      annotations?.[SELECTED_NODE]
        ? node === annotations[SELECTED_NODE]
        : labels.case === namespace && (zones?.includes(labels[ZONE]) ?? true),
    );
    const key = provisioner === LOCAL ? HOSTNAME : ZONE;
    const place = candidates[name.charCodeAt(name.length - 1) % candidates.length]?.metadata.labels[key];
    const claimRef = { apiVersion: 'v1', kind: 'PersistentVolumeClaim', name, namespace, uid };
    const made = volume(`pvc-${uid}`, [key, place], {
      claimRef,
      accessModes: spec.accessModes,
      storageClassName: spec.storageClassName,
    });
    // It may exist already, from the last round.
    if (place) await client.send('POST', '/api/v1/persistentvolumes', made);
  }
}
