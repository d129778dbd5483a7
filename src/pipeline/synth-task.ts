import { findingKey } from '../checks/group';
import type { Finding } from '../checks/rule';
import { FleetError } from '../model/error';
import { type Listing, refuseConflict } from '../release/dist-folder';
import { ARGO_CD_DIRECTORY, DIST } from '../release/layout';
import type { Release } from '../release/release';
import { StoredDist } from '../release/stored-dist';
import { recordFile, type StageRecord } from '../stages/record';
import { Stages } from '../stages/stages';
import type { Waiting } from '../stages/waiting';
import { clusterFindingsOf } from './cluster-findings';
import { type DistChanges, joinChanges, leftoversIn, NO_CHANGES, updatesIn } from './dist-changes';
import {
  fromSource,
  heldBack,
  type NextRelease,
  notYet,
  partlyPromoted,
  replacesNeighbour,
  type Versions,
} from './next-release';
import type { Renderer } from './renderer';
import type { Task } from './threads';
import { type Batch, batchOf, type FileChange } from './write';

export interface SynthInput {
  /** Everything under Argo CD's folder and the stages' folder, which all environments share. */
  readonly sharedListing: Listing;
  readonly records: ReadonlyMap<string, StageRecord>;
  /** The selected environments that stay as they were promoted. */
  readonly held: ReadonlySet<string>;
  /** The selected environments of stages that this run does not write, and that dist does not have. */
  readonly unopened: ReadonlySet<string>;
  /** Limits a promotion to these. */
  readonly components?: readonly string[];
  readonly isRootMoved: boolean;
  readonly dropRetired: boolean;
  readonly writes: boolean;
}

/** The environments that have to do with one server. */
export interface ClusterMembers {
  readonly server: string;
  /** The selected ones whose source is for it. */
  readonly rendered: readonly string[];
  /** The selected ones that dist has on it, and that stay as they were promoted. The fleet may have dropped or moved them. */
  readonly held: readonly string[];
  /** Those that dist has on it, and that the run does not cover. */
  readonly kept: readonly string[];
}

export interface SynthResult {
  readonly changes: readonly FileChange[];
  readonly batch: Batch;
  readonly findings: readonly Finding[];
  readonly waiting: readonly Waiting[];
  /** The size of the Applications of each environment that is to be in dist. */
  readonly applicationBytes: readonly (readonly [environment: string, bytes: number])[];
}

interface Member extends Versions {
  readonly name: string;
  readonly listing: Listing;
  /** Its Applications at HEAD stood in for those on disk, which are gone or damaged. */
  readonly isRecalled: boolean;
}

interface Update extends DistChanges {
  readonly member: Member;
  readonly next: NextRelease;
}

/** Renders, checks and compares with dist, on one thread. It writes nothing. */
class ClusterSynth {
  private readonly dist: StoredDist;
  private readonly stages: Stages;

  constructor(
    private readonly renderer: Renderer,
    private readonly input: SynthInput,
  ) {
    this.dist = new StoredDist(renderer.project.source.root, input.sharedListing);
    this.stages = new Stages(renderer.project.fleet, input.records);
  }

  async run(cluster: ClusterMembers): Promise<SynthResult> {
    const { project } = this.renderer;
    const names = [...cluster.rendered, ...cluster.held.filter((name) => !project.has(name))];
    const members = (await Promise.all(names.map((name) => this.open(name)))).filter((member) => member !== undefined);
    const kept = cluster.kept.map((name) => this.dist.release(name).read());
    const isNew = ({ name }: Member): boolean => this.input.unopened.has(name);
    const known = members
      .filter((member) => !isNew(member))
      .flatMap((member) => this.update(member, () => this.nextOf(member)) ?? []);
    // Those that stay on this server as they are, wherever their source is headed.
    const staying = (): Release[] => [
      ...kept,
      ...cluster.held.flatMap(
        (name) =>
          (names.includes(name)
            ? known.find(({ member }) => member.name === name)?.next.release()
            : this.dist.release(name).read()) ?? [],
      ),
    ];
    const added = members.filter(isNew).flatMap((member) => {
      const { source } = member;
      return (
        this.update(member, () =>
          source && !replacesNeighbour(source, staying(), (name) => project.has(name))
            ? fromSource(source)
            : notYet(member),
        ) ?? []
      );
    });
    const updates = [...known, ...added];

    const sources = members.flatMap(({ source }) => source ?? []);
    const findings = sources.length > 0 ? this.findingsOf(cluster, () => [...sources, ...kept]) : [];
    const written = updates.filter(({ member }) => !this.input.held.has(member.name));
    const waiting = updates.flatMap(({ next }) => next.waiting);
    const isMixed =
      written.some(({ changes }) => changes.length > 0) && (cluster.held.length > 0 || waiting.length > 0);
    const inBetween = isMixed ? this.newErrors(cluster, written, staying) : [];
    const { changes, changed, findings: ofFiles } = joinChanges(updates);
    return {
      changes,
      batch: batchOf(this.input.writes ? changed : []),
      findings: [
        ...findings,
        ...inBetween.filter((error) => !findings.some((each) => findingKey(each) === findingKey(error))),
        ...ofFiles,
      ],
      waiting,
      applicationBytes: updates.flatMap(({ member, next }) =>
        (next.files ?? [])
          .filter(({ path }) => path.startsWith(ARGO_CD_DIRECTORY))
          .map(({ text }) => [member.name, Buffer.byteLength(text)] as const),
      ),
    };
  }

