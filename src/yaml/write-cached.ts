/**
 * A fleet writes the same few shapes and scalars thousands of times, and deciding their layout and quotes
 * is most of the work. So the library writes each shape once, with blanks, and each scalar once.
 * The text is that of `writeYaml`, but for -0, which is written as 0.
 */
import { faultIn, looksTyped, writeYaml } from './write';

/** A shape's text, with the scalars that were last written into it. The next object of that shape has mostly the same. */
interface Template {
  readonly scalars: unknown[];
  /** The text around the blanks, and at the odd places that of each scalar. */
  readonly pieces: string[];
}

/** A path through this tree spells out a shape. Most steps have only one way on, which needs no map. */
class Shape {
  /** For a shape that ends here. Null if its own keys or texts look like a blank. */
  template: Template | null | undefined = undefined;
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

function templateOf(value: object, blanks: number): Template | null {
  const pieces = writeYaml(withBlanks(value) as object).split(new RegExp(`(${BLANK})`));
  return pieces.length === 2 * blanks + 1 ? { scalars: [], pieces } : null;
}

/** Undefined if the library has yet to write it. */
function textOf(scalar: unknown): string | undefined {
  const isPlain = typeof scalar === 'string' && PLAIN_NAME.test(scalar) && !looksTyped(scalar);
  return isPlain ? scalar : written.get(scalar);
}

/** Undefined if a scalar is new. That one is then added to `novel`. */
function fill(
  { scalars: last, pieces }: Template,
  scalars: readonly unknown[],
  novel: Set<unknown>,
): string | undefined {
  let isComplete = true;
  for (let index = 0; index < scalars.length; index++) {
    const scalar = scalars[index];
    if (scalar === last[index]) continue;
    const text = textOf(scalar);
    if (text === undefined) {
      novel.add(scalar);
      isComplete = false;
    } else {
      last[index] = scalar;
      pieces[2 * index + 1] = text;
    }
  }
  return isComplete ? pieces.join('') : undefined;
}

/** A document for each value. */
export function writeYamlCached(values: readonly object[]): string[] {
  if (entries + written.size > MAX_ENTRIES) {
    [root, entries] = [new Shape(), 0];
    written.clear();
  }
  const novel = new Set<unknown>();
  const write = (value: object): string | undefined => {
    const scalars: unknown[] = [];
    const shape = trace(root, value, scalars);
    if (shape.template === undefined) shape.template = templateOf(value, scalars.length);
    return shape.template ? fill(shape.template, scalars, novel) : writeYaml(value);
  };
  const texts = values.map(write);
  learn(novel);
  return texts.map((text, index) => text ?? (write(values[index] as object) as string));
}
