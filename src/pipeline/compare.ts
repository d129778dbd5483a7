/** The one way from two states of a cluster to a plan. */
import { applicationOf } from '../argocd/application';
import { losesGrantFor } from '../argocd/retired';
import type { Finding } from '../checks/rule';
import { objectsIn } from '../model/object-file';
import { isNode } from '../placement/nodes';
import { compareSides, type LocatedChange, type Owner } from '../plan/compare';
import { findingChanges, type SideFindings } from '../plan/findings';
import { inferNamespaces } from '../plan/namespaces';
import { type SyncSettings, syncSettingsOf } from '../plan/sync-settings';
import { componentFilesOf, looseRelease, type Release } from '../release/release';
import { Analysis, type ClusterSettings } from './analyse';
import { survivalChanges } from './survival-changes';

/** One server's releases, before and after. */
export interface ClusterPair extends ClusterSettings {
  readonly server: string;
  /** The one that this commit is on, if it is known. */
  readonly revision?: string;
  readonly before: readonly Release[];
  readonly after: readonly Release[];
}

/** Which environments there are in all of the fleet. */
export interface Lifetimes {
  readonly before: ReadonlySet<string>;
  readonly after: ReadonlySet<string>;
}

interface Checked {
  readonly environments: readonly string[];
  /** Before waivers. */
  readonly findings: readonly Finding[];
}

export interface Comparison {
  readonly server: string;
  readonly changes: readonly LocatedChange[];
  readonly before: Checked;
  readonly after: Checked;
}

const namesOf = (releases: readonly Release[]): string[] => releases.flatMap(({ environment }) => environment ?? []);

function delayOf({ isAutomated, revision }: SyncSettings, fleetRevision: string | undefined): string | undefined {
  if (!isAutomated) return 'waits for a person to sync';
  return fleetRevision !== undefined && revision !== fleetRevision ? `waits until ${revision} has it` : undefined;
}

function ownersIn(
  { environment = '', components, applications }: Release,
  name: string | undefined,
  { revision, before }: ClusterPair,
): Owner[] {
  const earlier = before.find((each) => each.environment === environment)?.applications;
  return Array.from(components, ([component, files]) => {
    const sync = syncSettingsOf(applicationOf(applications?.objects ?? [], environment, component));
    // Nodes describe the cluster, and are not applied to it.
    const objects = objectsIn(files).filter((object) => !isNode(object));
    return {
      application: `${environment}/${component}`,
      environment: name,
      component,
      objects,
      sync,
      delay: delayOf(sync, revision),
      forbids: (object, scopes) => losesGrantFor(object, scopes, earlier?.objects[0], applications?.objects[0]),
    };
  });
}

/** An environment that goes and one that comes on the same server are a rename. Gives the new name by the old. */
function renamesIn({ before, after }: ClusterPair, lifetimes: Lifetimes): Map<string | undefined, string> {
  const gone = namesOf(before).filter((name) => !lifetimes.after.has(name));
  const added = namesOf(after).filter((name) => !lifetimes.before.has(name));
  return new Map(added.slice(0, gone.length).map((name, index) => [gone[index], name]));
}

function compareReleases(pair: ClusterPair, lifetimes: Lifetimes): Comparison {
  const { server, before, after } = pair;
  const renames = renamesIn(pair, lifetimes);
  const newNameOf = ({ environment }: Release): string | undefined => renames.get(environment) ?? environment;
  const earlier = new Analysis({
    ...pair,
    releases: before.map((each) => ({ ...each, environment: newNameOf(each) })),
  });
  const later = new Analysis({ ...pair, releases: after });
  const whyGone = ({ environment = '', component }: Owner): string => {
    if ([...renames.values()].includes(environment))
      return 'its environment is renamed, and the old Applications delete nothing';
    if (namesOf(after).includes(environment))
      return `component ${component} is gone, and its Application deletes nothing`;
    return lifetimes.after.has(environment)
      ? `the environment leaves ${server} for another server`
      : 'its environment is gone, and Applications delete nothing';
  };
  const changes = compareSides(
    { owners: before.flatMap((each) => ownersIn(each, newNameOf(each), pair)), placement: earlier.placement },
    { owners: after.flatMap((each) => ownersIn(each, each.environment, pair)), placement: later.placement },
    whyGone,
  );
  changes.push(...survivalChanges(earlier, later));
  for (const [from, environment] of renames) {
    const isChanged = changes.some((change) => change.environment === environment);
    const summary = `renamed from ${from}: its objects are adopted${isChanged ? ', with the changes listed' : ' intact'}`;
    changes.push({ category: 'move', object: `environment ${environment}`, summary, environment, from });
  }
  // A cluster that the fleet has left keeps its faults, so none of them is gone.
  const checked = (analysis: Analysis): Checked => ({
    environments: namesOf(analysis.releases),
    findings: after.length > 0 ? analysis.findings() : [],
  });
  return { server, changes, before: checked(earlier), after: checked(later) };
}

export function compareCluster(pair: ClusterPair, lifetimes: Lifetimes): Comparison {
  const { before, after } = pair;
  // A fleet's objects name their namespaces.
  const isLoose = namesOf([...before, ...after]).length === 0;
  const inferred = isLoose && inferNamespaces(before.flatMap(componentFilesOf), after.flatMap(componentFilesOf));
  if (!inferred) return compareReleases(pair, lifetimes);
  const spelledOut = (releases: readonly Release[]): Release[] =>
    releases.map((release) => looseRelease(componentFilesOf(release).map(inferred.spellOut)));
  const comparison = compareReleases({ ...pair, before: spelledOut(before), after: spelledOut(after) }, lifetimes);
  return { ...comparison, changes: [...inferred.changes, ...comparison.changes] };
}

export function isInvalid({ rule, severity }: Finding): boolean {
  return rule === 'invalid-object' && severity === 'error';
}

/** Its objects stay as they are, but its declared version may have moved. */
export function unchangedCluster(server: string, found: readonly Finding[]): Comparison {
  const findings = found.filter(isInvalid);
  return { server, changes: [], before: { environments: [], findings: [] }, after: { environments: [], findings } };
}

/** The changes of all clusters, with the findings that come and go once `waive` has had its say. */
export function changesIn(
  comparisons: readonly Comparison[],
  waive: (
    findings: readonly Finding[],
    environments: readonly string[],
    time: 'before' | 'after',
  ) => readonly Finding[] = (findings) => findings,
): LocatedChange[] {
  const side = (time: 'before' | 'after'): SideFindings => {
    const servers = new Map(
      comparisons.flatMap((each) => each[time].environments.map((name) => [name, each.server] as const)),
    );
    return {
      servers,
      findings: waive(
        comparisons.flatMap((each) => each[time].findings),
        [...servers.keys()],
        time,
      ),
    };
  };
  return [...comparisons.flatMap(({ changes }) => changes), ...findingChanges(side('before'), side('after'))];
}
