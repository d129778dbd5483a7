import type { RenderedRelease } from '../argocd/applications';
import { type Finding, RENDER_ERROR } from '../checks/rule';
import { sourceOf } from '../fleet/evaluate';
import { messageOf, UsageError } from '../model/error';
import type { StoredRelease } from '../release/read';
import type { Project } from './project';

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

/** Runs the user's code for one thread's share of a command, and keeps what goes wrong for the end. */
export class Renderer {
  private readonly findings: Finding[] = [];
  private readonly notes: Note[] = [];

  constructor(readonly project: Project) {}

  /** Undefined if it fails. */
  render(name: string, stored?: StoredRelease): RenderedRelease | undefined {
    return this.attempt([name], () => {
      const release = this.project.render(name, stored);
      for (const { notes } of release.built) this.notes.push(...notes.map((text) => ({ text, environment: name })));
      return release;
    });
  }

  /** Turns a throw into a finding at the user's line. Unreadable input is thrown on. */
  attempt<Result>(environments: readonly string[], work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (error instanceof UsageError) throw error;
      this.findings.push({
        rule: RENDER_ERROR,
        severity: 'error',
        message: messageOf(error),
        remedy: 'Correct this, and run the command again.',
        ...sourceOf(error, this.project.source.bundle),
        environments,
      });
      return undefined;
    }
  }

  async conclude(): Promise<Remarks> {
    return { findings: this.findings, notes: this.notes };
  }
}
