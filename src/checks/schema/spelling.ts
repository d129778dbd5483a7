import { closest, distance } from 'fastest-levenshtein';

const lettersOf = (word: string): string => [...word].sort().join('');

/** The known name that `name` looks like a slip for. */
export function likelyMeant(name: string, known: readonly string[]): string | undefined {
  const lowered = known.map((candidate) => candidate.toLowerCase());
  const given = name.toLowerCase();
  // Two letters that have changed places are two edits, and one slip.
  const swapped = lowered.find(
    (word) => word.length === given.length && distance(given, word) <= 2 && lettersOf(word) === lettersOf(given),
  );
  const nearest = swapped ?? (lowered.length > 0 ? closest(given, lowered) : '');
  return swapped || distance(given, nearest) <= (name.length > 5 ? 2 : 1) ? known[lowered.indexOf(nearest)] : undefined;
}

/**
 * Whether two names of objects, or two label values, look like one that was mistyped. Users choose these, so
 * `db-ro` and `db-rw`, or `shard1` and `shard2`, are two things.
 */
export function areSlipApart(left: string, right: string): boolean {
  const [own, other] = [left, right].map((name) => name.split(/[-._]/)) as [string[], string[]];
  if (own.join('') === other.join('')) return left !== right;
  const [position = 0, ...more] = [...own.keys()].filter((index) => own[index] !== other[index]);
  if (own.length !== other.length || more.length > 0) return false;
  const [word = '', meant = ''] = [own[position], other[position]].map((each) => each?.replace(/\d/g, ''));
  const isLongEnough = word.length > 3 || (word.length === 3 && lettersOf(word) === lettersOf(meant));
  return word !== meant && isLongEnough && likelyMeant(word, [meant]) !== undefined;
}
