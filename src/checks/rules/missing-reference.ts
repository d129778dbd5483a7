import { groupBy, remember } from '../../model/collections';
import { groupKindOf, type KubeObject, nameOf, namespaceOf, specOf } from '../../model/object';
import type { ObjectIndex } from '../../model/object-index';
import { CLUSTER_ROLE } from '../../model/rbac';
import { BUILT_IN_GROUPS } from '../../model/served';
import { listSome } from '../../model/text';
import { SECRET, SERVICE_ACCOUNT } from '../../references/of-pods';
import { describeTarget, type Reference } from '../../references/reference';
import type { ServiceSpec } from '../../references/selected-pods';
import type { Targets } from '../../references/targets';
import { referencesOf, targetsOf } from '../derived';
import { withoutRepeats } from '../group';
import type { BuiltInRule, Violation } from '../rule';
import { areSlipApart, likelyMeant } from '../schema/spelling';
import { serviceViolations } from '../services';

/** Keeps the search for a slip linear. */
const MAX_CANDIDATES = 100;
const STOCK_CLUSTER_ROLE = /^(?:system:|(?:cluster-admin|admin|edit|view)$)/;
const INJECTED = /inject|replicate-from|reflects/;

const isSubject = ({ from, groupKind }: Reference): boolean =>
  groupKind === SERVICE_ACCOUNT && from.kind.endsWith('Binding');
const usageOf = (reference: Reference): string => `${reference.groupKind} ${isSubject(reference)}`;

/** Objects that nothing of a sort refers to. One that resembles a missing name is most likely what was meant. */
class Unreferenced {
  private readonly byUsage = new Map<string, Record<'byName' | 'byNamespace', Map<string, KubeObject[]>>>();

  constructor(
    private readonly index: ObjectIndex,
    private readonly references: readonly Reference[],
  ) {}

  meantBy(reference: Reference): KubeObject | undefined {
    const { groupKind, name, namespace } = reference;
    if (!this.index.has(groupKind) || (groupKind === CLUSTER_ROLE && STOCK_CLUSTER_ROLE.test(name))) return undefined;
    const { byName, byNamespace } = remember(this.byUsage, usageOf(reference), () => this.find(reference));
    const neighbours = (byNamespace.get(namespace ?? 'default') ?? []).slice(0, MAX_CANDIDATES);
    return (
      neighbours.find((each) => areSlipApart(name, nameOf(each))) ??
      // Kustomize adds a hash to the name of what it generates.
      neighbours.find((each) => nameOf(each).replace(/-[2456789bcdfghkmt]{10}$/, '') === name) ??
      // Secrets are often copied from one namespace into others.
      (groupKind === SECRET ? undefined : byName.get(name)?.[0])
    );
  }

  private find(sort: Reference): Record<'byName' | 'byNamespace', Map<string, KubeObject[]>> {
    const used = new Set(
      this.references
        .filter((each) => usageOf(each) === usageOf(sort))
        .flatMap(({ groupKind, name, namespace }) => this.index.named(groupKind, name, namespace)),
    );
    const unused = this.index.ofKind(sort.groupKind).filter((each) => this.index.isSent(each) && !used.has(each));
    return { byName: groupBy(unused, nameOf), byNamespace: groupBy(unused, namespaceOf) };
  }
}

function missingTarget(reference: Reference, targets: Targets, unreferenced: Unreferenced): Violation | undefined {
  const { from: object, field, groupKind, namespace, slack } = reference;
  const absence = targets.absenceOf(reference);
  if (!absence) return undefined;
  const meant = unreferenced.meantBy(reference);
  // A binding may well name an account that comes later, and a custom kind may be made by anything.
  const isOpen = absence === 'open' || isSubject(reference) || !BUILT_IN_GROUPS.has(groupKind.split('/')[0] ?? '');
  if (isOpen && (!meant || slack)) return undefined;
  const isElsewhere = meant && namespace !== undefined && namespaceOf(meant) !== namespace;
  return {
    severity: absence === 'sure' && !isOpen && !slack ? 'error' : 'warning',
    object,
    field,
    message: `It names ${describeTarget(reference)}, which is not in the input${namespace ? ` for namespace ${namespace}` : ''}.`,
    remedy: meant && `Did you mean ${isElsewhere ? `the one in namespace ${namespaceOf(meant)}` : nameOf(meant)}?`,
  };
}

