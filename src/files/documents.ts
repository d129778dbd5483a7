import { resolve } from 'node:path';
import { messageOf, UsageError } from '../model/error';
import { readYaml } from '../yaml/read';
import { readText } from './text-file';

/** The documents of a YAML or JSON file that holds something other than manifests. */
export function readDocuments(root: string, path: string): unknown[] {
  try {
    const documents = readYaml(readText(resolve(root, path)), ({ line, message }) => {
      throw new UsageError(`line ${line}: ${message}`);
    });
    return documents.map(({ value }) => value);
  } catch (error) {
    throw new UsageError(`${path} cannot be read: ${messageOf(error)}.`);
  }
}
