import { expect, test, vi } from 'vitest';
import { Cache } from '../../../src/files/cache';
import { PackedCache } from '../../../src/files/packed-cache';
import { CACHE, damageCache, entriesOf } from '../../support/cache';
import { times } from '../../support/objects';
import { testProject } from '../../support/project';

vi.mock('../../../src/files/package-paths', () => ({ buildDigest: () => 'one' }));

const open = (project) => new PackedCache(new Cache(project.path(CACHE)));

/** One run. It gives the keys that it had to compute. */
function missesOf(project, keys, cache = open(project)) {
  const misses = [];
  for (const key of keys) expect(cache.remember([key], () => misses.push(key) && { key })).toEqual({ key });
  cache.save();
  return misses;
}

test('a thousand values take one entry, and a run that learns nothing writes nothing', () => {
  const [project, keys] = [testProject(), times(1000, String)];
  expect([missesOf(project, keys).length, missesOf(project, keys).length]).toEqual([1000, 0]);
  expect(entriesOf(project)).toHaveLength(1);
});

test("two threads that start together keep each other's values", () => {
  const project = testProject();
  const [first, second] = [open(project), open(project)];
  expect([first.get(['a']), second.get(['b'])]).toEqual([undefined, undefined]);
  missesOf(project, ['a'], first);
  missesOf(project, ['b'], second);
  expect(missesOf(project, ['a', 'b', 'c'])).toEqual(['c']);
});

test('over many edits, the entries stay few and what is still in use stays known', () => {
  const project = testProject();
  missesOf(project, ['steady']);
  for (const edit of times(150, String)) {
    expect(missesOf(project, ['steady', edit])).toEqual([edit]);
    expect(entriesOf(project).length).toBeLessThanOrEqual(64);
  }
});

test('a damaged pack is a miss, and is then written anew', () => {
  const project = testProject();
  missesOf(project, ['a']);
  damageCache(project, 1);
  expect([missesOf(project, ['a']), missesOf(project, ['a'])]).toEqual([['a'], []]);
});
