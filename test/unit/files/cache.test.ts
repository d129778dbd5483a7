import { expect, test, vi } from 'vitest';
import { Cache } from '../../../src/files/cache';
import { CACHE, damageCache, entriesOf } from '../../support/cache';
import { times } from '../../support/objects';
import { testProject } from '../../support/project';

const build = vi.hoisted(() => ({ digest: 'one' }));
vi.mock('../../../src/files/package-paths', () => ({ buildDigest: () => build.digest }));

test("another build's entries are not used", () => {
  const cache = new Cache(testProject().path(CACHE));
  cache.set(['a'], 1);
  build.digest = 'two';
  expect(cache.remember(['a'], () => 2)).toBe(2);
});

test('a damaged entry is a miss, and is then written anew', () => {
  const project = testProject();
  const values = times(20, (index) => ({ text: `value ${index}`.repeat(9) }));
  const fill = () => {
    const cache = new Cache(project.path(CACHE));
    let computed = 0;
    expect(values.map((value, index) => cache.remember([`${index}`], () => ++computed && value))).toEqual(values);
    return computed;
  };
  expect([fill(), fill()]).toEqual([20, 0]);
  damageCache(project, 0);
  expect([fill(), fill()]).toEqual([16, 0]);
});

test('the parts of a key do not run into one another', () => {
  const cache = new Cache(testProject().path(CACHE));
  cache.set(['ab', 'c'], 1);
  expect([cache.get(['ab', 'c']), cache.get(['a', 'bc']), cache.get(['abc'])]).toEqual([1, undefined, undefined]);
});

test('it stays within its limit over many runs, and keeps the newest entry', () => {
  const [project, limit] = [testProject(), 2 ** 20];
  for (const run of times(8, String)) {
    const cache = new Cache(project.path(CACHE), limit);
    for (const index of times(50, String)) cache.set([run, index], 'x'.repeat(10_000));
    cache.set([run], 'x'.repeat(limit));
    expect(cache.get([run, '49'])).toHaveLength(10_000);
    expect(entriesOf(project).reduce((sum, path) => sum + project.read(path).length, 0)).toBeLessThan(limit);
  }
});

test('a folder that cannot be made is no failure', () => {
  const cache = new Cache(testProject().write('file', '').path('file/cache'));
  expect([cache.remember(['a'], () => 1), cache.remember(['a'], () => 2)]).toEqual([1, 2]);
});
