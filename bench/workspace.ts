import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

export const CHECKOUT = resolve(__dirname, '..');

/** A user's project, with this checkout installed. */
export class Workspace {
  constructor(readonly root: string) {
    mkdirSync(this.path('node_modules'), { recursive: true });
    symlinkSync(CHECKOUT, this.path('node_modules/cdk8s-fleet'));
    for (const name of ['@types', 'cdk8s', 'constructs', 'typescript'])
      symlinkSync(join(CHECKOUT, 'node_modules', name), this.path(`node_modules/${name}`));
    cpSync(join(__dirname, 'sources'), this.path('environments'), { recursive: true });
    this.write('tsconfig.json', {
      compilerOptions: { strict: true, target: 'es2022', module: 'commonjs', skipLibCheck: true, types: ['node'] },
    });
  }

  path(path: string): string {
    return join(this.root, path);
  }

  write(path: string, content: string | object): void {
    mkdirSync(dirname(this.path(path)), { recursive: true });
    writeFileSync(this.path(path), typeof content === 'string' ? content : JSON.stringify(content));
  }

  read(path: string): string {
    return readFileSync(this.path(path), 'utf8');
  }

  filesIn(folder: string): string[] {
    const paths = readdirSync(this.path(folder), { recursive: true, encoding: 'utf8' });
    return paths.filter((path) => path.endsWith('.yaml')).map((path) => join(folder, path));
  }

  remove(...paths: string[]): void {
    for (const path of paths) rmSync(this.path(path), { recursive: true, force: true });
  }
}
