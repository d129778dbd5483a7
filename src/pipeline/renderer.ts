import { setImmediate } from 'node:timers/promises';
import type { RenderedRelease } from '../argocd/applications';
import { type Finding, RENDER_ERROR } from '../checks/rule';
import { type Bundle, sourceOf, sourceOfFunction } from '../fleet/evaluate';
import { uniqueBy } from '../model/collections';
import { FleetError, messageOf, UsageError } from '../model/error';
import type { StoredRelease } from '../release/read';
import { ComponentError } from '../sources/component-error';
import { finish } from '../sources/steps';
import { AsyncWork } from './async-work';
import { takeStrayErrors } from './isolation';
import type { Project } from './project';
import { StabilityCheck } from './stability';

/** What a construct wants the user to know. */
export interface Note {
  readonly text: string;
  readonly environment: string;
}

/** What came up while the user's code ran. */
export interface Remarks {
  readonly findings: readonly Finding[];
  readonly notes: readonly Note[];
}

const MAKE_SYNCHRONOUS =
  'Make it synchronous: use for...of in place of forEach(async), and readFileSync in place of a callback.';

function refuseLateChanges({ built }: RenderedRelease): void {
  for (const { component, chart } of built) {
    if (!chart?.hasChanged()) continue;
    const error = new FleetError(
      `${component.name} adds or changes objects after it has returned, and those would be lost. ${MAKE_SYNCHRONOUS}`,
    );
    throw new ComponentError(error, component);
  }
}

/** Runs the user's code for one thread's share of a command, and keeps what goes wrong for the end. */
export class Renderer {
  private readonly findings: Finding[] = [];
  private readonly notes: Note[] = [];
  private readonly stability = new StabilityCheck();
  private readonly asyncWork = new AsyncWork<string>();
  /** The releases whose components were still at work when they returned. */
  private readonly unfinished: RenderedRelease[] = [];

  constructor(readonly project: Project) {}

  /** Undefined if it fails. */
  async render(name: string, stored?: StoredRelease): Promise<RenderedRelease | undefined> {
    const { project, asyncWork } = this;
    try {
      const release = await finish(project.steps(name, stored), project.imported.programs, (stretch) =>
        asyncWork.watch(name, stretch),
      );
      for (const { component, notes } of release.built)
        this.notes.push(...notes.map((text) => ({ text: `${component.name}: ${text}`, environment: name })));
      if (asyncWork.starters.has(name)) this.unfinished.push(release);
      this.stability.offer(release, () => stored?.applications !== undefined && !stored.hasComponentsOf(release));
      return release;
    } catch (error) {
      return this.fail(error, [name]);
    }
  }

  /** Those that do not fail. */
  async renderAll(
    names: readonly string[],
    storedOf?: (name: string) => StoredRelease | undefined,
  ): Promise<RenderedRelease[]> {
    return (await Promise.all(names.map((name) => this.render(name, storedOf?.(name))))).filter(
      (release) => release !== undefined,
    );
  }

  /** Undefined if it fails. */
  attempt<Result>(environments: readonly string[], work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      return this.fail(error, environments);
    }
  }

  /** Waits for what the components left under way, and makes sure that their output is final and repeatable. */
  async conclude(): Promise<Remarks> {
    const unstable = this.stability.findings(this.project);
    for (const { owner: environment, isTimer } of await this.asyncWork.settle()) {
      if (isTimer)
        this.notes.push({
          environment,
          text: 'A component has left a timer running. What it does later is not rendered.',
        });
      else
        this.fail(new FleetError(`A component has started work that does not end. ${MAKE_SYNCHRONOUS}`), [environment]);
    }
    for (const release of this.unfinished) this.attempt([release.environment], () => refuseLateChanges(release));
    await setImmediate();
    for (const error of uniqueBy(takeStrayErrors(), messageOf)) this.fail(error, undefined);
    return { findings: [...this.findings, ...unstable], notes: this.notes };
  }

  /** Turns a throw into a finding at the user's line. Unreadable input is thrown on. */
  private fail(error: unknown, environments: readonly string[] | undefined): undefined {
    if (error instanceof UsageError) throw error;
    const { bundle } = this.project.source;
    const { name: component, source } =
      error instanceof ComponentError ? error.component : { name: undefined, source: undefined };
    const definedAt = (within: Bundle) =>
      typeof source === 'function' ? sourceOfFunction(source, within) : sourceOf(source?.site, within);
    this.findings.push({
      rule: RENDER_ERROR,
      severity: 'error',
      message: messageOf(error),
      remedy: 'Correct this, and run the command again.',
      ...(bundle && (sourceOf(error, bundle) ?? definedAt(bundle))),
      component,
      environments,
    });
  }
}
