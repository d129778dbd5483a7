import { describe, expect, test } from 'vitest';
import { object, times } from '../../support/objects';
import { testProject } from '../../support/project';

const settings = (data, name = 'settings') => object('v1', 'ConfigMap', name, { data });

describe('Markdown, for two folders', () => {
  const markdownOf = async (before, after) =>
    (
      await testProject()
        .write('old/all.json', before)
        .write('new/all.json', after)
        .run('plan', 'old', 'new', '--format', 'markdown')
    ).stdout;

  test('markup stays inside its fence', async () => {
    const markdown = await markdownOf([settings({ a: 'x\n' })], [settings({ a: '````\n<img src=x> @team [a](b)\n' })]);
    expect(markdown.replace(/^(`{5})text\n.*?\n\1$/gms, '')).not.toMatch(/img|@team|`/);
    expect(markdown).toContain('<img src=x>');
  });

  test('it fits a comment, keeps the dangerous part, and says what it left out', async () => {
    const many = (data) => times(3000, (index) => settings(data(index), `map-${index}`));
    const markdown = await markdownOf(
      [...many((index) => ({ a: `ä${index}` })), settings({}, 'zz-deleted')],
      many(() => ({})),
    );
    expect(Buffer.byteLength(markdown)).toBeLessThan(65_536);
    expect(markdown).toMatch(/zz-deleted.*Left out to fit GitHub's size limit:\*\* \d+ under "Changed"/s);
  });
});
