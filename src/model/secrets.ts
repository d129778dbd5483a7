import { oncePerLargeText } from './large-text';

/** Where kinds other than Secret hold one. */
export const SECRET_FIELDS: ReadonlyMap<unknown, readonly (readonly string[])[]> = new Map([
  ['OAuthClient', [['secret'], ['additionalSecrets']]],
  ['Route', [['spec', 'tls', 'key']]],
]);

const NAMES_SECRET_KIND = new RegExp(`kind\\W+(?:${['Secret', ...SECRET_FIELDS.keys()].join('|')})\\b`);

/** Whether YAML or JSON, also inside a quoted string, names a kind that can hold a secret. */
export const mayHoldSecret = oncePerLargeText((text) => NAMES_SECRET_KIND.test(text));
