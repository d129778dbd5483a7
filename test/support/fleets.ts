import { ApiObject } from 'cdk8s';
import { render } from 'cdk8s-fleet';
import { KUBERNETES, object } from './objects';

export const WAVE = 'argocd.argoproj.io/sync-wave';
export const OPTIONS = 'argocd.argoproj.io/sync-options';

export const environment = (name, components, rest = {}) => ({
  name,
  cluster: { ...KUBERNETES, server: `https://${name}.example.com` },
  components,
  ...rest,
});
export const filesOf = (environments, argocd = undefined) =>
  render({ repoUrl: 'https://git.example.com/a.git', environments, argocd }).files;
export const fileOf = (component, rest = {}) =>
  filesOf([environment('one', { a: component }, rest)]).get('one/a/manifests.yaml');
export const holding =
  (...objects) =>
  (chart) =>
    objects.map((each, index) => new ApiObject(chart, `o${index}`, each));
export const map = (scope, name, annotations = undefined) =>
  new ApiObject(scope, name, object('v1', 'ConfigMap', name, {}, { annotations }));
