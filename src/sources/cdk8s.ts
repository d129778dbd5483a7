import { App, Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { Component, Environment } from '../fleet/fleet';
import { FleetError, messageOf } from '../model/error';
import { EMPTY_METADATA, NOTE_METADATA, SYNC_WAVE } from '../model/keys';
import { annotationOf, itemsOf, type KubeObject, withAnnotations } from '../model/object';
import { ComponentError } from './component-error';
import { creationSiteOf } from './creation-site';
import { forbidExit } from './forbid-exit';
import { FirstResolver, shortcutHolds } from './resolver';
import { mistakeIn } from './returned';
import { apiObjectsAmong, wavesOf } from './waves';

export interface BuiltComponent {
  readonly name: string;
  readonly objects: readonly KubeObject[];
  /** What its constructs want the user to know. */
  readonly notes: readonly string[];
  readonly chart: ComponentChart;
}

/** One run of a component, in an App of its own. `App.synth` is not used: it validates the whole App again for each chart. */
export class ComponentChart {
  private readonly resolver = new FirstResolver();
  private readonly app = new App({ resolvers: [this.resolver] });
  private readonly stockResolvers = this.app.resolvers.length;

  constructor(
    private readonly name: string,
    readonly component: Component,
    private readonly environment: Environment,
  ) {}

  build(): BuiltComponent {
    const { name, app } = this;
    // The environment's name stays out of the path, so the names that cdk8s derives from it are alike everywhere.
    const returned = this.run(new Chart(app, name, { namespace: this.environment.namespace }));
    const objects = this.serialise();
    const mistake = mistakeIn(returned, objects);
    if (mistake) throw new FleetError(`${name} ${mistake}.`);
    const metadata = app.node.findAll().flatMap(({ node }) => node.metadata);
    if (objects.length === 0 && !metadata.some(({ type }) => type === EMPTY_METADATA)) {
      throw new FleetError(
        `${name} renders nothing, so Argo CD would delete all that it held. If that is meant, call allowEmpty(chart). ` +
          'If not, look for an early return, or for objects that are added after an await.',
      );
    }
    const notes = metadata.filter(({ type }) => type === NOTE_METADATA).map(({ data }) => `${name}: ${data}`);
    return { name, objects, notes, chart: this };
  }

  /** What the chart holds now. */
  serialise(): KubeObject[] {
    const { app, resolver } = this;
    // A resolver that the component has added may want to see plain data too.
    resolver.skipsPlainData = app.resolvers.length === this.stockResolvers && shortcutHolds();
    const constructs = app.node.findAll();
    for (const construct of constructs) {
      this.onBehalfOf(construct, ({ node }) => {
        const complaints = node.validate().map((complaint) => `${node.path}: ${complaint}`);
        if (complaints.length > 0) throw new FleetError(complaints.join('\n'));
      });
    }
    const manifests = new Map(
      apiObjectsAmong(constructs).map((object) => [
        object,
        this.onBehalfOf(object, (): KubeObject => resolver.reveal(object.toJson())),
      ]),
    );
    const waves = wavesOf(constructs, (object) => annotationOf(manifests.get(object) as KubeObject, SYNC_WAVE));
    return [...manifests].flatMap(([object, manifest]) => {
      const wave = waves.get(object);
      const items = (itemsOf(manifest) ?? [manifest]) as KubeObject[];
      return wave === undefined ? items : items.map((item) => withAnnotations(item, { [SYNC_WAVE]: String(wave) }));
    });
  }

  /** From now on, adding a construct throws. */
  lock(): void {
    this.app.node.lock();
  }

  private run(chart: Chart): unknown {
    const { name, cluster, namespace } = this.environment;
    const restoreExit = forbidExit();
    try {
      return this.component(chart, cluster, { name, namespace });
    } finally {
      restoreExit();
    }
  }

  private onBehalfOf<Own extends IConstruct, Result>(construct: Own, work: (construct: Own) => Result): Result {
    try {
      return work(construct);
    } catch (error) {
      const { namespace } = this.environment;
      const site = creationSiteOf(construct.node.path, this.name, { namespace }, (chart) => this.run(chart));
      throw new FleetError(messageOf(error), { cause: site ?? error });
    }
  }
}

export function buildComponent(name: string, component: Component, environment: Environment): BuiltComponent {
  try {
    return new ComponentChart(name, component, environment).build();
  } catch (error) {
    throw new ComponentError(error, name, component);
  }
}
