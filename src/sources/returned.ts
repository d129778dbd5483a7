import { Construct } from 'constructs';
import { isRecord } from '../model/collections';
import { type KubeObject, nameOf } from '../model/object';

/** Why what a component returned shows that objects were lost, if it does. Nothing that is returned is rendered. */
export function mistakeIn(returned: unknown, rendered: readonly KubeObject[]): string | undefined {
  if (Array.isArray(returned)) return returned.map((item) => mistakeIn(item, rendered)).find(Boolean);
  if (typeof returned === 'function') return 'returns a function, which is never called. Call it with (chart, cluster)';
  if (!isRecord(returned) || Construct.isConstruct(returned)) return undefined;
  if (returned instanceof Promise) {
    returned.catch(() => {});
    return 'is an async function, so what it adds after an await would be lost. Make it synchronous';
  }
  if (typeof returned.next === 'function') return 'is a generator, whose body never runs. Make it a plain function';
  if ('source' in returned) return 'returns a component, which is never built. List that one in `components` itself';
  const manifest = returned as KubeObject;
  const isLost =
    manifest.kind && !rendered.some((object) => object.kind === manifest.kind && nameOf(object) === nameOf(manifest));
  return isLost
    ? `returns a ${manifest.kind} that is not in its chart. Add it with new ApiObject(chart, id, manifest)`
    : undefined;
}
