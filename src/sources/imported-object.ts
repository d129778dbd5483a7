import { ApiObject, type ApiObjectProps, JsonPatch } from 'cdk8s';
import type { Construct } from 'constructs';
import { type KubeObject, nameOf, namespaceOf } from '../model/object';
import { isEqual } from '../plan/equal';

/** A chart's or a file's object as a construct. It renders exactly as it was read, but for what is done to it. */
export class ImportedObject extends ApiObject {
  private readonly jsonPatches: JsonPatch[] = [];
  private readonly firstMetadata: object;

  constructor(
    scope: Construct,
    private readonly manifest: KubeObject,
  ) {
    const { apiVersion, kind, metadata } = manifest;
    const plain = `${kind}-${nameOf(manifest)}`;
    // Two namespaces may each have one of the name, and a hook may come once for each phase.
    const id = [plain, `${plain}-${namespaceOf(manifest)}`].find((each) => !scope.node.tryFindChild(each));
    super(scope, id ?? `${plain}-${scope.node.children.length}`, {
      apiVersion,
      kind,
      metadata: structuredClone(metadata),
    } as ApiObjectProps);
    this.firstMetadata = this.metadata.toJson();
  }

  override addJsonPatch(...patches: JsonPatch[]): void {
    this.jsonPatches.push(...patches);
  }

  override toJson(): KubeObject {
    const metadata = this.metadata.toJson();
    const object = isEqual(metadata, this.firstMetadata) ? this.manifest : { ...this.manifest, metadata };
    return this.jsonPatches.length > 0 ? JsonPatch.apply(structuredClone(object), ...this.jsonPatches) : object;
  }
}
