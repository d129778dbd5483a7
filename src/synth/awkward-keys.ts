/** cdk8s throws on a map key named `constructor` and drops one named `__proto__`. They pass through it in disguise. */
import type { IResolver } from 'cdk8s';

const DISGUISE = '\0';
const AWKWARD = ['constructor', '__proto__'];

export const disguiseAwkwardKeys: IResolver = {
  resolve(context) {
    const { value } = context;
    if (typeof value !== 'object' || Array.isArray(value)) return;
    const prototype = Object.getPrototypeOf(value);
    if (prototype === null || (prototype === Object.prototype && AWKWARD.some((key) => Object.hasOwn(value, key)))) {
      const entries = Object.entries(value).map(([key, field]) => [
        AWKWARD.includes(key) ? DISGUISE + key : key,
        field,
      ]);
      context.replaceValue(Object.fromEntries(entries));
    }
  },
};

/** Takes the JSON of an object. */
export function revealAwkwardKeys(json: string): string {
  return json.replace(/(?<=[{,]")\\u0000(?=(?:constructor|__proto__)":)/g, '');
}
