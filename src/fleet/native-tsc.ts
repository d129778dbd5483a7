import { dirname, join } from 'node:path';
import { FleetError } from '../model/error';

/**
 * The path of TypeScript's native compiler. We depend on its platform packages, since the
 * `typescript` package would put its `tsc` in place of the one that the user's project has.
 */
export function nativeTsc(): string {
  const name = `@typescript/typescript-${process.platform}-${process.arch}`;
  try {
    return join(
      dirname(require.resolve(`${name}/package.json`)),
      'lib',
      process.platform === 'win32' ? 'tsc.exe' : 'tsc',
    );
  } catch {
    throw new FleetError(
      `The type checker is missing. Install with optional dependencies, or run \`npm install --save-dev ${name}\`.`,
    );
  }
}
