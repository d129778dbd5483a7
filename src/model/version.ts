const VERSION = /^v?1\.(\d+)(?:\.(\d+))?(?:[-+].*)?$/;

/** 31 for `1.31`, `1.31.4` and `v1.31.4+abc`. */
export function minorOf(version: string | undefined): number | undefined {
  const minor = VERSION.exec(version ?? '')?.[1];
  return minor === undefined ? undefined : Number(minor);
}

/** `1.31.0` for `1.31` and `v1.31`. A vendor's suffix is dropped, since charts take it for a pre-release. */
export function fullVersionOf(version: string): string {
  const [, minor, patch = '0'] = VERSION.exec(version) ?? [];
  return `1.${minor}.${patch}`;
}

/** Kubelets 1.22.1 to 1.31 keep the exclusive CPUs of the last admitted pod (OCPBUGS-46428). */
export function leaksCpus(kubeletVersion: string | undefined): boolean | undefined {
  const [, minor, patch] = VERSION.exec(kubeletVersion ?? '') ?? [];
  if (minor === undefined) return undefined;
  return Number(minor) === 22 ? patch !== '0' : Number(minor) > 22 && Number(minor) <= 31;
}
