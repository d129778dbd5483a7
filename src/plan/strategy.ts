import { valueAt } from '../model/collections';
import { isKind, type KubeObject } from '../model/object';
import type { FieldChange } from './diff';

/**
 * The server refuses `rollingUpdate` beside another type of strategy. An apply removes only what an earlier one set,
 * so a `rollingUpdate` that the server filled in stays. This gives the way out, if the change meets that.
 */
export function strategyRefusal(
  { fields, after: type }: FieldChange,
  before: KubeObject,
  isServerSide: boolean,
): string | undefined {
  const path = fields.join('.');
  const isSet = (field: string): boolean => valueAt(before, field.split('.')) !== undefined;
  // A client-side apply replaces a Deployment's whole strategy.
  if (isServerSide && isKind(before, 'apps', 'Deployment') && path === 'spec.strategy.type' && type === 'Recreate') {
    if (isSet('spec.strategy.rollingUpdate')) return undefined;
    return 'server-side apply leaves the default rollingUpdate in place; first commit and sync its maxSurge and maxUnavailable';
  }
  if (isKind(before, 'apps', 'StatefulSet') && path === 'spec.updateStrategy.type' && type === 'OnDelete') {
    if (isSet('spec.updateStrategy.type') || isSet('spec.updateStrategy.rollingUpdate')) return undefined;
    return 'the default rollingUpdate stays in place; first commit and sync its partition';
  }
  return undefined;
}
