import { createRequire, SourceMap } from 'node:module';
import { join } from 'node:path';
import { compileFunction } from 'node:vm';
import { isRecord, remember } from '../model/collections';
import { FleetError, messageOf } from '../model/error';

export const ENTRY = 'environments/index.ts';
const BUNDLE_NAME = 'cdk8s-fleet-bundle.js';

/** The fleet's compiled source, which each thread runs for itself. */
export interface Bundle {
  readonly root: string;
  readonly code: string;
  readonly map: string;
}

const sourceMaps = new WeakMap<Bundle, SourceMap>();

export interface SourceLine {
  readonly file: string;
  readonly line: number;
}

function sourceAt(bundle: Bundle, line: number, column: number): SourceLine | undefined {
  const entry = remember(sourceMaps, bundle, () => new SourceMap(JSON.parse(bundle.map))).findEntry(
    line - 1,
    column - 1,
  );
  return 'originalSource' in entry ? { file: entry.originalSource, line: entry.originalLine + 1 } : undefined;
}

/** The innermost line of the user's own source that an error passed through. */
export function sourceOf(error: unknown, bundle: Bundle): SourceLine | undefined {
  const { stack, cause } = (error ?? {}) as Partial<Error>;
  const [, line, column] = new RegExp(`${BUNDLE_NAME}:(\\d+):(\\d+)`).exec(String(stack)) ?? [];
  if (line) return sourceAt(bundle, Number(line), Number(column));
  return cause ? sourceOf(cause, bundle) : undefined;
}

/** Where one of the user's functions is written. */
export function sourceOfFunction(definition: object, bundle: Bundle): SourceLine | undefined {
  const offset = bundle.code.indexOf(String(definition));
  const lines = bundle.code.slice(0, offset + 1).split('\n');
  return offset < 0 ? undefined : sourceAt(bundle, lines.length, lines.at(-1)?.length ?? 1);
}

/** Runs the fleet's source, and returns its default export. */
export function evaluate(bundle: Bundle): unknown {
  // Deep enough to reach the user's line from inside nested constructs.
  Error.stackTraceLimit = 50;
  const module: { exports: { default?: unknown } } = { exports: {} };
  try {
    const run = compileFunction(bundle.code, ['module', 'exports', 'require'], { filename: BUNDLE_NAME });
    run(module, module.exports, createRequire(join(bundle.root, ENTRY)));
  } catch (error) {
    const { file = ENTRY, line } = sourceOf(error, bundle) ?? {};
    throw new FleetError(
      `${file}${line ? `:${line}` : ''}: ${messageOf(error).replace(/\nRequire stack:.*/s, '. Run npm install.')}`,
    );
  }
  if (!isRecord(module.exports.default))
    throw new FleetError(`${ENTRY} exports no fleet. End it with \`export default defineFleet({ ... })\`.`);
  return module.exports.default;
}
