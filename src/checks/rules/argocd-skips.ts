import { posix } from 'node:path';
import { sum } from '../../model/collections';
import { byteLengthOf, oncePerLargeText } from '../../model/large-text';
import type { ObjectFile } from '../../model/object-file';
import type { Finding } from '../rule';

const SKIP_MARKER = '+argocd:skip-file-rendering';
/** The default of the repo server's `--max-combined-directory-manifests-size`. */
const MAX_DIRECTORY_BYTES = 10_000_000;

/** Files whose presence makes Argo CD read a folder as something other than plain manifests. */
const TAKES_OVER = /^(?:kustomization\.ya?ml|Kustomization|.*Chart\.yaml|\.argocd-source.*\.yaml)$/;
const IS_READ = /\.(?:ya?ml|json|jsonnet)$/;

const finding = (severity: Finding['severity'], file: string, message: string, remedy: string): Finding => ({
  rule: 'argocd-skips',
  severity,
  file,
  message,
  remedy,
});

const skipMarkerIn = oncePerLargeText((text) => text.indexOf(SKIP_MARKER));

/** Unlike the other rules, this one is about files and not objects. */
function skipMarkerFinding(file: string, text: string): Finding[] {
  const position = skipMarkerIn(text);
  if (position < 0) return [];
  const message = `It contains "${SKIP_MARKER}", so Argo CD would drop the whole file without a word, and prune its objects.`;
  return [
    {
      ...finding('error', file, message, 'Remove or encode that text.'),
      line: text.slice(0, position).split('\n').length,
    },
  ];
}

export function directorySizeFinding(directory: string, bytes: number): Finding[] {
  if (bytes <= MAX_DIRECTORY_BYTES) return [];
  return [
    finding(
      'error',
      directory,
      `It holds ${bytes} bytes of manifests, and Argo CD refuses more than 10 MB in one Application.`,
      'Split it into several components.',
    ),
  ];
}

/** For a file of the user's in a folder that an Application reads. */
export function foreignFileFinding(file: string): Finding[] {
  const name = file.slice(file.lastIndexOf('/') + 1);
  const remedy = 'Move the file out of dist.';
  if (TAKES_OVER.test(name))
    return [finding('error', file, 'It would make Argo CD pass over the generated manifests beside it.', remedy)];
  return IS_READ.test(name)
    ? [finding('warning', file, 'It was not generated, yet Argo CD will read it as a manifest, unchecked.', remedy)]
    : [];
}

/** For the files of one component. Anyone's YAML may hold the marker on purpose, and may never meet Argo CD. */
export function generatedFileFindings(files: readonly ObjectFile[]): Finding[] {
  const generated = files.filter(({ isGenerated }) => isGenerated);
  return [
    ...generated.flatMap(({ name = '', text }) => skipMarkerFinding(name, text)),
    ...directorySizeFinding(
      posix.dirname(generated[0]?.name ?? ''),
      sum(generated, ({ text }) => byteLengthOf(text)),
    ),
  ];
}
