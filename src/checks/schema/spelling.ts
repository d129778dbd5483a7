import { closest, distance } from 'fastest-levenshtein';

/** The known name that `name` looks like a slip for. */
export function likelyMeant(name: string, known: readonly string[]): string | undefined {
  const lowered = known.map((candidate) => candidate.toLowerCase());
  const given = name.toLowerCase();
  const lettersOf = (word: string): string => [...word].sort().join('');
  // Two letters that have changed places are two edits, and one slip.
  const swapped = lowered.find(
    (word) => word.length === given.length && distance(given, word) <= 2 && lettersOf(word) === lettersOf(given),
  );
  const nearest = swapped ?? (lowered.length > 0 ? closest(given, lowered) : '');
  return swapped || distance(given, nearest) <= (name.length > 5 ? 2 : 1) ? known[lowered.indexOf(nearest)] : undefined;
}