  /** Undefined if it fails to render. */
  private async open(name: string): Promise<Member | undefined> {
    const { dist, input, renderer } = this;
    const listing = dist.folder.list(name);
    const stored = dist.release(name, listing);
    const dropsRetired = input.dropRetired && !input.held.has(name);
    const recalled =
      dropsRetired || stored.applications?.read().includes('\nkind: AppProject\n')
        ? undefined
        : dist.committed.releases.get(name);
    const source = renderer.project.has(name)
      ? await renderer.render(name, dropsRetired ? undefined : (recalled ?? stored))
      : undefined;
    if (renderer.project.has(name) && !source) return undefined;
    return {
      name,
      stage: this.stages.of(name),
      record: input.records.get(name),
      listing,
      stored,
      source,
      isRecalled: recalled !== undefined,
    };
  }

  private nextOf(member: Member): NextRelease {
    const { name, stored, source, isRecalled } = member;
    const { held, components, isRootMoved } = this.input;
    const { applications } = this.renderer.project;
    // It may be in a folder that it is about to leave.
    if (stored.applications) refuseConflict(stored.applications.path, stored.applications.read());
    if (held.has(name) || !source) return heldBack(member, applications, isRootMoved);
    if (isRecalled && source.retired.length > 0) {
      throw new FleetError(
        `The last commit has Applications for this environment that are gone from ${DIST}, or cannot be read. Without them its project ` +
          `would lose grants that Argo CD needs to prune. Run \`git checkout HEAD -- ${DIST}\`, or synth --drop-retired if the clusters have pruned.`,
      );
    }
    if (!components) return fromSource(source);
    return stored.applications || isRecalled
      ? partlyPromoted(member, source, components, applications)
      : notYet(member);
  }

  /** What differs on disk from what `decide` gives. Undefined if that fails. */
  private update(member: Member, decide: () => NextRelease): Update | undefined {
    const { name, stage, listing, stored } = member;
    const { folder } = this.dist;
    return this.renderer.attempt([name], () => {
      const next = decide();
      if (!next.files) return { ...NO_CHANGES, member, next, findings: next.findings };
      const own = next.files.filter(({ path }) => !path.startsWith(ARGO_CD_DIRECTORY));
      const record =
        stage === undefined ? [] : [recordFile(name, stage, this.stages.isLater(name) ? next.files : undefined)];
      const { findings, ...changes } = joinChanges([
        updatesIn(folder, listing, own, stored),
        updatesIn(
          folder,
          this.input.sharedListing,
          [...next.files.filter((file) => !own.includes(file)), ...record],
          stored,
        ),
        leftoversIn(
          folder,
          listing,
          own.map(({ path }) => path),
        ),
      ]);
      return { member, next, ...changes, findings: findings.map((finding) => ({ ...finding, environments: [name] })) };
    });
  }

  private findingsOf({ server, rendered }: ClusterMembers, releases: () => Release[]): Finding[] {
    return this.renderer.attempt(rendered, () => clusterFindingsOf(this.renderer.project, server, releases())) ?? [];
  }

  /** While some of a cluster waits, it runs a mix that the source never describes. These are the errors that this run brings to it. */
  private newErrors(cluster: ClusterMembers, written: readonly Update[], staying: () => Release[]): Finding[] {
    const errorsWith = (own: () => Release[]): Finding[] =>
      this.findingsOf(cluster, () => [...own(), ...staying()]).filter(({ severity }) => severity === 'error');
    const after = errorsWith(() => written.flatMap(({ next }) => next.release() ?? []));
    if (after.length === 0) return [];
    const here = written.filter(({ member }) => member.stored.server === cluster.server);
    const before = new Set(
      errorsWith(() => here.map(({ member }) => member.stored.read(member.source))).map(findingKey),
    );
    const remedy =
      'This holds only while the rest waits. Promote both sides together, or make the change in two steps.';
    return after.filter((error) => !before.has(findingKey(error))).map((error) => ({ ...error, remedy }));
  }
}

export const synthTask: Task<SynthInput, ClusterMembers, SynthResult> = {
  name: 'synth',
  start(renderer, input) {
    const synth = new ClusterSynth(renderer, input);
    return (cluster) => synth.run(cluster);
  },
};
