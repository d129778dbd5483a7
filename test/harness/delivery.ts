import { readdirSync } from 'node:fs';
import { TestProject } from '../support/project';
import { ArgoCd } from './argo-cd';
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

  /** The only thing that is ever applied by hand. */
  applyRoot() {
    return this.cluster.client.kubectl(['apply', '-f', this.project.path('dist/_argocd/root.yaml')]);
  }

  /** Waits until every Application in dist, and no other, is Synced at the latest commit. */
  synced() {
    const files = readdirSync(this.project.path('dist/_argocd'), { recursive: true }).filter((path) =>
      path.endsWith('.yaml'),
    );
    const applications = files
      .flatMap((path) => this.project.objects(`dist/_argocd/${path}`))
      .filter(({ kind }) => kind === 'Application');
    return this.argoCd.synced(
      applications.map(({ metadata }) => metadata.name),
      this.project.git('rev-parse', 'HEAD'),
    );
  }
}
