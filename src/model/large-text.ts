/** Clusters share their largest texts, and what follows from one is worked out once. */
import { remember } from './collections';
import { sha256 } from './hash';

/** From here on, V8 finds a text in a map by its length, without hashing it. */
export const LARGE_CHARACTERS = 16_384;
const MAX_CHARACTERS_KEPT = 40_000_000;

const known = new Map<string, Map<unknown, unknown>>();
let charactersKept = 0;

function resultsOf(text: string): Map<unknown, unknown> {
  return remember(known, text, () => {
    charactersKept += text.length;
    if (charactersKept > MAX_CHARACTERS_KEPT) {
      known.clear();
      charactersKept = text.length;
    }
    return new Map();
  });
}

/** Computes once for each large text that has been seen lately, and each time for any other. */
export function oncePerLargeText<Result>(compute: (text: string) => Result): (text: string) => Result {
  return (text) =>
    text.length < LARGE_CHARACTERS
      ? compute(text)
      : (remember(resultsOf(text), compute, () => compute(text)) as Result);
}

/** The first of the equal texts. A text is compared with itself at no cost. */
export const interned = oncePerLargeText((text) => text);
export const sha256OfText = oncePerLargeText((text) => sha256([text]));
export const byteLengthOf = oncePerLargeText((text) => Buffer.byteLength(text));