function missingKey(reference: Reference, holder: KubeObject, targets: Targets): Violation | undefined {
  const { from: object, field, groupKind, name, namespace = '', key = '', slack } = reference;
  const keys = ['data', 'binaryData', 'stringData'].flatMap((part) => Object.keys(holder[part] ?? {}));
  const marks = Object.keys({ ...holder.metadata?.annotations, ...holder.metadata?.labels });
  // An empty one, or one that asks for it, is filled in the cluster.
  if (keys.length === 0 || keys.includes(key) || marks.some((mark) => INJECTED.test(mark))) return undefined;
  const mayBeAdded =
    groupKind === SECRET ||
    ['update', 'patch'].some((verb) => targets.isAllowed(namespace, { verb, group: '', resource: 'configmaps', name }));
  const meant = likelyMeant(key, keys);
  return {
    severity: mayBeAdded || slack ? 'warning' : 'error',
    object,
    field,
    message: `It needs key ${key} of ${describeTarget(reference)}, which has only ${listSome(keys)}.`,
    remedy: meant ? `Did you mean ${meant}?` : 'Add the key, or mark the reference optional.',
  };
}

function missingPort({ from: object, field, name, port }: Reference, service: KubeObject): Violation | undefined {
  const { type, ports } = specOf<ServiceSpec>(service);
  if (type === 'ExternalName' || !ports?.length) return undefined;
  // A Route's number is the pod's port, which a named targetPort does not tell.
  const wanted = object.kind === 'Route' && /^\d+$/.test(`${port}`) ? Number(port) : port;
  const byPod = object.kind === 'Route' && typeof wanted === 'number';
  const numbers = ports.map((each) => (byPod && each.targetPort) || each.port);
  if (ports.some((each) => each.name === wanted) || numbers.some((each) => each === wanted || typeof each === 'string'))
    return undefined;
  // ingress-nginx also takes the pod's port.
  const mayWork = object.kind === 'Ingress' && ports.some(({ targetPort }) => targetPort === wanted);
  const offered = ports.map((each, position) =>
    each.name ? `${each.name} (${numbers[position]})` : `${numbers[position]}`,
  );
  return {
    severity: mayWork ? 'warning' : 'error',
    object,
    field,
    message: `It sends traffic to ${byPod ? 'target ' : ''}port ${port} of Service ${name}, which has only ${listSome(offered)}.`,
    remedy: "Name one of the Service's ports.",
  };
}

export const missingReference: BuiltInRule = {
  id: 'missing-reference',
  remedy: 'Correct the name, or add the object. Waive this if something else makes it.',
  *check(context) {
    // One that is malformed has a finding already, and is not missing.
    const { malformed } = context.validated;
    const [index, targets] = [context.index, targetsOf(context)];
    const references = referencesOf(context);
    const unreferenced = new Unreferenced(index, references);
    const unread = new Set(malformed.map((object) => `${groupKindOf(object)} ${nameOf(object)}`));
    const violationOf = (reference: Reference): Violation | undefined => {
      const { groupKind, name, namespace, key, port, slack } = reference;
      if (slack === 'optional' || (unread.size > 0 && unread.has(`${groupKind} ${name}`))) return undefined;
      const [target] = index.named(groupKind, name, namespace);
      if (!target) return missingTarget(reference, targets, unreferenced);
      if (key && index.isSent(target)) return missingKey(reference, target, targets);
      return port ? missingPort(reference, target) : undefined;
    };
    yield* withoutRepeats(references.map(violationOf));
    yield* serviceViolations(context, new Set(malformed.map(namespaceOf)));
  },
};
