import type { Construct } from 'constructs';
import { EMPTY_METADATA } from '../../src/model/keys';

/**
 * Says that the component may render nothing, so that Argo CD deletes what it held. Call it on the
 * chart, or give it as the component itself. Without it, a component that renders nothing is an error.
 */
export function allowEmpty(scope: Construct): void {
  scope.node.addMetadata(EMPTY_METADATA, true);
}
