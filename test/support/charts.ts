import { stringify } from 'yaml';
import { testProject } from './project';

/** Writes a chart. A template is text, or a plain object whose strings may hold actions. */
export function writeChart(
  project,
  name,
  templates,
  { values = {}, files = {}, folder = `charts/${name}`, ...chart } = {},
) {
  project
    .write(`${folder}/Chart.yaml`, stringify({ apiVersion: 'v2', name, version: '1.0.0', ...chart }))
    .write(`${folder}/values.yaml`, typeof values === 'string' ? values : stringify(values));
  for (const [file, template] of Object.entries(templates))
    project.write(
      `${folder}/templates/${file}.yaml`,
      typeof template === 'string'
        ? template
        : stringify(template, { lineWidth: 0, defaultStringType: 'QUOTE_SINGLE', defaultKeyType: 'PLAIN' }),
    );
  for (const [path, content] of Object.entries(files)) project.write(`${folder}/${path}`, content);
  return project;
}

/** Writes a fleet whose components are the given source text, on line 4. */
export function writeImports(project, components, { clusters = { one: {} }, prelude = '', ...settings } = {}) {
  return project.write(
    'environments/index.ts',
    `import { ApiObject, JsonPatch } from 'cdk8s';
    import { allowEmpty, confineToPool, defineFleet, type Environment, helm, inheritControlPlane, kustomize, manifests } from 'cdk8s-fleet';
    ${prelude}
    const components: Environment['components'] = { ${components} };
    export default defineFleet({ ...${JSON.stringify({ repoUrl: 'https://git.example.com/a.git', ...settings })}, environments: Object.entries<object>(${JSON.stringify(clusters)}).map(([name, facts]) => (
      { name, components, cluster: { platform: 'kubernetes', kubernetesVersion: '1.31', server: 'https://' + name, ...facts } })) });`,
  );
}

/** A project with one chart as the component `app`, in the namespace `shop`. */
export function chartProject(templates, { options = '', chart = {}, ...fleet } = {}) {
  return writeImports(
    writeChart(testProject(), 'app', templates, chart),
    `app: helm({ chart: 'charts/app', namespace: 'shop', ${options} })`,
    fleet,
  );
}

export const configMap = (name, data = {}, annotations = undefined) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, annotations },
  data,
});
