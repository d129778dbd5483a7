import { type Finding, UNREADABLE } from '../checks/rule';
import { isRecord } from '../model/collections';
import { UsageError } from '../model/error';
import { describe, type FieldPath, groupOf, itemsOf, type KubeObject } from '../model/object';
import type { ObjectFile } from '../model/object-file';
import { BUILT_IN_KINDS } from '../model/scope';
import { isGenerated } from '../release/layout';
import { lineOf } from '../yaml/locate';
import { readYaml, type YamlError } from '../yaml/read';
import type { Piece } from '../yaml/split';

const KIND_NAMES = new Set(BUILT_IN_KINDS.map(({ kind }) => kind));

export function unreadable(file: string, reason: string, line?: number): Finding {
  return {
    rule: UNREADABLE,
    severity: 'error',
    file,
    line,
    message: `It cannot be read: ${reason}.`,
    remedy: 'Give valid YAML or JSON manifests. Render Helm and Kustomize sources first.',
  };
}

/** An object that has lost its `kind` or `apiVersion` still counts, so that the loss is reported. */
function isManifest(value: unknown): value is KubeObject {
  if (!isRecord(value)) return false;
  if (groupOf(value as KubeObject).endsWith('config.k8s.io')) return false;
  return 'metadata' in value ? 'kind' in value || 'apiVersion' in value : KIND_NAMES.has(value.kind as string);
}

/** The Kubernetes objects of one file, and where in it each is. */
export class ManifestFile implements ObjectFile {
  readonly objects: KubeObject[] = [];
  /** What was wrong with the text itself. */
  readonly findings: Finding[] = [];
  readonly isGenerated: boolean;
  /** How many documents were not Kubernetes objects. */
  passedOver = 0;
  private readonly places = new Map<KubeObject, { piece: Piece; path: FieldPath }>();

  /** `known` has documents that need no parsing, by their text. */
  constructor(
    readonly name: string,
    readonly text: string,
    known?: ReadonlyMap<string, unknown>,
  ) {
    this.isGenerated = isGenerated(text);
    const hint = (): string => (/\{\{/.test(text) ? ' (it looks like a template)' : '');
    const onError = (error: YamlError): unknown =>
      this.findings.push(unreadable(name, error.message + hint(), error.line));
    for (const { value, piece, path, repeatedKeyLine } of readYaml(text, onError, known)) {
      this.add(value, piece, path);
      if (repeatedKeyLine === undefined || !isManifest(value)) continue;
      this.findings.push({
        rule: 'invalid-object',
        severity: 'warning',
        file: name,
        line: repeatedKeyLine,
        object: describe(value),
        message: 'A key is repeated, and only the last one counts.',
        remedy: 'Remove one of them. If these are two objects, put --- between them.',
      });
    }
  }

  lineOf(object: KubeObject, field: FieldPath = []): number | undefined {
    const place = this.places.get(object);
    return place && lineOf(place.piece, [...place.path, ...field]);
  }

  /** For callers that cannot go on with part of a file. */
  orThrow(): this {
    const problem = this.findings.find(({ rule }) => rule === UNREADABLE);
    if (problem) throw new UsageError(`${problem.file}:${problem.line}: ${problem.message}`);
    return this;
  }

  private add(value: unknown, piece: Piece, path: FieldPath): void {
    const items = Array.isArray(value) ? value : isRecord(value) && itemsOf(value as KubeObject);
    if (items) {
      items.forEach((item, index) => {
        this.add(item, piece, Array.isArray(value) ? [...path, index] : [...path, 'items', index]);
      });
    } else if (isManifest(value)) {
      this.objects.push(value);
      this.places.set(value, { piece, path });
    } else this.passedOver++;
  }
}
