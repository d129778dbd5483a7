import { isRecord, mapValues } from '../model/collections';
import { annotationOf, type KubeObject } from '../model/object';
import { builtInKindOf } from '../model/scope';
import { mayHoldSecret, SECRET_FIELDS } from '../model/secrets';

/** Stands in for a secret. It can be compared, and never printed. */
export class Hidden {
  readonly #json: string;

  constructor(value: unknown) {
    this.#json = JSON.stringify(value);
  }

  equals(other: unknown): boolean {
    return other instanceof Hidden && other.#json === this.#json;
  }

  toJSON(): string {
    return '(hidden)';
  }
}

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** Hides every secret, also in a Secret that is nested in a custom resource, or in a ConfigMap's text. */
export function withSecretsHidden(object: KubeObject): unknown {
  const canHoldOne =
    ['Secret', 'ConfigMap'].includes(object.kind) ||
    !builtInKindOf(object) ||
    annotationOf(object, LAST_APPLIED) !== undefined;
  return canHoldOne ? hideSecrets(object) : object;
}

function hideSecrets(value: unknown, outerKind = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => hideSecrets(item, outerKind));
  if (typeof value === 'string' && mayHoldSecret(value)) return new Hidden(value);
  if (!isRecord(value)) return value;
  const kind =
    typeof value.kind === 'string' && ['metadata', 'data', 'stringData'].some((field) => field in value)
      ? value.kind
      : outerKind;
  return mapValues(value, (field, key) => {
    if (field == null) return field;
    if (
      kind === 'Secret' &&
      !['apiVersion', 'kind', 'metadata', 'name', 'namespace', 'type', 'immutable'].includes(key)
    ) {
      if (key === 'labels') return field;
      return isRecord(field) ? mapValues(field, (secret) => new Hidden(secret)) : new Hidden(field);
    }
    const isSecret = key === LAST_APPLIED || SECRET_FIELDS.get(kind)?.some((path) => path.at(-1) === key);
    return isSecret ? new Hidden(field) : hideSecrets(field, kind);
  });
}
