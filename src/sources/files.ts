import type { Cache } from '../files/cache';
import { readDocuments } from '../files/documents';
import { remember } from '../model/collections';
import type { KubeObject } from '../model/object';
import { Chart } from './helm/chart';
import { type ChartLock, readLock, refuseIfAltered } from './helm/lock';
import { kustomizeRun } from './kustomize';
import { readManifests } from './manifests';
import { ProgramRunner, type Run } from './programs';

/** The charts, bases and files that a project's components import. Each is read once in a run. */
export class ImportedFiles {
  readonly programs: ProgramRunner;
  /** By a chart's path, the custom kinds that it served when it was last rendered. */
  readonly servedKinds = new Map<string, readonly string[]>();
  private readonly charts = new Map<string, Chart>();
  private readonly valueFiles = new Map<string, readonly unknown[]>();
  private readonly bases = new Map<string, Run>();
  private readonly manifests = new Map<string, readonly KubeObject[]>();
  private knownLock?: { readonly lock: ChartLock | undefined };

  constructor(
    private readonly root: string,
    readonly cache: Cache,
  ) {
    this.programs = new ProgramRunner(root, cache);
  }

  get lock(): ChartLock | undefined {
    this.knownLock ??= { lock: readLock(this.root) };
    return this.knownLock.lock;
  }

  chartAt(path: string): Chart {
    return remember(this.charts, path, () => {
      const chart = new Chart(this.root, path);
      refuseIfAltered(this.root, chart, this.lock);
      return chart;
    });
  }

  valuesAt(path: string): readonly unknown[] {
    return remember(this.valueFiles, path, () => readDocuments(this.root, path));
  }

  baseAt(path: string): Run {
    return remember(this.bases, path, () => kustomizeRun(this.root, path));
  }

  manifestsAt(paths: readonly string[]): readonly KubeObject[] {
    return remember(this.manifests, paths.join('\n'), () => readManifests(this.root, paths));
  }
}
