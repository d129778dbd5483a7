import type { Finding } from '../checks/rule';
import { componentsOf, type Environment, isChart, type NamedComponent } from '../fleet/fleet';
import { compareText } from '../model/collections';
import { FleetError } from '../model/error';
import type { KubeObject } from '../model/object';
import { adjust } from './adjust';
import { ComponentChart, type ComponentOutput } from './cdk8s';
import { ComponentError, onBehalfOf } from './component-error';
import { type Loaded, objectsOrThrow } from './documents';
import type { ImportedFiles } from './files';
import { renderCharts } from './helm/render';
import { waysAroundSecret } from './helm/secret-values';
import { resultsOf, type Steps } from './steps';

export interface BuiltComponent extends ComponentOutput {
  readonly component: NamedComponent;
  /** About its source, which no rule sees. */
  readonly findings?: readonly Finding[];
  readonly secretRemedy?: (secret: KubeObject) => string;
}

function* buildWithoutHelm(
  component: NamedComponent,
  environment: Environment,
  files: ImportedFiles,
): Steps<BuiltComponent> {
  const { name, source } = component;
  if (typeof source === 'function')
    return { component, ...onBehalfOf(component, () => new ComponentChart(name, source, environment).build()) };
  const [base] = yield* resultsOf(
    source.type === 'kustomize' ? [onBehalfOf(component, () => files.baseAt(source.path))] : [],
  );
  return onBehalfOf(component, () => {
    const objects =
      source.type === 'manifests' ? files.manifestsAt([source.path].flat()) : objectsOrThrow(base as Loaded);
    return {
      ...adjust(name, objects, source, environment),
      component,
      secretRemedy: (secret: KubeObject) => waysAroundSecret(undefined, secret),
    };
  });
}

function refuseIfEmpty({ component, objects, allowsEmpty }: BuiltComponent): void {
  if (objects.length > 0 || allowsEmpty) return;
  const advice =
    typeof component.source === 'function'
      ? 'call allowEmpty(chart). If not, look for an early return, or for objects that are added after an await'
      : 'give it `build: allowEmpty`. If not, look at its values and its filter';
  throw new ComponentError(
    new FleetError(
      `${component.name} renders nothing, so Argo CD would delete all that it held. If that is meant, ${advice}.`,
    ),
    component,
  );
}

/** Each of an environment's components as objects, in the order of their names. Charts come last, since they see the others' CRDs. */
export function* buildComponents(environment: Environment, files: ImportedFiles): Steps<BuiltComponent[]> {
  const components = componentsOf(environment);
  const built: BuiltComponent[] = [];
  for (const component of components)
    if (!isChart(component)) built.push(yield* buildWithoutHelm(component, environment, files));
  const charts = components.filter(isChart);
  if (charts.length > 0)
    built.push(
      ...(yield* renderCharts(
        charts,
        built.flatMap(({ objects }) => objects),
        environment,
        files,
      )),
    );
  built.forEach(refuseIfEmpty);
  return built.sort((left, right) => compareText(left.component.name, right.component.name));
}
