/**
 * Works out which release of Kubernetes serves which kind and which field. See docs/development.md for how to run it.
 * The folder holds OpenAPI documents from test/harness/save-openapi.ts. A release for which no server can be had is
 * read from an unpacked `cdk8s-plus-<minor>` there, whose `k8s` module is generated from that release's document.
 */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import DEFINITIONS from '../src/checks/schema/definitions.generated.json';
import { minorOf } from '../src/model/version';
import { entryPerLine, type OpenApi, shortName, typeMetaOf } from './openapi';

interface Release {
  readonly minor: number;
  /** As `<apiVersion> <kind>`. */
  readonly kinds: ReadonlySet<string>;
  /** Those that need no flag. Unknown without a server. */
  readonly defaultKinds?: ReadonlySet<string>;
  /** As `<definition>#<field>`. */
  readonly fields: ReadonlySet<string>;
}

const folder = process.argv[2] ?? '.';
const read = (...path: string[]): string => readFileSync(join(folder, ...path), 'utf8');

function kindsIn({ paths }: OpenApi): Set<string> {
  const collections = Object.entries(paths).filter(([path]) => !path.includes('{name}'));
  const types = collections.flatMap(([, { get, post }]) => typeMetaOf(post ?? get) ?? []);
  return new Set(types.map(({ apiVersion, kind }) => `${apiVersion} ${kind}`));
}

function fromServer(version: string): Release {
  const all: OpenApi = JSON.parse(read(`${version}.all.json`));
  const fields = Object.entries(all.definitions).flatMap(([name, { properties = {} }]) =>
    Object.keys(properties).map((field) => `${shortName(name)}#${field}`),
  );
  return {
    minor: minorOf(version) as number,
    kinds: kindsIn(all),
    defaultKinds: kindsIn(JSON.parse(read(`${version}.default.json`))),
    fields: new Set(fields),
  };
}

function fromCdk8sPlus(name: string, minor: number): Release {
  const kinds = read(name, 'lib/imports/k8s.js').matchAll(/GVK = \{\s*apiVersion: '(.+)',\s*kind: '(.+)'/g);
  const fields = read(name, 'lib/imports/k8s.d.ts').matchAll(/@schema (\S+)#(\S+)/g);
  return {
    minor,
    kinds: new Set(Array.from(kinds, ([, apiVersion, kind]) => `${apiVersion} ${kind}`)),
    fields: new Set(Array.from(fields, ([, definition = '', field]) => `${shortName(definition)}#${field}`)),
  };
}

const releases = readdirSync(folder)
  .flatMap((name) => {
    const [, version, minor] = /^(?:(.+)\.all\.json|cdk8s-plus-(\d+))$/.exec(name) ?? [];
    if (version) return fromServer(version);
    return minor ? fromCdk8sPlus(name, Number(minor)) : [];
  })
  .sort((left, right) => left.minor - right.minor);
const servers = releases.filter(({ defaultKinds }) => defaultKinds);
const [oldest = 0, newest = 0] = [releases[0]?.minor, releases.at(-1)?.minor];
if (releases.length !== newest - oldest + 1) throw new Error(`${folder} must hold each release once, with no gap.`);

/** A release without a server is taken to be like the nearest server before or after it. */
function isDefaultIn({ minor, kinds }: Release, kind: string): boolean {
  const nearest = [servers.findLast((each) => each.minor <= minor), servers.find((each) => each.minor >= minor)];
  return kinds.has(kind) && nearest.some((each) => each?.defaultKinds?.has(kind));
}

function rangeOf(having: readonly Release[]): number[] | undefined {
  return having[0] && [having[0].minor, (having.at(-1) as Release).minor];
}

// cdk8s-plus also has classes for lists, statuses and subresources.
const isResource = (kind: string): boolean =>
  servers.some(({ kinds }) => kinds.has(kind)) || (kind.includes('alpha') && !kind.endsWith('List'));
const kinds = [...new Set(releases.flatMap((release) => [...release.kinds]))].filter(isResource).map((kind) => [
  kind,
  {
    exists: rangeOf(releases.filter((release) => release.kinds.has(kind))),
    byDefault: rangeOf(releases.filter((release) => isDefaultIn(release, kind))),
  },
]);

/** Only fields that came later than their definition, since the others come with the field that leads to it. */
const fields = Object.entries<{ type?: string; properties?: object }>(DEFINITIONS).flatMap(
  ([name, { properties = {} }]) => {
    const since = Object.keys(properties).map(
      (field) => [field, releases.find((release) => release.fields.has(`${name}#${field}`))?.minor ?? newest] as const,
    );
    const first = Math.min(...since.map(([, minor]) => minor));
    const later = since.filter(([field, minor]) => minor > first && !['apiVersion', 'kind', 'status'].includes(field));
    return later.length > 0 ? [[name, Object.fromEntries(later)]] : [];
  },
);

writeFileSync(
  'src/model/served.generated.json',
  `{"oldest":${oldest},"newest":${newest},"kinds":${entryPerLine(Object.fromEntries(kinds))},"fields":${entryPerLine(Object.fromEntries(fields))}}\n`,
);
