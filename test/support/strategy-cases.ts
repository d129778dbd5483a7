import { deployment, workload } from './objects';

const rolling = (rollingUpdate) => ({ type: 'RollingUpdate', rollingUpdate });
const statefulSet = (updateStrategy) => workload('StatefulSet', 'subject', {}, { replicas: 0, updateStrategy });
const daemonSet = (updateStrategy) => workload('DaemonSet', 'subject', {}, { updateStrategy });
const toRecreate = (strategy) =>
  [strategy, { type: 'Recreate' }].map((each) => deployment('subject', 0, {}, { strategy: each }));
const toOnDelete = (make, strategy) => [strategy, { type: 'OnDelete' }].map(make);

/** `[before, after]`: changes of strategy, which `plan` and the real server each judge under both kinds of apply. */
export const STRATEGY_CASES = [
  ...[undefined, {}, rolling(), rolling({}), rolling({ maxSurge: 1 }), rolling({ maxSurge: 1, maxUnavailable: 1 })].map(
    toRecreate,
  ),
  toRecreate(rolling()).toReversed(),
  ...[undefined, rolling(), rolling({ partition: 0 }), { rollingUpdate: { partition: 1 } }].map((each) =>
    toOnDelete(statefulSet, each),
  ),
  toOnDelete(daemonSet, undefined),
];
