import { resolve } from 'node:path';
import { schemaProblemsOf } from '../checks/schema/built-in';
import { ManifestFile } from '../files/manifest-file';
import { readText } from '../files/text-file';
import { messageOf, UsageError } from '../model/error';
import { sha256OfText } from '../model/large-text';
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

/** An inventory as it was on disk at one moment. It is parsed when first asked for. */
export class Inventory {
  private readonly text: string;
  private parsed?: ManifestFile;

  constructor(
    root: string,
    private readonly path: string,
  ) {
    try {
      this.text = readText(resolve(root, path));
    } catch (error) {
      throw new UsageError(
        `Inventory ${path} cannot be read: ${messageOf(error)}. Its path starts at the project's root.`,
      );
    }
  }

  get digest(): string {
    return sha256OfText(this.text);
  }

  get file(): ManifestFile {
    if (this.parsed) return this.parsed;
    const file = new ManifestFile(this.path, this.text).orThrow();
    validateInventory([file], this.path);
    this.parsed = file;
    return file;
  }
}

export function readInventory(root: string, path: string): ManifestFile {
  return new Inventory(root, path).file;
}
