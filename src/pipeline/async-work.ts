import { createHook, executionAsyncId } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';

/** Kinds of work that are over once their callback has run, and those that are over only when they are closed. */
const CALLS_BACK_ONCE = /^(?:Timeout|Immediate|FSREQ|FILEHANDLECLOSEREQ|GETADDRINFO|QUERYWRAP)/;
const STAYS_OPEN = /^(?:PROCESSWRAP|TCPWRAP)$/;

/** A timer may be only a leftover, so it gets less time than work whose result someone waits for. */
const TIMER_PATIENCE_MS = 2000;
const WORK_PATIENCE_MS = 10_000;
const POLL_MS = 20;

interface Pending<Owner> {
  readonly owner: Owner;
  readonly type: string;
  readonly resource: { hasRef?(): boolean };
}

/** Follows what the user's code starts and does not finish before it returns. */
export class AsyncWork<Owner> {
  /** Those that have started any. */
  readonly starters = new Set<Owner>();
  private running?: Owner;
  /** By the id of each promise, timer or request, and of all that follows from them. */
  private readonly owners = new Map<number, Owner>();
  private readonly pending = new Map<number, Pending<Owner>>();
  private readonly hook = createHook({
    init: (id, type, _, resource) => {
      const owner = this.running ?? this.owners.get(executionAsyncId());
      if (owner === undefined) return;
      this.owners.set(id, owner);
      this.starters.add(owner);
      if (CALLS_BACK_ONCE.test(type) || STAYS_OPEN.test(type)) this.pending.set(id, { owner, type, resource });
    },
    after: (id) => {
      if (CALLS_BACK_ONCE.test(this.pending.get(id)?.type ?? '')) this.pending.delete(id);
    },
    destroy: (id) => this.pending.delete(id),
  });

  watch<Result>(owner: Owner, run: () => Result): Result {
    this.running = owner;
    this.hook.enable();
    try {
      return run();
    } finally {
      this.running = undefined;
      if (this.owners.size === 0) this.hook.disable();
    }
  }

  /** Waits for that work, within limits, and gives what is still under way. */
  async settle(): Promise<{ owner: Owner; isTimer: boolean }[]> {
    if (this.owners.size === 0) return [];
    const start = performance.now();
    const left = () =>
      [...this.pending.values()]
        .filter(({ resource }) => resource.hasRef?.() !== false)
        .map(({ owner, type }) => ({ owner, isTimer: type === 'Timeout' }));
    const isAwaited = ({ isTimer }: { isTimer: boolean }): boolean =>
      performance.now() - start < (isTimer ? TIMER_PATIENCE_MS : WORK_PATIENCE_MS);
    do await sleep(POLL_MS);
    while (left().some(isAwaited));
    this.hook.disable();
    return left();
  }
}
