import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { CLAIM } from '../model/claims';
import { least, remember, valuesAt } from '../model/collections';
import { FleetError } from '../model/error';
import { SYNC_WAVE } from '../model/keys';
import { annotationOf, groupKindOf, type KubeObject, nameOf, namespaceOf } from '../model/object';
import { quote } from '../model/text';
import { templatePathOf } from '../model/workload';

export function apiObjectsAmong(constructs: readonly IConstruct[]): ApiObject[] {
  return constructs.filter((construct) => ApiObject.isApiObject(construct));
}

type Edges = ReadonlyMap<ApiObject, readonly ApiObject[]>;
type Manifests = ReadonlyMap<ApiObject, KubeObject>;

function prerequisitesIn(constructs: readonly IConstruct[]): Map<ApiObject, ApiObject[]> {
  const prerequisites = new Map<ApiObject, ApiObject[]>();
  for (const { node } of constructs) {
    for (const target of node.dependencies) {
      if (target.node.root !== node.root) {
        throw new FleetError(
          `${node.path} depends on ${target.node.path} in another component. Sync waves order objects within one Application: put both in one component.`,
        );
      }
      const targets = apiObjectsAmong(target.node.findAll());
      for (const source of apiObjectsAmong(node.findAll())) {
        if (!targets.includes(source)) remember(prerequisites, source, () => []).push(...targets);
      }
    }
  }
  return prerequisites;
}

/** For each claim, the workloads that use it. A CronJob starts no pod during a sync. */
function usersOfClaims(manifests: Manifests): Edges {
  const claims = new Map<string, ApiObject>();
  for (const [object, manifest] of manifests)
    if (groupKindOf(manifest) === CLAIM) claims.set(`${namespaceOf(manifest)}/${nameOf(manifest)}`, object);
  const users = new Map<ApiObject, ApiObject[]>();
  for (const [object, manifest] of claims.size > 0 ? manifests : []) {
    const path = manifest.kind === 'CronJob' ? undefined : templatePathOf(manifest);
    for (const [name] of path
      ? valuesAt(manifest, [...path, 'spec', 'volumes', '*', 'persistentVolumeClaim', 'claimName'])
      : []) {
      const claim = claims.get(`${namespaceOf(manifest)}/${name}`);
      if (claim) remember(users, claim, () => []).push(object);
    }
  }
  return users;
}

function ownWaveOf(manifests: Manifests, object: ApiObject): string | undefined {
  return annotationOf(manifests.get(object) as KubeObject, SYNC_WAVE);
}

class Waves {
  readonly assigned = new Map<ApiObject, number>();
  private readonly visiting = new Set<ApiObject>();

  /** `delayed` has the claims that must come later than their own dependencies demand. */
  constructor(
    private readonly manifests: Manifests,
    private readonly prerequisites: Edges,
    private readonly users: Edges,
    private readonly delayed: ReadonlyMap<ApiObject, number>,
  ) {
    for (const object of [...prerequisites.keys(), ...delayed.keys()]) this.of(object);
  }

  of(object: ApiObject): number {
    const own = ownWaveOf(this.manifests, object);
    const before = this.prerequisites.get(object) ?? [];
    if (before.length === 0 && !this.delayed.has(object)) return Number(own ?? 0);
    return remember(this.assigned, object, () => {
      if (this.visiting.has(object)) {
        throw new FleetError(
          `These depend on each other in a circle: ${[...this.visiting, object].map(({ node }) => node.path).join(' -> ')}. Remove one addDependency.`,
        );
      }
      this.visiting.add(object);
      // Within one wave, Argo CD applies claims before workloads.
      const after = (other: ApiObject): number => this.of(other) + (this.users.get(other)?.includes(object) ? 0 : 1);
      const earliest = before.reduce(
        (latest, other) => Math.max(latest, after(other)),
        this.delayed.get(object) ?? -Infinity,
      );
      this.visiting.delete(object);
      if (Number(own) < earliest) {
        throw new FleetError(
          `${object.node.path} has ${SYNC_WAVE} ${quote(own)}, but its dependencies need ${earliest} or later. Remove the annotation.`,
        );
      }
      return Number(own ?? earliest);
    });
  }

  /** The same waves with a claim moved to that of its first user. Undefined if there is no need, or no way. */
  withDelayed(claim: ApiObject): Waves | undefined {
    const firstUseIn = (waves: Waves): number => least(this.users.get(claim) ?? [], (user) => waves.of(user));
    const wave = firstUseIn(this);
    if (ownWaveOf(this.manifests, claim) !== undefined || wave <= this.of(claim)) return undefined;
    try {
      const next = new Waves(this.manifests, this.prerequisites, this.users, new Map([...this.delayed, [claim, wave]]));
      // Otherwise the user depends on the claim through something else, and has moved with it.
      return firstUseIn(next) === wave ? next : undefined;
    } catch (error) {
      // The move would pass a wave that was set by hand.
      if (error instanceof FleetError) return undefined;
      throw error;
    }
  }
}

/**
 * Puts each object in a later wave than everything that it, or a construct around it, depends on.
 * A claim may bind only when a pod uses it, and Argo CD waits for that, so it goes in the wave of its first user.
 * Only objects that need a wave are in the result.
 */
export function wavesOf(constructs: readonly IConstruct[], manifests: Manifests): Map<ApiObject, number> {
  const prerequisites = prerequisitesIn(constructs);
  if (prerequisites.size === 0) return new Map();
  const users = usersOfClaims(manifests);
  for (const [claim, mounting] of users) {
    // A claim that waits for something holds back its users too.
    for (const user of prerequisites.has(claim) ? mounting : [])
      if (ownWaveOf(manifests, user) === undefined) remember(prerequisites, user, () => []).push(claim);
  }
  let waves = new Waves(manifests, prerequisites, users, new Map());
  // Moving one claim can move the user of another. A chain of such moves is no longer than there are claims.
  for (let round = 0, before: Waves | undefined; round < users.size && waves !== before; round++) {
    before = waves;
    for (const claim of users.keys()) waves = waves.withDelayed(claim) ?? waves;
  }
  return waves.assigned;
}
