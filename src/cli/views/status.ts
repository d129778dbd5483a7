import { groupBy, sortedUnique } from '../../model/collections';
import type { EnvironmentStatus, Status } from '../../pipeline/status';
import { indent, paint } from '../terminal';
import { environmentList } from './findings';
import { imageLines } from './waiting';

/** Stands for an environment's project in the list of components. */
const PROJECT = '(project)';

function stageLines(label: string, component: string, environments: readonly EnvironmentStatus[]): string[] {
  const waiting = environments
    .flatMap((each) => each.waiting)
    .filter((each) => (each.component ?? PROJECT) === component);
  if (waiting.length === 0)
    return environments.some(({ components }) => components.includes(component)) ? [`${label}current`] : [];
  const parts = Array.from(
    groupBy(waiting, ({ action }) => action),
    ([action, own]) =>
      `${action === 'changed' ? '' : `to be ${action} `}in ${environmentList(own.map(({ environment }) => environment))}`,
  );
  return [
    `${label}waiting ${parts.join('; ')}`,
    ...imageLines(waiting).map((line) => `${' '.repeat(label.length + 2)}${line}`),
  ];
}

/** A block for each component, with a line for each stage. */
export function statusText({ stages, environments }: Status): string {
  const byStage = groupBy(environments, ({ stage }) => stage);
  const width = Math.max(0, ...stages.map(({ length }) => length + 2));
  const components = sortedUnique(
    environments.flatMap((each) => [...each.components, ...each.waiting.map(({ component = PROJECT }) => component)]),
  );
  return components
    .map((component) => {
      const lines = (stages.length > 0 ? stages : [undefined]).flatMap((stage) =>
        stageLines((stage ?? '').padEnd(width), component, byStage.get(stage) ?? []),
      );
      return `${paint('bold', component)}\n${indent(lines.join('\n'), 2)}`;
    })
    .join('\n');
}
