import { remember } from '../model/collections';
import type { KubeObject } from '../model/object';
import { Admission } from './admission';
import { Claims } from './claims';
import { Nodes } from './nodes';
import { type NodeConstraints, Reach, reachKeyOf } from './reach';

/** What every workload of one cluster is placed on. */
export class ClusterSnapshot {
  readonly nodes: Nodes;
  readonly admission: Admission;
  private readonly reaches = new Map<string, Reach>();
  private knownClaims?: Claims;

  constructor(private readonly objects: readonly KubeObject[]) {
    this.nodes = new Nodes(objects);
    this.admission = new Admission(objects);
  }

  get claims(): Claims {
    this.knownClaims ??= new Claims(this.objects, this.nodes);
    return this.knownClaims;
  }

  reachOf(pod: NodeConstraints): Reach {
    return remember(this.reaches, reachKeyOf(pod), () => new Reach(pod, this.nodes.all));
  }
}
