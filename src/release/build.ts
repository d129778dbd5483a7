import { mergeSyncPolicies } from '../argocd/merge';
import type { Cache } from '../files/cache';
import type { Environment, Fleet } from '../fleet/fleet';
import { compareText, gather } from '../model/collections';
import { dnsSubdomainUpTo } from '../model/names';
import { nameOf } from '../model/object';
import { isCrd, Scopes } from '../model/scope';
import type { BuiltComponent } from '../sources/build';
import { crdPath, manifestsPath } from './layout';
import { type Manifest, prepare } from './manifest';
import type { Release } from './release';
import { RenderedFile } from './rendered-file';
import { shareRepeated } from './repeated';
import { fitForServerSideApply } from './server-side';

/** An environment's components, fresh from their source. Argo CD's objects are made from this. */
export interface RenderedComponents extends Release<RenderedFile> {
  readonly environment: string;
  readonly built: readonly BuiltComponent[];
  readonly scopes: Scopes;
}

const BULKY_CHARACTERS = 8000;
const FILE_NAME = dnsSubdomainUpTo(200);

/** An import's bulky CRD is the same in every cluster. In a file of its own, Git stores it once. */
function filesOf(
  environment: string,
  { component, secretRemedy }: BuiltComponent,
  manifests: readonly Manifest[],
): RenderedFile[] {
  const crds = new Map<string, Manifest>();
  const rest = manifests.filter((manifest) => {
    if (typeof component.source === 'function' || !isCrd(manifest.object)) return true;
    const name = nameOf(manifest.object);
    return (
      manifest.text.length < BULKY_CHARACTERS || !FILE_NAME.accepts(name) || crds.has(name) || !crds.set(name, manifest)
    );
  });
  return [
    ...Array.from(crds, ([name, crd]) => new RenderedFile(crdPath(environment, component.name, name), [crd])).sort(
      (left, right) => compareText(left.path, right.path),
    ),
    new RenderedFile(manifestsPath(environment, component.name), rest, secretRemedy),
  ];
}

export function renderComponents(
  fleet: Fleet,
  environment: Environment,
  built: readonly BuiltComponent[],
  cache: Cache,
): RenderedComponents {
  const shared = shareRepeated(built.map(({ component, objects }) => [component.name, objects]));
  const rendered = gather(built, ({ component }) => {
    const objects = shared.get(component.name) ?? [];
    const { serverSideApply } = mergeSyncPolicies([fleet.argocd, environment.argocd, component.argocd]);
    return serverSideApply ? fitForServerSideApply(objects) : objects;
  });
  const scopes = new Scopes(rendered, environment.clusterScopedKinds);
  const manifests = prepare(rendered, scopes, cache);
  return {
    environment: environment.name,
    components: new Map(
      built.map((each) => [
        each.component.name,
        filesOf(environment.name, each, manifests.splice(0, each.objects.length)),
      ]),
    ),
    findings: built.flatMap(({ component, findings = [] }) =>
      findings.map((finding) => ({ ...finding, component: component.name, environments: [environment.name] })),
    ),
    built,
    scopes,
  };
}
