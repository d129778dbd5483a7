import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { validateInventory } from '../../io/inventory';
import { readPaths, requireReadable } from '../../io/read-paths';
import { STANDARD_INPUT } from '../../io/text-file';
import { inventoryText } from '../../io/write-inventory';
import { EXIT } from '../terminal';

export async function inventoryCommand(paths: string[], { output }: { output?: string }): Promise<number> {
  const { files } = requireReadable(await readPaths(paths.length > 0 ? paths : [STANDARD_INPUT]));
  validateInventory(files, paths.filter((path) => path !== STANDARD_INPUT).join(', ') || 'Standard input');
  const text = inventoryText(files.flatMap(({ objects }) => objects));
  if (output === undefined) process.stdout.write(text);
  else {
    mkdirSync(dirname(output), { recursive: true });
    writeFileSync(`${output}.tmp`, text);
    renameSync(`${output}.tmp`, output);
  }
  return EXIT.fine;
}
