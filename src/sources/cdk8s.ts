import { App, Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { type Component, type Environment, factsOf } from '../fleet/fleet';
import { gather } from '../model/collections';
import { FleetError, messageOf } from '../model/error';
import { EMPTY_METADATA, NOTE_METADATA, SYNC_WAVE } from '../model/keys';
import { itemsOf, type KubeObject, withAnnotations } from '../model/object';
import { isEqual } from '../plan/equal';
import { creationSiteOf } from './creation-site';
import { forbidExit } from './forbid-exit';
import { withSafeHooks } from './hooks';
import { FirstResolver, shortcutHolds } from './resolver';
import { mistakeIn } from './returned';
import { warmUpCdk8s } from './warm-up';
import { apiObjectsAmong, wavesOf } from './waves';

export interface ComponentOutput {
  readonly objects: readonly KubeObject[];
  /** What the user should know. */
  readonly notes: readonly string[];
  /** Whether it called `allowEmpty`. */
  readonly allowsEmpty: boolean;
  /** Absent if no cdk8s code ran. */
  readonly chart?: ComponentChart;
}

/** One run of a component, in an App of its own. `App.synth` is not used: it validates the whole App again for each chart. */
export class ComponentChart {
  private readonly resolver = new FirstResolver();
  private readonly app = new App({ resolvers: [this.resolver] });
  private rendered: readonly KubeObject[] = [];
  private readonly stockResolvers = this.app.resolvers.length;

  constructor(
    private readonly name: string,
    private readonly component: Component,
    private readonly environment: Environment,
    private readonly namespace = environment.namespace,
  ) {}

  build(): ComponentOutput {
    const { name, app } = this;
    warmUpCdk8s();
    // The environment's name stays out of the path, so the names that cdk8s derives from it are alike everywhere.
    const returned = this.run(new Chart(app, name, { namespace: this.namespace }));
    const objects = this.serialise();
    this.rendered = objects;
    const mistake = mistakeIn(returned, objects);
    if (mistake) throw new FleetError(`${name} ${mistake}.`);
    const metadata = gather(app.node.findAll(), ({ node }) => node.metadata);
    const hooked = withSafeHooks(objects, 'own');
    return {
      objects: hooked.objects,
      notes: [
        ...metadata.filter(({ type }) => type === NOTE_METADATA).map(({ data }) => String(data)),
        ...hooked.notes,
      ],
      allowsEmpty: metadata.some(({ type }) => type === EMPTY_METADATA),
      chart: this,
    };
  }

  /** Whether the chart now holds something other than what `build` gave. */
  hasChanged(): boolean {
    return !isEqual(this.rendered, this.serialise());
  }

  private serialise(): KubeObject[] {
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
    const waves = wavesOf(constructs, manifests);
    return gather(manifests, ([object, manifest]) => {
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
    const restoreExit = forbidExit();
    try {
      return this.component(chart, this.environment.cluster, factsOf(this.environment));
    } finally {
      restoreExit();
    }
  }

  private onBehalfOf<Own extends IConstruct, Result>(construct: Own, work: (construct: Own) => Result): Result {
    try {
      return work(construct);
    } catch (error) {
      const { namespace } = this;
      const site = creationSiteOf(construct.node.path, this.name, { namespace }, (chart) => this.run(chart));
      throw new FleetError(messageOf(error), { cause: site ?? error });
    }
  }
}
