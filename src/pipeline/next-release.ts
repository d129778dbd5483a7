/** What one environment's part of dist is to be after a run. */
import type { Applications, RenderedRelease } from '../argocd/applications';
import { hasSameDestination, hasSameSettings } from '../argocd/project';
import type { Finding } from '../checks/rule';
import { FleetError } from '../model/error';
import { objectsIn } from '../model/object-file';
import { asIfStored, parseStored, type StoredFile, StoredRelease } from '../release/read';
import { componentFilesOf, filesOf, type Release } from '../release/release';
import type { OutputFile } from '../release/rendered-file';
import { withComponentsPromoted } from '../stages/partial';
import { asPromoted, editedByHand } from '../stages/promoted';
import type { StageRecord } from '../stages/record';
import { type Waiting, waitingIn } from '../stages/waiting';

/** One environment, in dist and in the source. Either may lack it. */
export interface Versions {
  readonly stage: string | undefined;
  readonly record: StageRecord | undefined;
  readonly stored: StoredRelease;
  readonly source: RenderedRelease | undefined;
}

export interface NextRelease {
  /** Its components' files and its Applications. Undefined if its files are to be left alone. */
  readonly files: readonly OutputFile[] | undefined;
  readonly waiting: readonly Waiting[];
  readonly findings: readonly Finding[];
  /** Parsed only when asked for. Undefined if it is not to be in dist, or cannot be read. */
  release(): Release | undefined;
}

export function fromSource(source: RenderedRelease): NextRelease {
  return { files: filesOf(source), waiting: [], findings: [], release: () => source };
}

function fromFiles({ stage, stored: { environment }, source }: Versions, files: readonly StoredFile[]): NextRelease {
  const next = new StoredRelease(environment, files);
  const waiting = waitingIn(next, source, stage);
  return {
    files: files.map(({ path, read, parsed }) => ({ path, text: read(), objects: parsed?.objects ?? [] })),
    waiting,
    findings: [],
    release: () => (source && waiting.length === 0 ? source : next.read(source)),
  };
}

function withLostFiles(
  { stored: { environment } }: Versions,
  lost: readonly string[],
  applications: Applications,
): NextRelease {
  const findings = lost.map((key) =>
    editedByHand(environment, key.includes('/') ? `${environment}/${key}` : applications.pathOf(environment)),
  );
  return { files: undefined, waiting: [], findings, release: () => undefined };
}

/** As it was last promoted. Its Applications follow the root, since no other would sync them: to a shard, or to a new address. */
export function heldBack(versions: Versions, applications: Applications, isRootMoved: boolean): NextRelease {
  const { promoted, lost } = asPromoted(versions.stored, versions.record, versions.source);
  const { environment, applications: file } = promoted;
  if (lost.length > 0 || !file) return withLostFiles(versions, lost, applications);
  const moved = isRootMoved
    ? asIfStored(applications.fileOf(environment, applications.readdressed(parseStored(file).objects)))
    : { ...file, path: applications.pathOf(environment) };
  return fromFiles(versions, [...promoted.componentFiles, moved]);
}

/** Promotes only the `chosen` components. That is the whole of it when nothing else waits. */
export function partlyPromoted(
  versions: Versions,
  source: RenderedRelease,
  chosen: readonly string[],
  applications: Applications,
): NextRelease {
  const { promoted, lost } = asPromoted(versions.stored, versions.record, source);
  const staying = lost.filter((key) => !key.includes('/') || !chosen.includes(key.split('/')[0] ?? ''));
  if (staying.length > 0) return withLostFiles(versions, staying, applications);
  const waiting = waitingIn(promoted, source, versions.stage);
  const isChosen = ({ component }: Waiting): boolean => chosen.includes(component ?? '');
  if (!waiting.some(isChosen)) return heldBack(versions, applications, false);
  const { files, argoCdObjects } = withComponentsPromoted(promoted, source, chosen);
  const [[project], [newProject]] = [argoCdObjects, source.applications.objects];
  if (!project || !newProject || !hasSameDestination(project, newProject)) {
    throw new FleetError(
      'Its destination changes, and all of its components must go there together. Promote it without --component.',
    );
  }
  if (waiting.every(isChosen) && hasSameSettings(project, newProject)) return fromSource(source);
  return fromFiles(versions, [...files, asIfStored(applications.fileOf(source.environment, argoCdObjects))]);
}

/** Not written yet. */
export function notYet(versions: Versions): NextRelease {
  return {
    files: undefined,
    waiting: waitingIn(versions.stored, versions.source, versions.stage),
    findings: [],
    release: () => undefined,
  };
}

/**
 * A new environment is written at once, unless it takes the place of a neighbour in dist: one that the fleet has dropped,
 * or one that still holds some of its objects. That is a rename or a split, and so a change that waits its turn.
 */
export function replacesNeighbour(
  source: RenderedRelease,
  neighbours: readonly Release[],
  isInFleet: (name: string) => boolean,
): boolean {
  const identitiesOf = (release: Release): string[] =>
    objectsIn(componentFilesOf(release)).map((object) => source.scopes.identityOf(object));
  const own = new Set(identitiesOf(source));
  return neighbours.some(
    (neighbour) =>
      !isInFleet(neighbour.environment ?? '') || identitiesOf(neighbour).some((identity) => own.has(identity)),
  );
}
