import { oncePerLargeText } from './large-text';

/** What JavaScript makes of an unset variable, a failed sum or an object, inside a string. */
const RESIDUE = String.raw`(?:undefined|NaN|\[object Object\])`;
/** It may follow the `v` of a version, and come before a unit. */
const TOKEN = `(?<![A-Za-z0-9])v?${RESIDUE}(?:[KMGT]i?|[smh])?(?![A-Za-z0-9])`;

const ANYWHERE = new RegExp(RESIDUE);
const IN_WORD = new RegExp(TOKEN);
/** Scripts and prose use the word too. So in a longer text it counts only in a URL, in a flag, or as a line's whole value. */
const IN_TEXT = new RegExp(
  String.raw`(?:://|(?<!\S)--[\w.-]+=)[^\s'"(){};]{0,200}?${TOKEN}|^[ \t]*[\w.-]+(?:=|: | = )"?[^\s'"(){};]{0,200}?${TOKEN}[^\s(){};,]*$|\[object Object\](?!['"])`,
  'm',
);

/** Any letters can meet in this by chance. */
const BASE64 = /^[A-Za-z0-9+/=]{80,}$/;

/** A quick first test, for a whole file. */
export const mayHoldUnsetValue = oncePerLargeText((text) => ANYWHERE.test(text));

export function holdsUnsetValue(text: string): boolean {
  return ANYWHERE.test(text) && !BASE64.test(text) && (/[\s(){};]/.test(text) ? IN_TEXT : IN_WORD).test(text);
}
