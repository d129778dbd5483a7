/** What the Application that syncs an object says about it. */
import picomatch from 'picomatch';
import { valueAt, valuesAt } from '../model/collections';
import { type FieldPath, groupOf, type KubeObject, nameOf, namespaceOf } from '../model/object';
import type { ObjectIndex } from '../model/object-index';

/** Other YAML does not tell which Application syncs an object, so any that aims at its namespace may. */
export function applicationsAimingAt(object: KubeObject, index: ObjectIndex): KubeObject[] {
  return index.ofKind('argoproj.io/Application').filter((application) => {
    const namespace = valueAt(application, ['spec', 'destination', 'namespace']);
    return !namespace || !object.metadata?.namespace || namespace === namespaceOf(object);
  });
}

export function selfHeals(application: KubeObject): boolean {
  const automated = valueAt(application, ['spec', 'syncPolicy', 'automated']);
  return valueAt(automated, ['selfHeal']) === true && valueAt(automated, ['enabled']) !== false;
}

export function hasOption(application: KubeObject, option: string): boolean {
  return valuesAt(application, ['spec', 'syncPolicy', 'syncOptions', '*']).some(([each]) => each === option);
}

function isAbout(entry: unknown, object: KubeObject): boolean {
  const [group = '', kind = '', name, namespace] = ['group', 'kind', 'name', 'namespace'].map((field) =>
    valueAt(entry, [field])?.toString(),
  );
  const matches = (pattern: string, text: string): boolean =>
    pattern === text || pattern === '*' || (pattern !== '' && picomatch.isMatch(text, pattern));
  return (
    matches(group, groupOf(object)) &&
    matches(kind, object.kind) &&
    (!name || name === nameOf(object)) &&
    (!namespace || namespace === namespaceOf(object))
  );
}

/** A jq expression is not run. It counts if the fields that it walks through, filters aside, lead to this one. */
function jqLeadsTo(expression: string, field: FieldPath): boolean {
  const wanted = field.filter((step) => typeof step === 'string');
  const walked = expression.replace(/select\((?:[^()]|\([^()]*\))*\)/g, '').match(/[A-Za-z_]\w*/g) ?? [];
  return walked.length > 0 && walked.every((step, position) => step === (wanted[position] ?? step));
}

/** Whether `ignoreDifferences` covers a field, which one of `managers` writes in the cluster. */
export function ignores(
  application: KubeObject,
  object: KubeObject,
  field: FieldPath,
  managers: readonly string[],
): boolean {
  const pointer = `/${field.join('/')}/`;
  return valuesAt(application, ['spec', 'ignoreDifferences', '*']).some(([entry]) => {
    const listed = (name: string): string[] => valuesAt(entry, [name, '*']).map(([value]) => `${value}`);
    return (
      isAbout(entry, object) &&
      (listed('jsonPointers').some((each) => pointer.startsWith(`${each}/`) || each.startsWith(pointer)) ||
        listed('jqPathExpressions').some((each) => jqLeadsTo(each, field)) ||
        listed('managedFieldsManagers').some((each) => managers.includes(each)))
    );
  });
}
