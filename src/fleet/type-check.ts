import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { getTsconfig } from 'get-tsconfig';
import { ENTRY } from './evaluate';
import { nativeTsc } from './native-tsc';

/** The user's settings that decide what is an error. Those about emitting code do not apply, since nothing is emitted. */
const RESPECTED =
  /^(?:strict|noImplicit|noUnchecked(?:Indexed)|exactOptional|useUnknown|noProperty|experimentalDecorators$|allowJs$)/;

function configurationFor(root: string): object {
  const folder = dirname(join(root, ENTRY));
  const found = getTsconfig(folder);
  const own = found?.config.compilerOptions ?? { strict: true };
  const base = resolve(dirname(found?.path ?? folder), own.baseUrl ?? '.');
  const paths = Object.entries({ ...(own.baseUrl && { '*': ['*'] }), ...own.paths }).map(([alias, targets]) => [
    alias,
    targets.map((target) => resolve(base, target)),
  ]);
  const ownTypes = join(root, 'node_modules/@types');
  return {
    compilerOptions: {
      strict: false,
      ...Object.fromEntries(Object.entries(own).filter(([option]) => RESPECTED.test(option))),
      noEmit: true,
      skipLibCheck: true,
      target: 'es2023',
      lib: own.lib?.some((name) => /^es(?:next|202[4-9])/i.test(name)) ? ['esnext'] : ['es2023'],
      module: 'preserve',
      moduleResolution: 'bundler',
      allowImportingTsExtensions: true,
      resolveJsonModule: true,
      paths: Object.fromEntries(paths),
      types: ['node'],
      typeRoots: [
        existsSync(join(ownTypes, 'node')) ? ownTypes : dirname(dirname(require.resolve('@types/node/package.json'))),
      ],
    },
    files: [join(root, ENTRY)],
    include: [join(folder, '**/*.d.ts')],
  };
}

/** Checks the fleet's source and all that it imports, in another process. Resolves to the errors, if there are any. */
export function typeCheck(root: string): Promise<string | undefined> {
  const compiler = nativeTsc();
  const folder = mkdtempSync(join(tmpdir(), 'cdk8s-fleet-'));
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(configurationFor(root)));
  return new Promise((settle) => {
    execFile(
      compiler,
      ['--project', folder, '--pretty', 'false'],
      { cwd: root, maxBuffer: 2 ** 28 },
      (error, output) => {
        rmSync(folder, { recursive: true, force: true });
        settle(
          error ? output.trimEnd().replace(/^(.+?)\((\d+),(\d+)\): /gm, '$1:$2:$3: ') || error.message : undefined,
        );
      },
    );
  });
}
