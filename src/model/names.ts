const DNS_LABEL = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;
const DNS_SUBDOMAIN = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)*$/;
const LABEL_TEXT = /^[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?$/;

/** A form of text that the API server insists on. */
export interface Syntax {
  readonly accepts: (text: unknown) => boolean;
  /** Completes "it must be ...". */
  readonly expected: string;
}

const MAX_REMEMBERED = 10_000;

/** A fleet repeats the same few names and labels, so the good ones are remembered. */
function remembering(test: (text: string) => boolean): (text: unknown) => boolean {
  const good = new Set<unknown>();
  return (text) => {
    if (good.has(text)) return true;
    if (typeof text !== 'string' || !test(text)) return false;
    if (good.size > MAX_REMEMBERED) good.clear();
    return Boolean(good.add(text));
  };
}

const matching = (pattern: RegExp, maxLength: number) =>
  remembering((text) => text.length <= maxLength && pattern.test(text));

const isLabelText = matching(LABEL_TEXT, 63);

export const dnsLabel: Syntax = {
  accepts: matching(DNS_LABEL, 63),
  expected: 'at most 63 lower-case letters, digits and "-", starting and ending with a letter or digit',
};

export function dnsSubdomainUpTo(maxLength: number): Syntax {
  return {
    accepts: matching(DNS_SUBDOMAIN, maxLength),
    expected: `at most ${maxLength} lower-case letters, digits, "-" and ".", starting and ending with a letter or digit`,
  };
}

export const dnsSubdomain: Syntax = dnsSubdomainUpTo(253);

export const serviceName: Syntax = {
  accepts: matching(/^[a-z](?:[-a-z0-9]*[a-z0-9])?$/, 63),
  expected: 'at most 63 lower-case letters, digits and "-", starting with a letter and not ending with "-"',
};

export const portName: Syntax = {
  accepts: matching(/^(?=.*[a-z])[a-z0-9]+(?:-[a-z0-9]+)*$/, 15),
  expected: 'at most 15 lower-case letters, digits and single inner "-", with at least one letter',
};

export const pathSegment: Syntax = {
  accepts: matching(/^(?!\.\.?$)[^/%]+$/, Infinity),
  expected: 'text without "/" or "%"',
};

export const dataKey: Syntax = {
  accepts: matching(/^(?!\.$|\.\.)[-._a-zA-Z0-9]+$/, 253),
  expected: 'at most 253 letters, digits, "-", "_" and "."',
};

export const labelValue: Syntax = {
  accepts: (text) => text === '' || isLabelText(text),
  expected: 'at most 63 letters, digits, "-", "_" and ".", starting and ending with a letter or digit',
};

export const labelKey: Syntax = {
  accepts: remembering((text) => {
    const slash = text.indexOf('/');
    return isLabelText(text.slice(slash + 1)) && (slash < 0 || dnsSubdomain.accepts(text.slice(0, slash)));
  }),
  expected: `an optional DNS prefix and "/", then ${labelValue.expected}`,
};

/** These belong to the platform, and exist without us. */
export function isPlatformNamespace(name: string): boolean {
  return /^(?:default$|kube-|openshift$|openshift-)/.test(name);
}
