import { PodAdmission } from '../admission/pod-admission';
import { applicationOf } from '../argocd/application';
import { invalidArgoCdObject } from '../argocd/check';
import type { ClusterContext, Finding, Origin, Rule, RuleContext } from '../checks/rule';
import { BUILT_IN_RULES } from '../checks/rules';
import { generatedFileFindings } from '../checks/rules/argocd-skips';
import { invalidObject } from '../checks/rules/invalid-object';
import { notModelled } from '../checks/rules/not-modelled';
import { notSurvived, violationOf } from '../checks/rules/not-survived';
import { plaintextSecret } from '../checks/rules/plaintext-secret';
import { unsetValue } from '../checks/rules/unset-value';
import { runRules } from '../checks/run';
import { ValidatedObjects } from '../checks/validated-objects';
import { type ClusterFacts, poolsOf } from '../model/cluster';
import { compareText, gather, merged, uniqueBy } from '../model/collections';
import { describe, type KubeObject } from '../model/object';
import { type ObjectFile, objectsIn } from '../model/object-file';
import { ObjectIndex } from '../model/object-index';
import { Scopes } from '../model/scope';
import type { Scenario } from '../model/survival';
import { Placement } from '../placement/placement';
import { type PlacementView, viewOf } from '../placement/view';
import { looseRelease, type Release } from '../release/release';
import type { Problem } from '../survival/problem';
import { Survival } from '../survival/survival';

/** What is known about a cluster, beside what is sent to it. */
export interface ClusterSettings {
  readonly facts?: ClusterFacts;
  readonly inventory?: readonly ObjectFile[];
  readonly clusterScopedKinds?: readonly string[];
  /** The user's own rules for an environment, or for YAML that belongs to none. */
  readonly rulesOf?: (environment: string | undefined) => readonly Rule[];
  /** What an environment promises to survive. Undefined if it does not say. */
  readonly promisesOf?: (environment: string | undefined) => readonly Scenario[] | undefined;
}

/** Everything on one server. */
export interface ClusterState extends ClusterSettings {
  readonly releases: readonly Release[];
}

/** The part of a cluster that one environment sent there. */
export interface EnvironmentPart {
  readonly environment: string | undefined;
  readonly placement: PlacementView;
  readonly malformed: readonly KubeObject[];
}

/** The one way from releases to placement and findings. Each is worked out when it is first asked for. */
export class Analysis {
  readonly placement: Placement;
  readonly survival: Survival;
  readonly releases: readonly Release[];
  /** A single `undefined` for anyone's YAML. Among a fleet's releases, such YAML belongs to each environment. */
  private readonly environments: readonly (string | undefined)[];
  readonly validated: ValidatedObjects;
  private readonly index: ObjectIndex;
  private readonly admission: PodAdmission;
  private readonly evidence: readonly KubeObject[];
  private readonly origins = new Map<KubeObject, Origin>();

  constructor(private readonly state: ClusterState) {
    const { facts, inventory = [] } = state;
    // In one order, since a rule reports the later of two objects that clash.
    this.releases = state.releases.toSorted((left, right) =>
      compareText(left.environment ?? '', right.environment ?? ''),
    );
    const names = this.releases.flatMap(({ environment }) => environment ?? []);
    this.environments = names.length > 0 ? names : [undefined];
    for (const file of inventory) this.enter({ file });
    this.validated = new ValidatedObjects(
      gather(this.releases, ({ environment, components }) =>
        gather(components, ([component, files]) =>
          gather(files, (file) => this.enter({ file, environment, component })),
        ),
      ),
    );
    this.evidence = inventory.length > 1 ? uniqueBy(objectsIn(inventory), describe) : objectsIn(inventory);
    this.index = new ObjectIndex(this.validated.wellFormed, this.evidence);
    const limitsOn = (placement: Placement): PodAdmission =>
      placement === this.placement ? this.admission : this.admissionOf(placement);
    this.placement = new Placement(this.validated.wellFormed, this.evidence, facts && poolsOf(facts), limitsOn);
    this.admission = this.admissionOf(this.placement);
    this.survival = new Survival(this.placement, this.validated.malformed);
  }

  /** Before waivers. Each has at most one environment. */
  findings(): Finding[] {
    return [...this.builtInFindings(), ...sourceFindingsOf(this.releases), ...this.userFindings()];
  }

  /** They follow from the files' text and the settings alone. */
  builtInFindings(rules = BUILT_IN_RULES): Finding[] {
    const { validated, placement, originOf } = this;
    const whole: ClusterContext = {
      objects: validated.wellFormed,
      workloads: placement.workloads,
      placement,
      originOf,
      derived: new Map(),
      validated,
      applicationOf: this.applicationOf,
      index: this.index,
      admission: this.admission,
      survival: this.survival,
      promisesOf: (object) => this.promisesOf(object) ?? [],
      ...this.sharedContext(),
    };
    return [
      ...attribute(runRules(rules, whole, originOf), this.environments),
      ...this.releases.flatMap(({ environment, applications, hasStockApplications }) =>
        attribute(argoCdFindings(applications && !hasStockApplications ? [applications] : []), [environment]),
      ),
      ...this.releases.flatMap(fileFindingsOf),
    ];
  }

