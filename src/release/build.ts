import { type SyncPolicy, syncPolicyOf } from '../argocd/settings';
import { componentsOf, type Environment, type Fleet } from '../fleet/fleet';
import { compareText } from '../model/collections';
import { Scopes } from '../model/scope';
import { type BuiltComponent, buildComponent } from '../sources/cdk8s';
import { manifestsPath } from './layout';
import { isTooLargeForClientSide, prepare } from './manifest';
import type { Release } from './release';
import { RenderedFile } from './rendered-file';
import { fitForServerSideApply } from './server-side';

/** An environment's components, fresh from their source. Argo CD's objects are made from this. */
export interface RenderedComponents extends Release<RenderedFile> {
  readonly environment: string;
  readonly built: readonly BuiltComponent[];
  readonly syncPolicies: ReadonlyMap<string, SyncPolicy>;
  readonly scopes: Scopes;
}

export function renderComponents(fleet: Fleet, environment: Environment): RenderedComponents {
  const definitions = componentsOf(environment);
  const syncPolicies = new Map(definitions.map(({ name, argocd }) => [name, syncPolicyOf(fleet.argocd, argocd)]));
  const built = definitions
    .map(({ name, source }) => buildComponent(name, source, environment))
    .sort((left, right) => compareText(left.name, right.name));
  const rendered = built.flatMap(({ name, objects }) =>
    syncPolicies.get(name)?.serverSideApply ? fitForServerSideApply(objects, isTooLargeForClientSide) : objects,
  );
  const scopes = new Scopes(rendered, environment.clusterScopedKinds);
  const manifests = prepare(rendered, scopes);
  const components = new Map(
    built.map(({ name, objects }) => [
      name,
      [new RenderedFile(manifestsPath(environment.name, name), manifests.splice(0, objects.length))],
    ]),
  );
  return { environment: environment.name, components, built, syncPolicies, scopes };
}
