export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** `a, b, c and 7 more`. */
export function listSome(names: readonly string[], shown = 3): string {
  const rest = names.length - shown;
  return rest > 1 ? `${names.slice(0, shown).join(', ')} and ${rest} more` : names.join(', ');
}

function spell(value: unknown): string {
  if (typeof value === 'number' || typeof value === 'bigint' || typeof value === 'symbol') return String(value);
  if (typeof value === 'function') return 'a function';
  try {
    return JSON.stringify(value) ?? 'undefined';
  } catch {
    return 'an object that is not plain data';
  }
}

/** A user's value as it appears in a message. */
export function quote(value: unknown): string {
  const text = spell(value);
  return text.length > 120 ? `${text.slice(0, 117)}...` : text;
}

/** What should have been text, such as a name. */
export function asText(value: unknown): string {
  return typeof value === 'string' ? value : quote(value);
}
