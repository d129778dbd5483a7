import { remember } from '../model/collections';
import type { KubeObject } from '../model/object';
import { writeYaml } from '../yaml/write';
import { HEADER } from './layout';
import type { Manifest } from './manifest';

const MAX_REMEMBERED = 2000;

/** Environments share many objects, and writing YAML is the dearest step. */
const documents = new Map<string, string>();

function documentOf({ object, json }: Manifest): string {
  if (documents.size > MAX_REMEMBERED) documents.clear();
  return remember(documents, json, () => writeYaml(object));
}

/** One file of dist. */
export class OutputFile {
  readonly objects: readonly KubeObject[];
  private knownText?: string;

  constructor(
    readonly path: string,
    private readonly manifests: readonly Manifest[],
  ) {
    this.objects = manifests.map(({ object }) => object);
  }

  /** All that the text depends on. */
  get content(): string {
    return this.manifests.map(({ json }) => json).join('\n');
  }

  get text(): string {
    this.knownText ??= `${HEADER}\n${this.manifests.map(documentOf).join('---\n')}`;
    return this.knownText;
  }

  /** For a text that is known to be the rendering of this very content. */
  set text(text: string) {
    this.knownText = text;
  }
}
