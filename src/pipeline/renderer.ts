import { setImmediate } from 'node:timers/promises';
import type { RenderedRelease } from '../argocd/applications';
import { type Finding, RENDER_ERROR } from '../checks/rule';
import { sourceOf, sourceOfFunction } from '../fleet/evaluate';
import { uniqueBy } from '../model/collections';
import { FleetError, messageOf, UsageError } from '../model/error';
import { isEqual } from '../plan/diff';
import type { StoredRelease } from '../release/read';
import { ComponentError } from '../sources/component-error';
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
  for (const { name, objects, chart } of built) {
    if (isEqual(objects, chart.serialise())) continue;
    const error = new FleetError(
      `${name} adds or changes objects after it has returned, and those would be lost. ${MAKE_SYNCHRONOUS}`,
    );
    throw new ComponentError(error, name, chart.component);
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
  render(name: string, stored?: StoredRelease): RenderedRelease | undefined {
    return this.attempt([name], () => {
      const { result: release, startedWork } = this.asyncWork.watch(name, () => this.project.render(name, stored));
      for (const { notes } of release.built) this.notes.push(...notes.map((text) => ({ text, environment: name })));
      if (startedWork) this.unfinished.push(release);
      this.stability.offer(release, () => stored?.applications !== undefined && !stored.hasComponentsOf(release));
      return release;
    });
  }

  /** Turns a throw into a finding. Unreadable input is thrown on. */
  attempt<Result>(environments: readonly string[], work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (error instanceof UsageError) throw error;
      this.fail(error, environments);
      return undefined;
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

  private fail(error: unknown, environments: readonly string[] | undefined): void {
    const { bundle } = this.project.source;
    const { component, definition } = error instanceof ComponentError ? error : ({} as Partial<ComponentError>);
    this.findings.push({
      rule: RENDER_ERROR,
      severity: 'error',
      message: messageOf(error),
      remedy: 'Correct this, and run the command again.',
      ...(bundle && (sourceOf(error, bundle) ?? sourceOfFunction(definition, bundle))),
      component,
      environments,
    });
  }
}
