import picomatch from 'picomatch';
import { UsageError } from '../model/error';
import { listSome, quote } from '../model/text';

/** The names that match any of the globs, or all of them when there is none. */
export function selectNames(names: readonly string[], globs: readonly string[]): string[] {
  const matchers = globs.map((glob) => {
    const matches = glob === '' ? () => false : picomatch(glob);
    if (!names.some((each) => matches(each)))
      throw new UsageError(`No environment matches ${quote(glob)}. There are: ${listSome(names, 10)}.`);
    return matches;
  });
  return names.filter((each) => matchers.length === 0 || matchers.some((matches) => matches(each)));
}
