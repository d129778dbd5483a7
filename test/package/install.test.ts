import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CHECKOUT } from '../support/project';

const scratch = mkdtempSync(join(tmpdir(), 'fleet-package-'));
const clone = join(scratch, 'clone');
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?:package|lifecycle|config_local_prefix)/.test(name)),
);
const sh = (cwd, line) => execFileSync('sh', ['-c', line], { cwd, env, encoding: 'utf8', stdio: 'pipe' });

function folder(name) {
  mkdirSync(join(scratch, name));
  return join(scratch, name);
}

/** The working tree as a fresh clone would have it. */
beforeAll(() => {
  const files = sh(CHECKOUT, 'git ls-files -z --cached --others --exclude-standard').split('\0');
  for (const file of files.filter((path) => path && existsSync(join(CHECKOUT, path))))
    cpSync(join(CHECKOUT, file), join(clone, file));
  sh(
    clone,
    'git init -q && git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm All && npm ci',
  );
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test('a fresh clone loads, renders the examples and stays clean', () => {
  sh(clone, `node -e "require('.').check([])" && rm -r dist && npm run synth`);
  expect(sh(clone, 'git status --short')).toBe('');
});

test('the bundle runs in strict mode, so that a write to a frozen object throws', () => {
  // Only a function that is not strict has a `caller` of its own.
  expect(sh(clone, `node -p "Object.hasOwn(require('.').check, 'caller') ? 'sloppy' : 'strict'"`)).toBe('strict\n');
});

test('the stock cdk8s command renders dist, and does not wipe it', () => {
  writeFileSync(join(clone, 'dist/mine.txt'), '');
  const output = sh(clone, 'rm -r dist/dev && npx --yes cdk8s-cli@2.207.60 synth --no-check-upgrade');
  expect([output, sh(clone, 'git status --short')]).toEqual([
    expect.stringContaining('cdk8s.out/dev/console/manifests.yaml'),
    '?? dist/mine.txt\n',
  ]);
});

test('from npm pack, an empty folder becomes a fleet, and the examples render the same bytes', () => {
  const archive = join(scratch, sh(clone, `npm pack --silent --pack-destination ${scratch}`).trim().split('\n').at(-1));
  const project = folder('from-pack');
  expect(sh(project, `npx --yes --package ${archive} cdk8s-fleet init && npm install && npm run synth`)).toContain(
    '1 environment, no findings',
  );
  expect(
    sh(
      project,
      `node --input-type=module -e "import { place } from 'cdk8s-fleet'; console.log(place([]).nodes.length)"`,
    ),
  ).toBe('0\n');

  for (const part of ['environments', 'dist']) {
    rmSync(join(project, part), { recursive: true });
    cpSync(join(CHECKOUT, part), join(project, part), { recursive: true });
  }
  expect(sh(project, 'npm install cdk8s-plus-28 && npm run synth -- --check')).toContain('dist is up to date');
});

test('from a Git URL, an existing project gains a fleet', () => {
  const project = folder('from-git');
  expect(
    sh(project, `npm init -y && npm install git+file://${clone} && npx cdk8s-fleet init && npm run synth`),
  ).toContain('1 environment, no findings');
  expect(JSON.parse(readFileSync(join(project, 'package.json'), 'utf8')).dependencies['cdk8s-fleet']).toContain(
    'git+file:',
  );
});
