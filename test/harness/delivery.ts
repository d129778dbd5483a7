import { readdirSync } from 'node:fs';
import { object } from '../support/objects';
import { TestProject } from '../support/project';
import { ArgoCd, IN_CLUSTER } from './argo-cd';
import { Cluster } from './cluster';

/** A repository, Argo CD and a cluster: the whole way from a user's source to pods. */
export class Delivery {
  readonly project = new TestProject();
  readonly repoUrl = `file://${this.project.root}`;
  cluster;
  argoCd;

  static async start() {
    const delivery = new Delivery();
    delivery.cluster = await Cluster.start();
    delivery.argoCd = await ArgoCd.start(delivery.cluster);
    return delivery;
  }

  /** Makes one of this repository's examples the fleet, on a cluster like its inventory. */
  async useExample(name) {
    const { project, cluster } = this;
    project.withExamples().write('environments/examples.ts', project.read('environments/index.ts'));
    project.write(
      'environments/index.ts',
      `import fleet from './examples';
      const environments = fleet.environments.filter(({ name }) => name === '${name}').map((each) => ({ ...each, cluster: { ...each.cluster, server: '${IN_CLUSTER}' } }));
      export default { ...fleet, repoUrl: '${this.repoUrl}', environments };`,
    );
    await cluster.addInventory(project.objects(`environments/inventory/${name}.yaml`));
    // OpenShift and HyperShift own these.
    await cluster.client.createAll(
      ['openshift-machine-api', 'clusters-blue'].map((namespace) => object('v1', 'Namespace', namespace, {}, {})),
    );
  }

  /** Renders a fleet of plain objects for this cluster, and commits it. */
  async push(fleet, argocd = {}, ...args) {
    await this.project
      .withFleet(fleet, { repoUrl: this.repoUrl, argocd, each: { cluster: { server: IN_CLUSTER } } })
      .synth(...args);
    return this.project.commit();
  }

  /** The only thing that is ever applied by hand. */
  applyRoot() {
    return this.cluster.client.kubectl(['apply', '-f', this.project.path('dist/_argocd/root.yaml')]);
  }

  /** Waits until every Application in dist, and no other, is Synced at the latest commit. */
  synced(seconds = undefined) {
    const files = readdirSync(this.project.path('dist/_argocd'), { recursive: true }).filter((path) =>
      path.endsWith('.yaml'),
    );
    const applications = files
      .flatMap((path) => this.project.objects(`dist/_argocd/${path}`))
      .filter(({ kind }) => kind === 'Application');
    return this.argoCd.synced(
      applications.map(({ metadata }) => metadata.name),
      this.project.git('rev-parse', 'HEAD'),
      seconds,
    );
  }
}
