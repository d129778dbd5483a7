import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Our bundles are in `lib`, at the top of the package. */
export function packagePath(...parts: string[]): string {
  return join(__dirname, '..', ...parts);
}

export function templatePath(name: string): string {
  return packagePath('templates', name);
}

let digest: string | undefined;

/** Tells this build of the package, and what it runs on, from any other. */
export function buildDigest(): string {
  digest ??= [
    readFileSync(packagePath('lib/digest'), 'utf8'),
    process.version,
    ...['ajv', 'js-yaml', 'yaml'].map((name) => require(`${name}/package.json`).version),
  ].join();
  return digest;
}
