/** The only code that uses the network. Helm does the fetching, with the user's own logins. */
import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HOLDS_CREDENTIALS } from '../../fleet/schema';
import { FleetError, UsageError } from '../../model/error';
import { sha256 } from '../../model/hash';
import { quote } from '../../model/text';
import { commandOf, ProgramRunner } from '../programs';
import { CHARTS_FOLDER, type ChartLock, LOCK_FILE, type LockedChart, readLock, writeLock } from './lock';

export type ChartReference = Omit<LockedChart, 'sha256'>;

export interface VendorStep {
  readonly action: 'fetched' | 'kept';
  readonly path: string;
}

function validate({ repository, name, version }: ChartReference): void {
  if (HOLDS_CREDENTIALS.test(repository)) {
    throw new UsageError(
      `The repository's URL holds credentials, which would be written to ${LOCK_FILE}. Use \`helm repo add\` or \`helm registry login\`.`,
    );
  }
  if (!/^(?:https?|oci):\/\/\S+$/.test(repository))
    throw new UsageError(`The repository is ${quote(repository)}, but must be an https:// or oci:// URL.`);
  if (!/^\w[\w.-]*$/.test(name))
    throw new UsageError(`The chart is ${quote(name)}, but must be a name such as ingress-nginx.`);
  if (!/^v?\d+\.\d+\.\d+[\w.+-]*$/.test(version))
    throw new UsageError(`The version is ${quote(version)}, but must be an exact one, such as 4.15.1.`);
}

const helm = (...args: string[]) => spawnSync(commandOf('helm'), args, { encoding: 'utf8' });

function pullArguments({ repository, name }: ChartReference): string[] {
  if (repository.startsWith('oci://')) {
    const isLocal = ['localhost', '127.0.0.1', '[::1]'].includes(new URL(repository).hostname);
    return [`${repository}/${name}`, ...(isLocal ? ['--plain-http'] : [])];
  }
  // Helm uses a stored login only for a repository that is asked for by its name.
  const added: { name: string; url: string }[] = JSON.parse(helm('repo', 'list', '--output', 'json').stdout || '[]');
  const alias = added.find(({ url }) => url.replace(/\/+$/, '') === repository)?.name;
  if (alias === undefined) return [name, '--repo', repository];
  helm('repo', 'update', alias);
  return [`${alias}/${name}`];
}

function download(reference: ChartReference): Buffer {
  validate(reference);
  const folder = mkdtempSync(join(tmpdir(), 'cdk8s-fleet-'));
  try {
    const { status, stderr } = helm(
      'pull',
      ...pullArguments(reference),
      '--version',
      reference.version,
      '--destination',
      folder,
    );
    const [file] = readdirSync(folder);
    if (status !== 0 || !file)
      throw new FleetError(
        `${reference.name} ${reference.version} could not be fetched: ${stderr.replace(/^Error: /, '').trim()}`,
      );
    return readFileSync(join(folder, file));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Makes sure that the archive at `path` is the chart, and gives its digest. */
function ensure(
  root: string,
  path: string,
  reference: ChartReference,
  locked: string | undefined,
): VendorStep & { sha256: string } {
  const target = join(root, path);
  const present = existsSync(target) ? sha256([readFileSync(target)]) : undefined;
  if (present !== undefined && present === locked) return { action: 'kept', path, sha256: present };
  const archive = download(reference);
  const fetched = sha256([archive]);
  if (locked !== undefined && fetched !== locked) {
    throw new FleetError(
      `${reference.repository} now serves other bytes as ${reference.name} ${reference.version} than ${LOCK_FILE} records. ` +
        `If you trust them, remove ${path} and its entry there, and vendor it again.`,
    );
  }
  if (locked === undefined && present !== undefined && present !== fetched) {
    throw new FleetError(
      `${path} is there already, and is not what ${reference.repository} serves. Move or delete it.`,
    );
  }
  mkdirSync(join(root, CHARTS_FOLDER), { recursive: true });
  writeFileSync(`${target}.tmp`, archive);
  renameSync(`${target}.tmp`, target);
  return { action: 'fetched', path, sha256: fetched };
}

/** Adds one chart to the project and its lock file. Given none, restores those in the lock, and records this Helm's version. */
export function vendor(root: string, added: ChartReference | undefined, report: (step: VendorStep) => void): ChartLock {
  const installed = new ProgramRunner(root).versionOf('helm');
  const lock = readLock(root) ?? { lockVersion: 1, helm: installed, charts: {} };
  if (!added) lock.helm = installed;
  const wanted: [string, ChartReference][] = added
    ? [
        [
          `${CHARTS_FOLDER}/${added.name}-${added.version}.tgz`,
          { ...added, repository: added.repository.replace(/\/+$/, '') },
        ],
      ]
    : Object.entries(lock.charts);
  for (const [path, reference] of wanted) {
    const step = ensure(root, path, reference, lock.charts[path]?.sha256);
    lock.charts[path] = { ...reference, sha256: step.sha256 };
    report(step);
  }
  writeLock(root, lock);
  return lock;
}
