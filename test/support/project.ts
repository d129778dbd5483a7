import { execFileSync, spawn } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { parseAllDocuments } from 'yaml';

export const CHECKOUT = resolve(__dirname, '../..');

export const parseYaml = (text) =>
  parseAllDocuments(text, { version: '1.1' })
    .map((document) => document.toJS())
    .filter(Boolean);

/** A user's project in a temporary folder, with this checkout installed. */
export class TestProject {
  constructor(readonly root = mkdtempSync(join(tmpdir(), 'fleet-test-'))) {
    mkdirSync(this.path('node_modules'), { recursive: true });
    symlinkSync(CHECKOUT, this.path('node_modules/cdk8s-fleet'));
    for (const name of ['cdk8s', 'cdk8s-plus-28', 'constructs'])
      symlinkSync(join(CHECKOUT, 'node_modules', name), this.path(`node_modules/${name}`));
    this.write('.gitignore', 'node_modules\n');
  }

  path(path) {
    return join(this.root, path);
  }

  write(path, content) {
    mkdirSync(dirname(this.path(path)), { recursive: true });
    writeFileSync(
      this.path(path),
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
    return this;
  }

  read(path) {
    return readFileSync(this.path(path), 'utf8');
  }

  has(path) {
    return existsSync(this.path(path));
  }

  replace(path, from, to) {
    if (!this.read(path).includes(from)) throw new Error(`${path} does not hold ${from}`);
    return this.write(path, this.read(path).replace(from, to));
  }

  objects(path) {
    return parseYaml(this.read(path));
  }

  /** Every file in a folder, with its text. */
  filesIn(folder) {
    const entries = this.has(folder) ? readdirSync(this.path(folder), { recursive: true, withFileTypes: true }) : [];
    const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
    return Object.fromEntries(
      files.sort().map((file) => [relative(this.path(folder), file), readFileSync(file, 'utf8')]),
    );
  }

  dist() {
    return this.filesIn('dist');
  }

  withExamples() {
    cpSync(join(CHECKOUT, 'environments'), this.path('environments'), { recursive: true });
    return this;
  }

  /** Writes a fleet whose environments all have one component, `app`. It is on line 4, and may call `map(chart, name, data)`. */
  withComponent(source, { prelude = '', names = ['one'] } = {}) {
    return this.write(
      'environments/index.ts',
      `import { ApiObject, type Chart } from 'cdk8s'; import { allowEmpty, type Component, defineFleet } from 'cdk8s-fleet';
      const map = (chart: Chart, name = 'a', data = {}) => new ApiObject(chart, name, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data });
      ${prelude}
      const app: Component = ${source};
      export default defineFleet({ repoUrl: 'https://git.example.com/a.git', environments: ${JSON.stringify(names)}.map((name) => (
        { name, cluster: { platform: 'kubernetes', kubernetesVersion: '1.31', server: 'https://' + name }, components: { app } })) });`,
    );
  }

  /** Writes a fleet from data: by environment and component, the plain objects to render. `each` and `by` hold environments' settings. */
  withFleet(environments, { each = {}, by = {}, ...settings } = {}) {
    this.write('environments/data.json', { environments, each, by, settings });
    return this.write(
      'environments/index.ts',
      `import { readFileSync } from 'node:fs';
      import { ApiObject, type Chart } from 'cdk8s';
      import { allowEmpty, defineFleet } from 'cdk8s-fleet';
      const { environments, each, by, settings } = JSON.parse(readFileSync(__dirname + '/data.json', 'utf8'));
      const component = (objects: any[]) => (chart: Chart) => objects.length === 0 ? allowEmpty(chart) : objects.forEach((object, id) => new ApiObject(chart, 'o' + id, object));
      export default defineFleet({
        repoUrl: 'https://git.example.com/fleet.git',
        ...settings,
        environments: Object.entries<Record<string, any[]>>(environments).map(([name, components]) => ({
          name,
          ...each,
          ...by[name],
          cluster: { platform: 'kubernetes', kubernetesVersion: '1.31', server: 'https://' + name + '.example.com', ...each.cluster, ...by[name]?.cluster },
          components: Object.fromEntries(Object.entries(components).map(([key, objects]) => [key, component(objects)])),
        })),
      });`,
    );
  }

  start(...args) {
    const child = spawn(process.execPath, [join(CHECKOUT, 'lib/cli.js'), ...args], { cwd: this.root });
    const result = { code: undefined, stdout: '', stderr: '', output: '' };
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        result[stream] += text;
        result.output += text;
      });
    }
    return { child, done: new Promise((settle) => child.on('close', (code) => settle({ ...result, code }))) };
  }

  pipe(input, ...args) {
    const { child, done } = this.start(...args);
    child.stdin.on('error', () => {}).end(input);
    return done;
  }

  run(...args) {
    return this.pipe('', ...args);
  }

  async json(...args) {
    return JSON.parse((await this.run(...args, '--format', 'json')).stdout);
  }

  async synth(...args) {
    const result = await this.run('synth', ...args);
    if (result.code !== 0) throw new Error(result.output);
    return result;
  }

  git(...args) {
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false'];
    return execFileSync('git', [...identity, ...args], { cwd: this.root, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  commit() {
    if (!this.has('.git')) this.git('init', '-q', '-b', 'main');
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', 'Change');
    return this.git('rev-parse', 'HEAD');
  }

  remove(path = '.') {
    rmSync(this.path(path), { recursive: true, force: true });
  }
}

/** One that is removed when the running test ends. */
export function testProject(root = undefined) {
  const project = new TestProject(root);
  onTestFinished(() => project.remove());
  return project;
}

/** The run fails, says why without a stack, and leaves dist as it was. */
export async function expectRefusal(project, pattern, code = 1, ...args) {
  const before = project.dist();
  const { code: actual, output } = await project.run('synth', ...args);
  expect([actual, output]).toEqual([code, expect.stringMatching(pattern)]);
  expect(output).not.toMatch(/^\s+at /m);
  expect(project.dist()).toEqual(before);
  return output;
}
