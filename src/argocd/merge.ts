import { merged } from '../model/collections';
import type { ApplicationSettings, ProjectSettings, Retry, SyncPolicy } from './settings';

type Levels<Settings> = readonly (Settings | undefined)[];

/** Field by field, the last level that sets one wins. */
function byField<Fields extends object>(levels: Levels<Fields>): Fields {
  const merged = {} as Fields;
  for (const level of levels) for (const key in level) if (level[key] !== undefined) merged[key] = level[key];
  return merged;
}

/** Item by item, the last of each name wins. */
function byName<Item>(levels: Levels<readonly Item[]>, nameOf: (item: Item) => unknown): Item[] {
  return [...new Map(levels.flatMap((items) => items ?? []).map((item) => [nameOf(item), item])).values()];
}

export function mergeOptions(levels: Levels<readonly string[]>): string[] {
  return byName(levels, (option) => option.split('=')[0]);
}

export function mergeRetries(levels: Levels<Retry>): Retry {
  return merged(byField(levels), { backoff: byField(levels.map((level) => level?.backoff)) });
}

export function mergeSyncPolicies(levels: Levels<ApplicationSettings>): SyncPolicy {
  return byField(levels.map((level) => level?.syncPolicy));
}

export type MergedSettings = Required<Omit<ApplicationSettings, 'customize'>>;

export function mergeSettings(levels: Levels<ApplicationSettings>): MergedSettings {
  return {
    revision: levels.findLast((level) => level?.revision !== undefined)?.revision ?? 'HEAD',
    syncPolicy: mergeSyncPolicies(levels),
    syncOptions: mergeOptions(levels.map((level) => level?.syncOptions)),
    retry: mergeRetries(levels.map((level) => level?.retry)),
    ignoreDifferences: levels.flatMap((level) => level?.ignoreDifferences ?? []),
    labels: byField(levels.map((level) => level?.labels)),
    annotations: byField(levels.map((level) => level?.annotations)),
  };
}

export function mergeProjects(levels: Levels<ProjectSettings>): Required<ProjectSettings> {
  return {
    syncWindows: levels.flatMap((level) => level?.syncWindows ?? []),
    roles: byName(
      levels.map((level) => level?.roles),
      ({ name }) => name,
    ),
    labels: byField(levels.map((level) => level?.labels)),
    annotations: byField(levels.map((level) => level?.annotations)),
  };
}
