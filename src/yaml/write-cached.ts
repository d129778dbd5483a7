/**
 * A fleet writes the same few shapes and scalars thousands of times, and deciding their layout and quotes
 * is most of the work. So the library writes each shape once, with blanks, and each scalar once.
 * The text is that of `writeYaml`, but for -0, which is written as 0.
 */
import { faultIn, looksTyped, writeYaml } from './write';

/** A path through this tree spells out a shape. Most steps have only one way on, which needs no map. */
class Shape {
  /** The text around the blanks, for a shape that ends here. Null if its own keys or texts look like a blank. */
  parts: readonly string[] | null | undefined = undefined;
  private firstStep: unknown = undefined;
  private first: Shape | undefined = undefined;
  private others: Map<unknown, Shape> | undefined = undefined;

  follow(step: unknown): Shape {
    return (this.firstStep === step ? this.first : this.others?.get(step)) ?? this.grow(step);
  }

  private grow(step: unknown): Shape {
    const next = new Shape();
    entries++;
    if (this.first) this.others = (this.others ?? new Map()).set(step, next);
    else [this.firstStep, this.first] = [step, next];
    return next;
  }
}

const BLANK = 'blank-7f3a9c';
const [SCALAR, LIST, MAP, END] = [Symbol(), Symbol(), Symbol(), Symbol()];
const MAX_ENTRIES = 100_000;

let root = new Shape();
let entries = 0;
const written = new Map<unknown, string>();

/** A text of several lines is indented by its depth, so it belongs to the shape. */
const isBlank = (value: unknown): boolean =>
  typeof value === 'string' ? !value.includes('\n') : typeof value === 'boolean' || typeof value === 'number';

function trace(from: Shape, value: unknown, scalars: unknown[]): Shape {
  if (typeof value !== 'object' || value === null) {
    if (typeof value === 'bigint' || typeof value === 'function') throw new Error(`a value ${faultIn(value)}`);
    if (!isBlank(value)) return from.follow(value);
    scalars.push(value);
    return from.follow(SCALAR);
  }
  const isList = Array.isArray(value);
  let shape = from.follow(isList ? LIST : MAP);
  if (isList) for (const item of value) shape = trace(shape, item, scalars);
  else for (const key in value) shape = trace(shape.follow(key), (value as Record<string, unknown>)[key], scalars);
  return shape.follow(END);
}

function withBlanks(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return isBlank(value) ? BLANK : value;
  return Array.isArray(value)
    ? value.map(withBlanks)
    : Object.fromEntries(Object.entries(value).map(([key, field]) => [key, withBlanks(field)]));
}

/** Most names, paths, images, URLs and flags. They hold nothing that needs quotes. */
const PLAIN_NAME = /^(?:--)?[A-Za-z][-./=\w]*(?::[-./=\w]+)*$/;

/** Writes them as one list, an item to a line. A call to the library costs as much as many scalars. */
function learn(scalars: ReadonlySet<unknown>): void {
  const lines = scalars.size > 0 ? writeYaml([...scalars]).split('\n') : [];
  for (const [index, scalar] of [...scalars].entries()) written.set(scalar, lines[index]?.slice('- '.length) ?? '');
}

/** A document for each value. */
export function writeYamlCached(values: readonly object[]): string[] {
  if (entries + written.size > MAX_ENTRIES) {
    [root, entries] = [new Shape(), 0];
    written.clear();
  }
  const novel = new Set<unknown>();
  const traced = values.map((value) => {
    const scalars: unknown[] = [];
    const shape = trace(root, value, scalars);
    if (shape.parts === undefined) {
      const parts = writeYaml(withBlanks(value) as object).split(BLANK);
      shape.parts = parts.length === scalars.length + 1 ? parts : null;
    }
    for (const scalar of scalars) {
      if (written.has(scalar)) continue;
      if (typeof scalar === 'string' && PLAIN_NAME.test(scalar) && !looksTyped(scalar)) written.set(scalar, scalar);
      else novel.add(scalar);
    }
    return { value, scalars, parts: shape.parts };
  });
  learn(novel);
  return traced.map(({ value, scalars, parts }) => {
    if (!parts) return writeYaml(value);
    let text = parts[0] ?? '';
    for (let index = 0; index < scalars.length; index++) text += (written.get(scalars[index]) ?? '') + parts[index + 1];
    return text;
  });
}
