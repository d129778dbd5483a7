export const QUANTITY = /^\s*([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:[eE]([+-]?\d+)|([numkMGTPE]|[KMGTPE]i))?\s*$/;
const POWERS_OF_TEN: Readonly<Record<string, number>> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** A quantity times 10^`scale`, rounded up as Kubernetes does. NaN if it is malformed. */
function scaled(quantity: string | number | null, scale: number): number {
  const [, digits, exponent, suffix = ''] = QUANTITY.exec(String(quantity ?? 0)) ?? [];
  const power = scale + Number(exponent ?? POWERS_OF_TEN[suffix] ?? 0);
  // Shifting the decimal text keeps 1.1 CPUs at exactly 1100 thousandths.
  const value = Number(`${digits}e${power}`);
  return Math.ceil(suffix.endsWith('i') ? value * 1024 ** ('KMGTPE'.indexOf(suffix.charAt(0)) + 1) : value);
}

/** In the scheduler's units: thousandths for CPU, whole units for all else. */
export function amountOf(resource: string, quantity: string | number | null): number {
  return scaled(quantity, resource === 'cpu' ? 3 : 0);
}

/** Resolves `25%` or `3` against a number of pods. */
export function countOf(value: string | number, total: number, round: (exact: number) => number): number {
  return typeof value === 'number' ? value : round((Number.parseInt(value, 10) * total) / 100);
}
