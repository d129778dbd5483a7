const PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/g;
const SECONDS: Readonly<Record<string, number>> = { ns: 1e-9, us: 1e-6, µs: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600 };

/** A duration as Go writes it, such as `1h30m`. There is no unit for days. */
export const DURATION = new RegExp(`^[-+]?(?:0|(?:${PART.source})+)$`);

export function secondsOf(duration: string): number {
  return [...duration.matchAll(PART)].reduce(
    (total, [, amount, unit = '']) => total + Number(amount) * (SECONDS[unit] ?? 0),
    0,
  );
}
