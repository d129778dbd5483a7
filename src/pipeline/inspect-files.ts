import { groupFindings } from '../checks/group';
import type { Waiver } from '../checks/rule';
import { type RunOptions, runRules } from '../checks/run';
import { ValidatedObjects } from '../checks/validated-objects';
import { applyWaivers } from '../checks/waivers';
import { type ManifestFile, originsOfFiles } from '../files/manifest-file';
import type { Input } from '../files/read-paths';
import type { ClusterFacts } from '../model/cluster';
import { groupBy, sum } from '../model/collections';
import { reportOf } from '../placement/report';
import { ARGO_CD_DIRECTORY, ownerOf } from '../release/layout';
import type { Inspection } from './inspect';
import { inEnvironment } from './project';

export interface FileSettings extends Pick<RunOptions, 'rules'> {
  readonly inventory: readonly ManifestFile[];
  readonly cluster?: ClusterFacts;
  readonly waivers: readonly Waiver[];
}

/** Whose a file is, if we generated it. */
export function ownerOfFile({ isGenerated, absoluteName }: ManifestFile): ReturnType<typeof ownerOf> {
  return isGenerated
    ? (ownerOf(absoluteName) ??
        (absoluteName.includes(`/${ARGO_CD_DIRECTORY}/`) ? { environment: ARGO_CD_DIRECTORY } : undefined))
    : undefined;
}

/** Files are taken as one cluster's, except that dist holds a cluster for each environment, and Argo CD's. */
function clustersIn(
  files: readonly ManifestFile[],
): [environment: string | undefined, files: readonly ManifestFile[]][] {
  const groups = groupBy(files, (file) => {
    const owner = ownerOfFile(file);
    return owner && (owner.component ? owner.environment : ARGO_CD_DIRECTORY);
  });
  const loose = groups.get(undefined) ?? [];
  groups.delete(undefined);
  if (groups.size <= 1) return [[undefined, files]];
  return Array.from(groups, ([name, own]) => [name, name === ARGO_CD_DIRECTORY ? own : [...own, ...loose]]);
}

/** Checks anyone's YAML. */
export function inspectFiles(
  input: Input,
  { inventory, cluster, rules, waivers }: FileSettings,
  withPlacement: boolean,
): Inspection {
  const origins = originsOfFiles([...input.files, ...inventory]);
  const evidence = inventory.flatMap(({ objects }) => objects);
  const inspected = clustersIn(input.files).map(([environment, files]) => {
    const subject = new ValidatedObjects({ objects: files.flatMap(({ objects }) => objects), evidence, cluster });
    const findings = runRules(subject, { origins, rules });
    return {
      findings: environment ? inEnvironment(environment, findings) : findings,
      clusters:
        withPlacement && environment !== ARGO_CD_DIRECTORY
          ? [{ environment, ...reportOf(subject.placement, subject.malformed) }]
          : [],
    };
  });
  return {
    objects: sum(input.files, ({ objects }) => objects.length),
    passedOver: input.passedOver,
    findings: groupFindings(
      applyWaivers([...input.findings, ...inspected.flatMap(({ findings }) => findings)], waivers),
    ),
    clusters: inspected.flatMap(({ clusters }) => clusters),
  };
}
