import { groupFindings } from '../checks/group';
import { type Finding, leavesObjectsOut } from '../checks/rule';
import type { Input } from '../files/read-paths';
import { groupBy, sum } from '../model/collections';
import { ARGO_CD_DIRECTORY, ownerOf } from '../release/layout';
import { asStored, storedReleases } from '../release/read';
import { filesOf, looseRelease, type Release } from '../release/release';
import { Analysis, argoCdFindings, type ClusterSettings } from './analyse';
import { type Inspection, inspectionOf, type Wanted } from './inspection';
import { withWaivers } from './survival-report';

export interface FileSettings {
  /** For the cluster of these environments. There are none for anyone's YAML. */
  settingsOf(environments: readonly string[]): ClusterSettings;
  /** Asked when the files do not tell an environment's server. */
  serverOf?(environment: string): string | undefined;
  waive(findings: readonly Finding[], environments: readonly string[]): Finding[];
}

/** Files are taken as one cluster's, except that dist holds a cluster for each server, and Argo CD's own objects. */
export function inspectFiles(input: Input, settings: FileSettings, asked: Wanted): Inspection {
  // A node that is asked about may be in what could not be read.
  const wanted = input.findings.some(leavesObjectsOut) ? { ...asked, survival: undefined } : asked;
  const generated = input.files.filter(({ isGenerated }) => isGenerated).map(asStored);
  const shared = generated
    .filter(({ path }) => path.startsWith(`${ARGO_CD_DIRECTORY}/`) && !ownerOf(path))
    .map(({ parsed }) => parsed);
  const stored = [...storedReleases(generated).values()];
  const clusters = Array.from(
    groupBy(stored, ({ server, environment }) => server ?? settings.serverOf?.(environment) ?? environment).values(),
    (sharing) => sharing.map((each) => each.read()),
  );
  const owned = new Set([...shared, ...clusters.flat().flatMap(filesOf)]);
  const loose = looseRelease(input.files.filter((file) => !owned.has(file)));
  const namesOf = (releases: readonly Release[]): string[] => releases.flatMap(({ environment }) => environment ?? []);

  const inspected = (clusters.length > 0 ? clusters : [[]]).map((releases) =>
    inspectionOf(new Analysis({ ...settings.settingsOf(namesOf(releases)), releases: [...releases, loose] }), wanted),
  );
  const findings = [...input.findings, ...inspected.flatMap((each) => each.findings), ...argoCdFindings(shared)];
  return {
    objects: sum(input.files, ({ objects }) => objects.length),
    passedOver: input.passedOver,
    findings: groupFindings(settings.waive(findings, namesOf(clusters.flat()))),
    survival: inspected
      .flatMap((each) => each.survival)
      .map((report) => withWaivers(report, (each) => settings.waive(each, []))),
    clusters: inspected.flatMap((each) => each.clusters),
  };
}
