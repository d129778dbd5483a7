/** Stands before cdk8s's own resolvers, to spare them plain data and to get two awkward keys past them. */
import { inspect } from 'node:util';
import { ApiObject, App, Chart, type IResolver, Lazy, type ResolutionContext } from 'cdk8s';
import { isRecord } from '../model/collections';

/** cdk8s throws on a map key named `constructor`, and drops one named `__proto__`. */
const AWKWARD = ['constructor', '__proto__'];
const DISGUISE = '\0';

/**
 * cdk8s tries every resolver on every value under an object whose constructor is `Object`, and afterwards
 * copies whatever has a constructor of that name. This one gets the copy without the search.
 * Neither is a promise of cdk8s, so `shortcutHolds` tries it before it is used.
 */
class Settled {}
Object.defineProperty(Settled, 'name', { value: 'Object' });

/** Whether it holds no token, no class instance and no awkward key. */
function isPlainData(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return typeof value !== 'function';
  if (Array.isArray(value)) return value.every(isPlainData);
  if (Object.getPrototypeOf(value) !== Object.prototype) return false;
  for (const key in value)
    if (key === '__proto__' || key === 'constructor' || !isPlainData((value as Record<string, unknown>)[key]))
      return false;
  return true;
}

export class FirstResolver implements IResolver {
  skipsPlainData = false;
  private hasDisguised = false;

  resolve(context: ResolutionContext): void {
    const { value } = context;
    if (!isRecord(value)) return;
    // cdk8s takes an instance with a `value` for an IntOrString.
    if (this.skipsPlainData && !('value' in value) && isPlainData(value)) {
      context.replaceValue(Object.assign(new Settled(), value));
      return;
    }
    const prototype = Object.getPrototypeOf(value);
    if (prototype === null || (prototype === Object.prototype && AWKWARD.some((key) => Object.hasOwn(value, key)))) {
      this.hasDisguised = true;
      context.replaceValue(
        mapKeys(
          value,
          (key) => (AWKWARD.includes(key) ? DISGUISE + key : key),
          (field) => field,
        ),
      );
    }
  }

  /** Takes the disguises off what cdk8s has rendered. */
  reveal<Value>(value: Value): Value {
    if (!this.hasDisguised || typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.reveal(item)) as Value;
    return mapKeys(
      value,
      (key) => AWKWARD.find((awkward) => DISGUISE + awkward === key) ?? key,
      (field) => this.reveal(field),
    ) as Value;
  }
}

function renderProbe(skipsPlainData: boolean): string {
  const resolver = Object.assign(new FirstResolver(), { skipsPlainData });
  const plain = { b: [{ z: 1, gone: undefined, a: { none: null, empty: {} } }], a: 'text' };
  const spec = { plain, lazy: Lazy.any({ produce: () => plain }) };
  const chart = new Chart(new App({ resolvers: [resolver] }), 'probe');
  const object = new ApiObject(chart, 'probe', {
    apiVersion: 'v1',
    kind: 'Probe',
    metadata: { labels: { b: 'b', a: 'a' } },
    spec,
  });
  // `inspect` shows a class instance for what it is.
  return inspect(object.toJson(), { depth: null });
}

let holds: boolean | undefined;

/** Whether the installed cdk8s renders the same with plain data skipped as without. */
export function shortcutHolds(): boolean {
  try {
    holds ??= renderProbe(true) === renderProbe(false);
  } catch {
    holds = false;
  }
  return holds;
}

function mapKeys(record: object, keyOf: (key: string) => string, fieldOf: (field: unknown) => unknown): object {
  return Object.fromEntries(Object.entries(record).map(([key, field]) => [keyOf(key), fieldOf(field)]));
}
