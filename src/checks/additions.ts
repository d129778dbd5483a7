/** The YAML that cures a finding. It is a remedy's second line, so that like findings still share the first. */
import { groupBy, isRecord } from '../model/collections';
import { CONTROL_PLANE_ROLE, MASTER_ROLE } from '../model/keys';
import type { Taint, Toleration } from '../model/kubernetes.generated';
import { firstUntolerated } from '../placement/match';
import type { ClusterNode } from '../placement/nodes';
import type { NodeConstraints } from '../placement/reach';
import { looksTyped } from '../yaml/write';

/** YAML on one line. */
function flow(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(flow).join(', ')}]`;
  if (isRecord(value)) return `{ ${entriesOf(value)} }`;
  const isPlain = typeof value === 'string' && /^[a-zA-Z][\w./-]*$/.test(value) && !looksTyped(value);
  return isPlain ? value : JSON.stringify(value);
}

function entriesOf(fields: object): string {
  return Object.entries(fields)
    .filter(([, value]) => value != null)
    .map(([key, value]) => `${flow(key)}: ${flow(value)}`)
    .join(', ');
}

/** `place` is where the fields go, as in "the pod's spec". */
export function withAddition(remedy: string, place: string, fields: object): string {
  return `${remedy}\nAdd to ${place}: ${flow(fields)}`;
}

export const POD_SPEC = "the pod's spec";

function tolerationOf({ key, value, effect }: Taint): Toleration {
  return value ? { key, value, effect } : { key, operator: 'Exists', effect };
}

/**
 * The remedy, with what would let the pod onto most of the `wanted` nodes that taints keep it from. A taint that marks
 * a broken node is never offered, and the control plane's only if no other node is wanted.
 */
export function withTolerations(remedy: string, pod: NodeConstraints, wanted: readonly ClusterNode[]): string {
  const isControlPlane = ({ taints }: ClusterNode): boolean =>
    taints.some(({ key }) => key === MASTER_ROLE || key === CONTROL_PLANE_ROLE);
  const options = (wanted.every(isControlPlane) ? wanted : wanted.filter((node) => !isControlPlane(node)))
    .map(({ taints }) => taints.filter((taint) => firstUntolerated([taint], pod.tolerations ?? [])))
    .filter((taints) => taints.length > 0 && !taints.some(({ key }) => String(key).startsWith('node.kubernetes.io/')))
    .map((taints) => taints.map(tolerationOf));
  const [commonest] = [...groupBy(options, flow).values()].sort((left, right) => right.length - left.length);
  return commonest ? withAddition(remedy, POD_SPEC, { tolerations: commonest[0] }) : remedy;
}
