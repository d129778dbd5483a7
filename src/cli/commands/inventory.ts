import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { readPaths, requireReadable } from '../../files/read-paths';
import { STANDARD_INPUT } from '../../files/text-file';
import { validateInventory } from '../../inventory/read';
import { inventoryText } from '../../inventory/write';
import { EXIT, writeOutput } from '../terminal';

export async function inventoryCommand(paths: string[], { output }: { output?: string }): Promise<number> {
  const { files } = requireReadable(await readPaths(paths.length > 0 ? paths : [STANDARD_INPUT]));
  validateInventory(files, paths.filter((path) => path !== STANDARD_INPUT).join(', ') || 'Standard input');
  const text = inventoryText(files.flatMap(({ objects }) => objects));
  if (output === undefined) writeOutput(text);
  else {
    mkdirSync(dirname(output), { recursive: true });
    writeFileSync(`${output}.tmp`, text);
    renameSync(`${output}.tmp`, output);
  }
  return EXIT.fine;
}
