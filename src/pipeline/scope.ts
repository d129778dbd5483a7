import { selectNames } from '../fleet/select';
import { groupBy } from '../model/collections';
import { Dist } from '../release/dist-folder';
import { ARGO_CD_DIRECTORY, STAGES_DIRECTORY } from '../release/layout';
import type { StoredRelease } from '../release/read';
import { StoredDist } from '../release/stored-dist';
import { readRecords, type StageRecord } from '../stages/record';
import { Stages } from '../stages/stages';
import type { Project } from './project';

/** What a run is asked to cover. */
export interface ScopeOptions {
  /** Names or globs. */
  readonly environments?: readonly string[];
  /** The stage to promote, in place of the first. */
  readonly stage?: string;
}

/** Which environments a run renders, writes, holds back and removes. */
export class Scope {
  readonly stored: StoredDist;
  readonly stages: Stages;
  readonly isWhole: boolean;
  /** Those that have been written, also if their files have since been deleted by hand. */
  readonly inDist: ReadonlySet<string>;
  /** Of the fleet or of dist. */
  readonly selected: ReadonlySet<string>;

  constructor(
    private readonly project: Project,
    private readonly options: ScopeOptions,
  ) {
    const { root } = project.source;
    const dist = new Dist(root);
    // It refuses a dist that is not a folder.
    dist.top();
    this.stored = new StoredDist(root, dist.list(ARGO_CD_DIRECTORY));
    this.isWhole = !options.environments?.length && options.stage === undefined;
    const records = project.fleet.stages ? readRecords(dist.filesIn(dist.list(STAGES_DIRECTORY))) : new Map();
    this.stages = new Stages(project.fleet, records);
    const inDist = new Set([...this.stored.environments, ...records.keys()]);
    if (project.fleet.stages) this.recallDeleted(inDist, records);
    this.inDist = inDist;
    this.selected = new Set(this.select());
  }

  /** The selected environments that the fleet has. */
  get rendered(): string[] {
    return this.project.select().filter((name) => this.selected.has(name));
  }

  /** Whether this run may write its stage. */
  isOpen(name: string): boolean {
    return !this.stages.isLater(name) || this.stages.of(name) === this.options.stage;
  }

  /** Whether it stays as it was last promoted. */
  isHeld(name: string): boolean {
    return this.inDist.has(name) && !this.isOpen(name);
  }

  /** By the server that dist has them on. */
  byStoredServer(names: Iterable<string>): Map<string, string[]> {
    return groupBy(names, (name) => this.serverOf(this.stored.release(name, new Map())));
  }

  /** The source says it where the stored project cannot be read. */
  serverOf({ server, environment }: StoredRelease): string {
    return server ?? (this.project.has(environment) ? this.project.serverOf(environment) : environment);
  }

  /** Deleting an environment's files must not make it new, which would let it skip its turn. */
  private recallDeleted(inDist: Set<string>, records: Map<string, StageRecord>): void {
    const missing = this.project.select().filter((name) => !inDist.has(name) && this.stages.isLater(name));
    if (missing.length === 0 && records.size > 0) return;
    const { files, releases } = this.stored.committed;
    const committed = readRecords(files);
    const names = records.size === 0 ? [...missing, ...committed.keys()] : missing;
    for (const name of names.filter((each) => releases.has(each) && !inDist.has(each))) {
      const record = committed.get(name);
      inDist.add(name);
      if (record) records.set(name, record);
    }
  }

  private select(): string[] {
    const { environments = [], stage } = this.options;
    if (stage === undefined && environments.length > 0) return this.project.select(environments);
    const all = [...new Set([...this.project.select(), ...this.inDist])];
    if (stage === undefined) return all;
    this.stages.before(stage);
    return selectNames(
      all.filter((name) => this.stages.of(name) === stage),
      environments,
    );
  }
}
