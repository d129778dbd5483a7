/** A cluster's findings, with those of the built-in rules taken from the cache when nothing that they read has changed. */
import type { Finding } from '../checks/rule';
import { invalidObject } from '../checks/rules/invalid-object';
import type { CacheKey } from '../files/cache';
import { componentsOf, isChart } from '../fleet/fleet';
import { LARGE_CHARACTERS, sha256OfText } from '../model/large-text';
import type { ObjectFile } from '../model/object-file';
import type { Release } from '../release/release';
import { Analysis, sourceFindingsOf } from './analyse';
import type { Project } from './project';

/** A Secret's remedy depends on the source too: on its kind and, for a chart, on the values that it has. */
function sourceOf(project: Project, name: string | undefined): unknown {
  if (name === undefined || !project.has(name)) return undefined;
  return componentsOf(project.environment(name)).map((component) =>
    isChart(component) ? project.imported.chartAt(component.source.chart).digest : typeof component.source,
  );
}

function keyOf(project: Project, server: string, releases: readonly Release[]): CacheKey {
  const texts: string[] = [];
  const enter = ({ name, text, secretRemedy }: ObjectFile): unknown => {
    const isLarge = text.length >= LARGE_CHARACTERS;
    if (!isLarge) texts.push(text);
    return [name, isLarge ? sha256OfText(text) : text.length, secretRemedy !== undefined];
  };
  const outline = releases.map(({ environment, components, applications, hasStockApplications }) => [
    environment,
    Array.from(components, ([name, files]) => [name, files.map(enter)]),
    applications && enter(applications),
    hasStockApplications,
    [...components.values()].some((files) => files.some(({ secretRemedy }) => secretRemedy)) &&
      sourceOf(project, environment),
  ]);
  return ['findings', JSON.stringify([project.describeSettingsOf(server, releases), outline]), texts.join('')];
}

function analysisOf(project: Project, server: string, releases: readonly Release[]): Analysis {
  return new Analysis({ releases, ...project.settingsOf(project.clusters.get(server) ?? []) });
}

/** Those of `invalid-object`, with the other built-in rules' if the cache has them. */
export function validityFindingsOf(project: Project, server: string, releases: readonly Release[]): Finding[] {
  const known = project.cachedFindings.get<Finding[]>(keyOf(project, server, releases));
  return known ?? analysisOf(project, server, releases).builtInFindings([invalidObject]);
}

/** What `Analysis.findings` gives. */
export function clusterFindingsOf(project: Project, server: string, releases: readonly Release[]): Finding[] {
  let made: Analysis | undefined;
  const analysis = (): Analysis => (made ??= analysisOf(project, server, releases));
  const hasRules = releases.some(({ environment }) => project.rulesOf(environment).length > 0);
  return [
    ...project.cachedFindings.remember(keyOf(project, server, releases), () => analysis().builtInFindings()),
    ...sourceFindingsOf(releases),
    ...(hasRules ? analysis().userFindings() : []),
  ];
}