  userFindings(): Finding[] {
    return this.environments.flatMap((environment) => {
      const rules = this.state.rulesOf?.(environment) ?? [];
      if (rules.length === 0) return [];
      const view = this.partOf(environment).placement;
      const objects = Object.freeze(this.validated.wellFormed.filter((object) => this.belongsTo(environment, object)));
      const context: RuleContext = { ...this.sharedContext(), objects, workloads: view.workloads, placement: view };
      return attribute(runRules(rules, context, this.originOf), [environment]);
    });
  }

  /** What the object's environment promises or, with no object, what any does. Undefined if none says. */
  promisesOf(object?: KubeObject): readonly Scenario[] | undefined {
    const concerned = this.environments.filter((environment) => !object || this.belongsTo(environment, object));
    const promises = concerned.map((environment) => this.state.promisesOf?.(environment));
    return promises.some(Boolean) ? promises.flatMap((each) => each ?? []) : undefined;
  }

  /** Problems of survival as the rule would report them, promised or not, so that waivers apply. */
  findingsOf(problems: readonly Problem[]): Finding[] {
    const rule = { ...notSurvived, check: () => problems.map(violationOf) };
    return attribute(runRules([rule], undefined, this.originOf), this.environments);
  }

  /** About the objects whose pods no answer counts. */
  notModelled(): Finding[] {
    const context = { objects: this.validated.wellFormed, workloads: this.placement.workloads };
    return attribute(runRules([notModelled], context, this.originOf), this.environments);
  }

  parts(): EnvironmentPart[] {
    return this.environments.map((environment) => this.partOf(environment));
  }

  private sharedContext(): Omit<RuleContext, 'objects' | 'workloads' | 'placement'> {
    const { state, originOf } = this;
    return {
      evidence: this.evidence,
      cluster: state.facts,
      scopes: new Scopes(this.validated.wellFormed, state.clusterScopedKinds),
      isRendered: (object) => originOf(object)?.file.isGenerated ?? false,
      fileOf: (object) => originOf(object)?.file.name,
    };
  }

  private admissionOf(placement: Placement): PodAdmission {
    return new PodAdmission(this.index, this.state.facts, placement);
  }

  private partOf(environment: string | undefined): EnvironmentPart {
    return {
      environment,
      placement: viewOf(this.placement, ({ object }) => this.belongsTo(environment, object)),
      malformed: this.validated.malformed.filter((object) => this.belongsTo(environment, object)),
    };
  }

  private belongsTo(environment: string | undefined, object: KubeObject): boolean {
    return (this.originOf(object)?.environment ?? environment) === environment;
  }

  /** Notes where a file's objects are from. Two components may hold the very same object, and each then needs its own. */
  private enter(origin: Origin): KubeObject[] {
    return origin.file.objects.map((object) => {
      const own = this.origins.has(object) ? { ...object } : object;
      this.origins.set(own, own === object ? origin : { ...origin, original: object });
      return own;
    });
  }

  private readonly applicationOf = ({ environment, component }: Origin): KubeObject | undefined => {
    const file = this.releases.find((release) => release.environment === environment)?.applications;
    return file && environment && component ? applicationOf(file.objects, environment, component) : undefined;
  };

  private readonly originOf = (object: KubeObject): Origin | undefined => this.origins.get(object);
}

export function sourceFindingsOf(releases: readonly Release[]): Finding[] {
  return releases.flatMap(({ findings }) => findings ?? []);
}

/** Argo CD's own objects are on its cluster, of which nothing more is known. */
export function argoCdFindings(files: readonly ObjectFile[]): Finding[] {
  if (files.length === 0) return [];
  const analysis = new Analysis({ releases: [looseRelease(files)] });
  const rules = [invalidObject, invalidArgoCdObject, plaintextSecret, unsetValue];
  return [...analysis.builtInFindings(rules), ...generatedFileFindings(files)];
}

/** A finding about no environment's object, such as one about a node, is each environment's. */
function attribute(findings: readonly Finding[], environments: readonly (string | undefined)[]): Finding[] {
  return findings.flatMap((finding) =>
    finding.environments
      ? finding
      : environments.map((name) => (name ? merged(finding, { environments: [name] }) : finding)),
  );
}

function fileFindingsOf({ environment, components }: Release): Finding[] {
  if (!environment) return [];
  return [...components].flatMap(([component, files]) =>
    generatedFileFindings(files).map((finding) => ({ ...finding, component, environments: [environment] })),
  );
}
