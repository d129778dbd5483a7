import { serverOfProject } from '../argocd/project';
import { ManifestFile } from '../files/manifest-file';
import { remember } from '../model/collections';
import type { KubeObject } from '../model/object';
import { clusterKeyOf } from '../pipeline/analyse';
import { Placement } from '../placement/placement';
import { type ComparedChange, compareSides, type Side } from '../plan/compare';
import type { RenderedEnvironment } from './build';
import { normalizeText } from './dist-folder';
import { type Snapshot, textIn } from './git';
import { DIST, HEADER, isGenerated, ownerOf } from './layout';
import type { OutputFile } from './rendered-file';

export const NOTHING: Side = { components: new Map(), placement: new Placement([]), findings: [] };

/** One environment as it is in the committed dist. */
export class CommittedEnvironment {
  /** Paths by component. */
  readonly paths = new Map<string, string>();
  applicationsPath?: string;

  constructor(private readonly snapshot: Snapshot) {}

  textOf(path: string | undefined): string | undefined {
    const text = normalizeText(textIn(this.snapshot, path ?? '') ?? '');
    return isGenerated(text) ? text : undefined;
  }

  /** Parses only the documents that differ from those of `current`. */
  objectsOf(path: string | undefined, current?: OutputFile): KubeObject[] {
    const documentsIn = (text = ''): string[] => text.slice(HEADER.length).replace(/\n$/, '').split('\n---');
    const known = new Map(documentsIn(current?.text).map((document, index) => [document, current?.objects[index]]));
    return documentsIn(this.textOf(path)).flatMap(
      (document) =>
        known.get(document) ?? new ManifestFile(`${DIST}/${path} at the base`, `${document}\n`).orThrow().objects,
    );
  }

  get cluster(): string {
    const [project] = new ManifestFile('', this.textOf(this.applicationsPath)?.split('\n---\n')[0] ?? '').objects;
    return clusterKeyOf((project && serverOfProject(project)) ?? '');
  }

  componentsLike(current?: RenderedEnvironment): Side['components'] {
    return new Map(
      Array.from(this.paths, ([name, path]) => [name, this.objectsOf(path, current?.components.get(name))]),
    );
  }

  /** What happens when no Application points at it any more. */
  abandoned(why: string): ComparedChange[] {
    const summary = `stays in the cluster with no owner: ${why}`;
    return compareSides({ ...NOTHING, components: this.componentsLike() }, NOTHING).map((change) => ({
      ...change,
      summary,
    }));
  }
}

export function committedEnvironments(snapshot: Snapshot): Map<string, CommittedEnvironment> {
  const environments = new Map<string, CommittedEnvironment>();
  for (const path of snapshot.slices.keys()) {
    const owner = ownerOf(path);
    if (!owner || (owner.component && path.split('/').length !== 3)) continue;
    const environment = remember(environments, owner.environment, () => new CommittedEnvironment(snapshot));
    if (owner.component) environment.paths.set(owner.component, path);
    else environment.applicationsPath = path;
  }
  return environments;
}
