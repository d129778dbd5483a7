import { compareText, groupBy, sortedUnique } from '../../src/model/collections';
import type { Requirement } from '../../src/model/selector';

/** The states that one label may be in: any of `values`, or with `except` any other. `ABSENT` is one such state. */
interface LabelStates {
  readonly except: boolean;
  readonly values: readonly string[];
}

/** Conditions on labels that must all hold. */
export type Term = ReadonlyMap<string, LabelStates>;

/** No label value can hold a space. */
const ABSENT = ' ';

function statesOf({ operator, values }: Requirement): LabelStates {
  if (operator === 'In' || operator === 'NotIn')
    return { except: operator === 'NotIn', values: sortedUnique(values ?? []) };
  return { except: operator === 'Exists', values: [ABSENT] };
}

const complement = ({ except, values }: LabelStates): LabelStates => ({ except: !except, values });
const allows = (states: LabelStates, value: string): boolean => states.values.includes(value) !== states.except;
const isImpossible = ({ except, values }: LabelStates): boolean => !except && values.length === 0;

function intersect(left: LabelStates, right: LabelStates): LabelStates {
  const except = left.except && right.except;
  const named = sortedUnique([...left.values, ...right.values]);
  return { except, values: named.filter((value) => (allows(left, value) && allows(right, value)) !== except) };
}

function narrow(term: Term, key: string, states: LabelStates): Term | undefined {
  const earlier = term.get(key);
  const narrowed = earlier ? intersect(earlier, states) : states;
  return isImpossible(narrowed) ? undefined : new Map(term).set(key, narrowed);
}

/** Undefined when no node can meet all the requirements. */
export function termOf(requirements: readonly Requirement[]): Term | undefined {
  return requirements.reduce<Term | undefined>(
    (term, requirement) => term && narrow(term, requirement.key, statesOf(requirement)),
    new Map(),
  );
}

function implies(narrower: Term, wider: Term): boolean {
  for (const [key, states] of wider) {
    const own = narrower.get(key);
    if (!own || !isImpossible(intersect(own, complement(states)))) return false;
  }
  return true;
}

/** The alternatives that together match the nodes of `term` that fail at least one of `requirements`. */
export function subtract(term: Term, requirements: readonly Requirement[]): Term[] {
  if (requirements.some((requirement) => !narrow(term, requirement.key, statesOf(requirement)))) return [term];
  return requirements.flatMap((requirement) => narrow(term, requirement.key, complement(statesOf(requirement))) ?? []);
}

/** Drops each alternative that another one covers. */
export function withoutRedundant(terms: readonly Term[]): Term[] {
  return terms.reduce<Term[]>(
    (kept, term) =>
      kept.some((other) => implies(term, other)) ? kept : [...kept.filter((other) => !implies(other, term)), term],
    [],
  );
}

/** What a node must have comes first, then what it must not. */
export function expressionsOf(term: Term): Requirement[] {
  const expressions = [...term]
    .sort(([left], [right]) => compareText(left, right))
    .flatMap(([key, states]): Requirement[] => {
      const values = states.values.filter((value) => value !== ABSENT);
      const namesAbsence = values.length < states.values.length;
      // Intersections never yield "absent or one of these", which no single term could say.
      if (!states.except) return [namesAbsence ? { key, operator: 'DoesNotExist' } : { key, operator: 'In', values }];
      return [
        ...(namesAbsence ? [{ key, operator: 'Exists' }] : []),
        ...(values.length > 0 ? [{ key, operator: 'NotIn', values }] : []),
      ];
    });
  const byDemand = groupBy(expressions, ({ operator }) => operator === 'In' || operator === 'Exists');
  return [...(byDemand.get(true) ?? []), ...(byDemand.get(false) ?? [])];
}
