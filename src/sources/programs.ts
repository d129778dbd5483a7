/** Runs Helm and Kustomize. Identical runs happen once. */
import { execFile, spawnSync } from 'node:child_process';
import { availableParallelism, devNull } from 'node:os';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { codeOf, MAX_FILE_BYTES } from '../files/text-file';
import { remember } from '../model/collections';
import { messageOf, UsageError } from '../model/error';

export type Program = 'helm' | 'kustomize';

/** What a program printed, or why it failed. */
export type Output = { readonly text: string } | { readonly failure: string };

export interface Run<Result> {
  readonly program: Program;
  /** Equal for runs that give the same result. */
  readonly key: string;
  /** Called only if the program has to run. `cleanUp` is called when it has. */
  prepare(): { readonly args: readonly string[]; readonly input?: string; cleanUp?(): void };
  read(output: Output): Result;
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

export class ProgramRunner {
  private readonly results = new LRUCache<string, { readonly value: unknown }>({ max: MAX_RESULTS_KEPT });
  private readonly running = new Map<string, Promise<unknown>>();
  private readonly versions = new Map<Program, string>();
  private readonly limit = pLimit(availableParallelism());

  constructor(private readonly root: string) {}

  /** Such as `v4.2.0`. A missing program throws. */
  versionOf(program: Program): string {
    return remember(this.versions, program, () => {
      const { variable, versionArgs, site } = PROGRAMS[program];
      const { error, stdout } = spawnSync(commandOf(program), versionArgs, this.options());
      const version = /v\d+\.\d+\.\d+/.exec(stdout ?? '')?.[0];
      if (version) return version;
      const why =
        codeOf(error) === 'ENOENT'
          ? 'was not found'
          : `does not tell its version${error ? ` (${messageOf(error)})` : ''}`;
      throw new UsageError(
        `${commandOf(program)} ${why}. Install ${program} (${site}), or give its path in ${variable}.`,
      );
    });
  }

  runNow<Result>(run: Run<Result>): Result {
    const known = this.results.get(run.key);
    if (known) return known.value as Result;
    this.versionOf(run.program);
    const { args, input, cleanUp } = run.prepare();
    const { error, status, stdout, stderr } = spawnSync(commandOf(run.program), args, { ...this.options(), input });
    cleanUp?.();
    return this.keep(run, status === 0 ? { text: stdout } : { failure: stderr || messageOf(error ?? 'it was killed') });
  }

  async run<Result>(run: Run<Result>): Promise<Result> {
    const known = this.results.get(run.key);
    if (known) return known.value as Result;
    this.versionOf(run.program);
    const start = async (): Promise<Result> => this.keep(run, await this.limit(() => this.execute(run)));
    return remember(this.running, run.key, () =>
      start().finally(() => this.running.delete(run.key)),
    ) as Promise<Result>;
  }

  private execute(run: Run<unknown>): Promise<Output> {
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

  private keep<Result>(run: Run<Result>, output: Output): Result {
    const value = run.read(output);
    this.results.set(run.key, { value });
    return value;
  }

  private options() {
    return { cwd: this.root, env: isolatedEnvironment(), encoding: 'utf8', maxBuffer: MAX_FILE_BYTES } as const;
  }
}
