import { UsageError } from '../../model/error';
import { listSome, quote } from '../../model/text';
import { withProject } from '../../pipeline/open-project';
import { DIST, ownerOf } from '../../release/layout';
import { filesOf } from '../../release/release';
import { EXIT, writeOutput } from '../terminal';

export async function showCommand(given: string): Promise<number> {
  // As a finding prints it, a path starts with dist and ends with a line.
  const path = given.replace(new RegExp(`^${DIST}/(?=.+/)|:\\d+$|/$`, 'g'), '');
  const text = await withProject({ root: process.cwd() }, async (project) => {
    const names = project.select([ownerOf(path)?.environment ?? path.split('/')[0] ?? '']);
    const files = names.flatMap((name) => filesOf(project.render(name)));
    const chosen = files.filter((file) => `${file.path}/`.startsWith(`${path}/`));
    if (chosen.length > 0) return chosen.map((file) => file.text).join('---\n');
    throw new UsageError(
      `Nothing renders to ${quote(given)}. There are: ${listSome(
        files.map(({ name }) => name),
        10,
      )}.`,
    );
  });
  writeOutput(text);
  return EXIT.fine;
}
