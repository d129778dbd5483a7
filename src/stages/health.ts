/** Holds a dump of Argo CD's Applications to what the last commit has for them. */
import { argoName } from '../argocd/application';
import { git } from '../files/git';
import { valueAt } from '../model/collections';
import { type KubeObject, nameOf } from '../model/object';
import { asText } from '../model/text';
import { DIST } from '../release/layout';

export interface Delivered {
  readonly environment: string;
  readonly component: string;
  /** Of its environment's Applications, within dist. */
  readonly applicationsPath: string;
}

/** Git's id of each `<revision>:<path>`, or undefined where it has none. */
function objectIds(root: string, names: readonly string[]): (string | undefined)[] {
  const lines =
    git(root, ['cat-file', '--batch-check=%(objectname)'], names.map((name) => `${name}\n`).join(''))
      ?.toString()
      .split('\n') ?? [];
  return names.map((_, index) => /^[0-9a-f]+$/.exec(lines[index] ?? '')?.[0]);
}

function statusProblem(application: KubeObject | undefined): string | undefined {
  if (!application) return 'is not in the dump';
  const status = (...path: string[]): string => asText(valueAt(application, ['status', ...path]) ?? 'unknown');
  const [sync, health, phase] = [
    status('sync', 'status'),
    status('health', 'status'),
    status('operationState', 'phase'),
  ];
  if (sync !== 'Synced' || health !== 'Healthy') return `is ${sync} and ${health}`;
  // A hook can still be running, or have failed, when all else is Synced.
  if (!['Succeeded', 'unknown'].includes(phase)) return `has a sync that is ${phase}`;
  return /^[0-9a-f]{40,64}$/.test(status('sync', 'revision')) ? undefined : 'names no commit as its revision';
}

/** Why each Application that is not Synced and Healthy, at a commit with the same files as HEAD, is not. */
export function unhealthyAmong(
  root: string,
  expected: readonly Delivered[],
  dump: readonly KubeObject[],
  namespace: string,
): string[] {
  const own = dump.filter(
    ({ kind, metadata }) => kind === 'Application' && (metadata?.namespace ?? namespace) === namespace,
  );
  const byName = new Map(own.map((application) => [nameOf(application), application]));
  const checked = expected.map(({ environment, component, applicationsPath }) => {
    const name = argoName(environment, component);
    const problem = statusProblem(byName.get(name));
    const revision = problem ? 'HEAD' : String(valueAt(byName.get(name), ['status', 'sync', 'revision']));
    return {
      name,
      problem,
      revision,
      paths: [`${environment}/${component}`, applicationsPath].map((path) => `./${DIST}/${path}`),
    };
  });
  const names = checked.flatMap(({ revision, paths }) => [
    `${revision}^{commit}`,
    ...paths.flatMap((path) => [`${revision}:${path}`, `HEAD:${path}`]),
  ]);
  const ids = new Map(objectIds(root, names).map((id, index) => [names[index], id]));
  return checked.flatMap(({ name, problem, revision, paths }) => {
    if (problem) return `${name} ${problem}`;
    if (!ids.get(`${revision}^{commit}`))
      return `${name} is at ${revision}, which this clone lacks: run \`git fetch origin ${revision}\``;
    const hasChange = paths.every((path) => ids.get(`${revision}:${path}`) === ids.get(`HEAD:${path}`));
    return hasChange ? [] : `${name} is at ${revision.slice(0, 10)}, which does not have the change`;
  });
}
