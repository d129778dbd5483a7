import { Applications } from '../argocd/applications';
import type { Finding, Origins } from '../checks/rule';
import { runRules } from '../checks/run';
import { ValidatedObjects } from '../checks/validated-objects';
import { type ManifestFile, originsOfFiles } from '../files/manifest-file';
import { type Bundle, sourceOf } from '../fleet/evaluate';
import type { Environment, Fleet } from '../fleet/fleet';
import { readInventory } from '../inventory/read';
import { messageOf, UsageError } from '../model/error';
import type { KubeObject } from '../model/object';
import type { Scopes } from '../model/scope';
import { originsIn, type RenderedEnvironment } from '../release/build';

export interface Checked {
  readonly subject: ValidatedObjects;
  readonly findings: Finding[];
}

/** A fleet in its folder. Each thread has its own. */
export class Project {
  readonly applications: Applications;
  /** Neighbours in a fleet often share one. Keeping more would grow with the fleet. */
  private latestInventory?: ManifestFile;

  constructor(
    readonly root: string,
    readonly fleet: Fleet,
    /** Absent when a program hands over the fleet itself, which then stays on one thread. */
    readonly bundle?: Bundle,
  ) {
    this.applications = new Applications(fleet);
  }

  /** Every environment against one inventory. Workers would load the fleet as it is written, so this has none. */
  withInventory(inventory: string): Project {
    const environments = this.fleet.environments.map((environment) => ({ ...environment, inventory }));
    return new Project(this.root, { ...this.fleet, environments });
  }

  inventoryOf({ inventory }: Pick<Environment, 'inventory'>): ManifestFile[] {
    if (inventory === undefined) return [];
    if (this.latestInventory?.name !== inventory) this.latestInventory = readInventory(this.root, inventory);
    return [this.latestInventory];
  }

  subjectOf(environment: Environment, objects: readonly KubeObject[]): ValidatedObjects {
    return new ValidatedObjects({
      objects,
      evidence: this.inventoryOf(environment)[0]?.objects,
      cluster: environment.cluster,
    });
  }

  /** Holds any objects to an environment's cluster, inventory, rules and waivers. */
  checkObjects(environment: Environment, objects: readonly KubeObject[], origins: Origins, scopes?: Scopes): Checked {
    const subject = this.subjectOf(environment, objects);
    const findings = runRules(subject, {
      rules: [...(this.fleet.rules ?? []), ...(environment.rules ?? [])],
      waivers: environment.waivers,
      origins: originsOfFiles(this.inventoryOf(environment), origins),
      scopes,
    });
    return { subject, findings: inEnvironment(environment.name, findings) };
  }

  check({ environment, objects, components, scopes }: RenderedEnvironment): Checked {
    return this.checkObjects(environment, objects, originsIn(components.values()), scopes);
  }

  /** What a component threw, as a finding at the user's line. Unreadable input is thrown on. */
  failureOf({ name }: Environment, error: unknown): Finding {
    if (error instanceof UsageError) throw error;
    return {
      rule: 'render-error',
      severity: 'error',
      message: messageOf(error),
      remedy: 'Correct this, and run the command again.',
      ...sourceOf(error, this.bundle),
      environments: [name],
    };
  }
}

export function inEnvironment(name: string, findings: readonly Finding[]): Finding[] {
  return findings.map((finding) => ({ ...finding, environments: [name] }));
}
