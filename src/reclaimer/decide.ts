/** When to nudge the kubelet. Pure: times are passed in, in seconds. */
import type { Cpus } from './cpuset';
import { heldCpus, type Pod, type PodView, sentinelOf } from './pods';
import type { Settings } from './settings';

/** How long the new sentinel may take to be admitted, and then the CPUs to come back. */
const ADMISSION_SECONDS = 90;
const RETURN_SECONDS = 30;
const FIRST_BACKOFF_SECONDS = 30;
const MAX_BACKOFF_SECONDS = 1800;

export interface Observation {
  readonly now: number;
  readonly cpus: Cpus;
  readonly view: PodView;
  /** Reserved CPUs that the Node says are outside the shared pool. */
  readonly reservedCpus: number;
}

export interface Memory {
  /** A CPU that was ever in the shared pool is not a reserved one. */
  readonly everShared: ReadonlySet<number>;
  /** How many CPUs stayed away after a sweep, and so are outside the pool for good. */
  readonly learnedReserved: number;
  readonly suspectedSince?: number;
  readonly cure?: { readonly startedAt: number; readonly sentinelsBefore: number; readonly admittedAt?: number };
  /** Since the last cure that worked. */
  readonly failures: number;
  readonly notBefore: number;
}

export const FRESH: Memory = { everShared: new Set(), learnedReserved: 0, failures: 0, notBefore: 0 };

export type Verdict =
  | { readonly type: 'clean' | 'waiting' | 'cured' | 'would-nudge' }
  | { readonly type: 'held'; readonly until: number }
  | { readonly type: 'nudge'; readonly sentinel: Pod }
  | { readonly type: 'learned'; readonly reservedCpus: number }
  | { readonly type: 'failed'; readonly reason: string };

export interface Decision {
  readonly memory: Memory;
  readonly verdict: Verdict;
  /** CPUs that are surely leaked. A large init container can hide more. */
  readonly leakedCpus: number;
}

export function afterFailure(memory: Memory, now: number): Memory {
  const backoff = Math.min(MAX_BACKOFF_SECONDS, FIRST_BACKOFF_SECONDS * 2 ** memory.failures);
  return { ...memory, cure: undefined, failures: memory.failures + 1, notBefore: now + backoff };
}

/** After a failed read, a leak has to be seen for the whole hold-off again. */
export function afterError(memory: Memory): Memory {
  return { ...memory, suspectedSince: undefined };
}

function followCure(
  memory: Memory,
  { now, view }: Observation,
  leaked: number,
  reserved: number,
  neverShared: number,
): [Memory, Verdict] {
  const { startedAt, sentinelsBefore, ...cure } = memory.cure as NonNullable<Memory['cure']>;
  const admittedAt = cure.admittedAt ?? (view.sentinelsAdmitted > sentinelsBefore ? now : undefined);
  const waiting: [Memory, Verdict] = [
    { ...memory, cure: { startedAt, sentinelsBefore, admittedAt } },
    { type: 'waiting' },
  ];
  const fail = (reason: string): [Memory, Verdict] => [afterFailure(memory, now), { type: 'failed', reason }];
  const done = { ...memory, cure: undefined, suspectedSince: undefined, failures: 0 };
  if (admittedAt === undefined)
    return now - startedAt < ADMISSION_SECONDS ? waiting : fail('no new sentinel was admitted');
  if (leaked === 0) return [done, { type: 'cured' }];
  // Another pod has ended since, so this is a new leak and no failure.
  if (view.mayHaveLeaked) return [done, { type: 'waiting' }];
  if (now - admittedAt < RETURN_SECONDS) return waiting;
  if (reserved + leaked > neverShared) return fail('the sentinel was admitted, but the CPUs did not return');
  return [
    { ...done, learnedReserved: reserved + leaked },
    { type: 'learned', reservedCpus: reserved + leaked },
  ];
}

function considerNudge(
  memory: Memory,
  { now, view }: Observation,
  settings: Omit<Settings, 'name'>,
): [Memory, Verdict] {
  const suspectedSince = memory.suspectedSince ?? now;
  const next = { ...memory, suspectedSince };
  const until = Math.max(view.forcedUntil, view.unseenUntil);
  if (now < until) return [next, { type: 'held', until }];
  if (now - suspectedSince < settings.holdOffSeconds || now < memory.notBefore) return [next, { type: 'waiting' }];
  if (settings.dryRun) return [{ ...next, notBefore: now + MAX_BACKOFF_SECONDS }, { type: 'would-nudge' }];
  const sentinel = sentinelOf(view);
  if (!sentinel) return [afterFailure(next, now), { type: 'failed', reason: 'this node has no sentinel pod' }];
  return [
    { ...next, cure: { startedAt: now, sentinelsBefore: view.sentinelsAdmitted } },
    { type: 'nudge', sentinel },
  ];
}

export function decide(earlier: Memory, observation: Observation, settings: Omit<Settings, 'name'>): Decision {
  const { cpus, view } = observation;
  const everShared = new Set([...earlier.everShared, ...cpus.shared]);
  const neverShared = [...cpus.online].filter((cpu) => !everShared.has(cpu)).length;
  const reserved = Math.min(neverShared, Math.max(observation.reservedCpus, earlier.learnedReserved));
  const missing = [...cpus.online].filter((cpu) => !cpus.shared.has(cpu)).length - reserved;
  const held = heldCpus(view);
  const leakedCpus = Math.max(0, missing - held.atMost);
  // What live pods hold is only known as a range. When a pod has ended, anything above its lower end may be a leak.
  const isSuspected = leakedCpus > 0 || (view.mayHaveLeaked && missing > held.atLeast);

  const current = { ...earlier, everShared };
  let step: [Memory, Verdict] = [
    { ...current, suspectedSince: undefined, failures: 0, notBefore: 0 },
    { type: 'clean' },
  ];
  if (current.cure) step = followCure(current, observation, leakedCpus, reserved, neverShared);
  else if (isSuspected) step = considerNudge(current, observation, settings);
  return { memory: step[0], verdict: step[1], leakedCpus };
}
