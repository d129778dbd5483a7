import { resolve } from 'node:path';
import { schemaProblemsOf } from '../checks/schema/built-in';
import { ManifestFile } from '../files/manifest-file';
import { readText } from '../files/text-file';
import { messageOf, UsageError } from '../model/error';
import { describe, describePath } from '../model/object';
import { isNode } from '../placement/nodes';

/** Rules trust an inventory, so a fault in it stops the run. */
export function validateInventory(files: readonly ManifestFile[], name: string): void {
  for (const file of files) {
    for (const object of file.objects) {
      const problem = schemaProblemsOf(object).find(({ unknownField }) => !unknownField);
      if (problem)
        throw new UsageError(
          `${file.name}:${file.lineOf(object, problem.path)}: ${describe(object)}: ${describePath(problem.path)} ${problem.message}.`,
        );
    }
  }
  if (!files.some(({ objects }) => objects.some(isNode))) {
    throw new UsageError(
      `${name} holds no Node. Give the output of \`oc get nodes,mcp -o yaml\` or \`kubectl get nodes -o yaml\`.`,
    );
  }
}

export function readInventory(root: string, path: string): ManifestFile {
  let text: string;
  try {
    text = readText(resolve(root, path));
  } catch (error) {
    throw new UsageError(
      `Inventory ${path} cannot be read: ${messageOf(error)}. Its path starts at the project's root.`,
    );
  }
  const file = new ManifestFile(path, text).orThrow();
  validateInventory([file], path);
  return file;
}
