import { join } from 'node:path';

/** Our bundles are in `lib`, at the top of the package. */
export function packagePath(...parts: string[]): string {
  return join(__dirname, '..', ...parts);
}

export function templatePath(name: string): string {
  return packagePath('templates', name);
}
