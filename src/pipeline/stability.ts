/** Output that differs from run to run would leave dist stale for ever. A second render of a sample shows it. */
import { Console } from 'node:console';
import { Writable } from 'node:stream';
import type { RenderedRelease } from '../argocd/applications';
import type { Finding } from '../checks/rule';
import { objectsIn } from '../model/object-file';
import { StoredRelease } from '../release/read';
import { filesOf } from '../release/release';
import { CLOCK_AHEAD_SECONDS, unstableFindings } from '../sources/unstable';
import type { Project } from './project';

const MAX_PER_REASON = 12;

/** Runs the user's code with the clock ahead, and without its logs, which have been shown once. */
function onAnotherDay<Result>(run: () => Result): Result {
  const real = { Date, console: globalThis.console };
  const now = (): number => real.Date.now() + CLOCK_AHEAD_SECONDS * 1000;
  globalThis.Date = new Proxy(real.Date, {
    construct: (target, args, subclass) => Reflect.construct(target, args.length > 0 ? args : [now()], subclass),
    apply: () => new real.Date(now()).toString(),
    get: (target, key) => (key === 'now' ? now : Reflect.get(target, key)),
  });
  globalThis.console = new Console(new Writable({ write: (_chunk, _encoding, done) => done() }));
  try {
    return run();
  } finally {
    Object.assign(globalThis, real);
  }
}

/** Code may refuse to run on another day, as for a certificate that has expired by then. That proves nothing. */
function unlessItThrows<Result>(run: () => Result): Result | undefined {
  try {
    return onAnotherDay(run);
  } catch {
    return undefined;
  }
}

const REMEDY =
  'Take the date, random value or shared counter out of the source. A value that must change belongs in a committed file.';

/** Only its text is kept. If the first objects of a run all live on, V8 takes all later ones for long-lived too. */
interface Sample {
  readonly rendered: StoredRelease;
  readonly stored: StoredRelease | undefined;
}

function sampleOf(release: RenderedRelease): Sample {
  const files = filesOf(release).map(({ path, text }) => ({ path, read: () => text }));
  return { rendered: new StoredRelease(release.environment, files), stored: release.stored };
}

function differences(rendered: StoredRelease, second: RenderedRelease): Finding[] {
  const first = rendered.read(second);
  const pairs = [
    ...Array.from(first.components, ([component, files]) => ({
      component,
      files,
      others: second.components.get(component) ?? [],
    })),
    { component: undefined, files: first.applications ? [first.applications] : [], others: [second.applications] },
  ];
  return pairs.flatMap(({ component, files, others }) =>
    unstableFindings(objectsIn(files), objectsIn(others), REMEDY).map((finding) => ({
      ...finding,
      file: files[0]?.name,
      component,
      environments: [second.environment],
    })),
  );
}

export class StabilityCheck {
  private readonly samples: Sample[] = [];
  private readonly timesSampled = new Map<string, number>();
  private changed = 0;
  private novel = 0;

  /**
   * Takes the first environments, the first two with each component, and the first that differ from dist.
   * An unstable one always differs from dist, so one that is missed now is taken by the next run.
   */
  offer(release: RenderedRelease, differsFromDist: () => boolean): void {
    const names = [...release.components.keys()];
    const isTaken =
      this.samples.length < MAX_PER_REASON ||
      (names.some((name) => (this.timesSampled.get(name) ?? 0) < 2) && this.novel++ < MAX_PER_REASON) ||
      (this.changed < MAX_PER_REASON && differsFromDist() && ++this.changed > 0);
    if (!isTaken) return;
    this.samples.push(sampleOf(release));
    for (const name of names) this.timesSampled.set(name, (this.timesSampled.get(name) ?? 0) + 1);
  }

  /** Loads the source anew, and renders in the opposite order, so that a counter which environments share shows too. */
  findings(project: Project): Finding[] {
    const reloaded = this.samples.length > 0 ? unlessItThrows(() => project.reloaded()) : undefined;
    return this.samples.toReversed().flatMap(({ rendered, stored }) => {
      const second = unlessItThrows(() => reloaded?.render(rendered.environment, stored));
      return second ? differences(rendered, second) : [];
    });
  }
}
