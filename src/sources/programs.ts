/** Runs Helm and Kustomize. Identical runs happen once, and the cache spares those of earlier commands. */
import { execFile, spawnSync } from 'node:child_process';
import { availableParallelism, devNull } from 'node:os';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { Cache } from '../files/cache';
import { codeOf, MAX_FILE_BYTES } from '../files/text-file';
import { remember } from '../model/collections';
import { messageOf, UsageError } from '../model/error';
import { documentTextsOf } from '../yaml/split';
import { type Loaded, load } from './documents';
import { StoredOutputs } from './stored-outputs';

export type Program = 'helm' | 'kustomize';

/** What a program printed, or why it failed. */
type Output = { readonly text: string } | { readonly failure: string };

export interface Run {
  readonly program: Program;
  /** Equal for runs that give the same result. */
  readonly key: string;
  /** Called only if the program has to run. `cleanUp` is called when it has. */
  prepare(): { readonly args: readonly string[]; readonly input?: string; cleanUp?(): void };
  /** Whether what it has just given will hold for this key in later runs too. */
  isRepeatable(): boolean;
}

const PROGRAMS = {
  helm: { variable: 'FLEET_HELM', versionArgs: ['version', '--short'], site: 'https://helm.sh/docs/intro/install/' },
  kustomize: {
    variable: 'FLEET_KUSTOMIZE',
    versionArgs: ['version'],
    site: 'https://kubectl.docs.kubernetes.io/installation/kustomize/',
  },
} as const;

const MAX_RESULTS_KEPT = 500;
const VERSION = /v\d+\.\d+\.\d+/;

export function commandOf(program: Program): string {
  return process.env[PROGRAMS[program].variable] || program;
}

/** Without the user's Helm settings, plugins and kubeconfig, and with no way for Git to fetch. */
function isolatedEnvironment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !/^(?:HELM_|KUBE|KUSTOMIZE_|POD_NAMESPACE$)/.test(name));
  return {
    ...Object.fromEntries(kept),
    KUBECONFIG: devNull,
    HELM_PLUGINS: devNull,
    TZ: 'UTC',
    GIT_ALLOW_PROTOCOL: 'none',
  };
}

/** One runs on each core, and for too short a time to gain by collecting its garbage. */
const GO_SETTINGS = { GOMAXPROCS: '1', GOGC: 'off', GOMEMLIMIT: '400MiB' };

export class ProgramRunner {
  private readonly results = new LRUCache<string, Loaded>({ max: MAX_RESULTS_KEPT });
  private readonly running = new Map<string, Promise<Loaded>>();
  private readonly versions = new Map<Program, string>();
  private readonly limit = pLimit(availableParallelism());
  private readonly environment = { ...GO_SETTINGS, ...isolatedEnvironment() };
  private readonly stored: StoredOutputs;

  constructor(
    private readonly root: string,
    private readonly cache = new Cache(undefined),
  ) {
    this.stored = new StoredOutputs(cache);
  }

  /** Such as `v4.2.0`. A missing program throws. */
  versionOf(program: Program): string {
    return VERSION.exec(this.buildOf(program))?.[0] ?? '';
  }

  runNow(run: Run): Loaded {
    const known = this.known(run);
    if (known) return known;
    const { args, input, cleanUp } = run.prepare();
    const { error, status, stdout, stderr } = spawnSync(commandOf(run.program), args, { ...this.options(), input });
    cleanUp?.();
    return this.keep(run, status === 0 ? { text: stdout } : { failure: stderr || messageOf(error ?? 'it was killed') });
  }

  async run(run: Run): Promise<Loaded> {
    const start = async (): Promise<Loaded> => this.keep(run, await this.limit(() => this.execute(run)));
    return (
      this.running.get(run.key) ??
      this.known(run) ??
      remember(this.running, run.key, () => start().finally(() => this.running.delete(run.key)))
    );
  }

  /** All that it says of its version. */
  private buildOf(program: Program): string {
    return remember(this.versions, program, () => {
      const { variable, versionArgs, site } = PROGRAMS[program];
      const { error, stdout } = spawnSync(commandOf(program), versionArgs, this.options());
      if (VERSION.test(stdout ?? '')) return stdout;
      const why =
        codeOf(error) === 'ENOENT'
          ? 'was not found'
          : `does not tell its version${error ? ` (${messageOf(error)})` : ''}`;
      throw new UsageError(
        `${commandOf(program)} ${why}. Install ${program} (${site}), or give its path in ${variable}.`,
      );
    });
  }

  private known(run: Run): Loaded | undefined {
    const known = this.results.get(run.key);
    if (known) return known;
    const documents = this.stored.get([this.buildOf(run.program), run.key]);
    const loaded = documents && load(documents, run.program, this.cache);
    if (loaded) this.results.set(run.key, loaded);
    return loaded;
  }

  private execute(run: Run): Promise<Output> {
    const { args, input, cleanUp } = run.prepare();
    return new Promise((settle) => {
      const child = execFile(commandOf(run.program), args, this.options(), (error, text, stderr) => {
        cleanUp?.();
        settle(error ? { failure: stderr || `it ended with ${error.signal ?? error.code}` } : { text });
      });
      // It may fail before it reads.
      child.stdin?.on('error', () => {}).end(input);
    });
  }

  private keep(run: Run, output: Output): Loaded {
    const { program, key } = run;
    const loaded =
      'failure' in output
        ? {
            failure: `${program} failed: ${output.failure
              .replaceAll(`${this.root}/`, '')
              .replace(/^Error: |\s*Use --debug flag.*$/gm, '')
              .trim()}`,
          }
        : load(documentTextsOf(output.text), program, this.cache);
    this.results.set(key, loaded);
    if (run.isRepeatable()) this.stored.set([this.buildOf(program), key], loaded);
    return loaded;
  }

  private options() {
    return { cwd: this.root, env: this.environment, encoding: 'utf8', maxBuffer: MAX_FILE_BYTES } as const;
  }
}
