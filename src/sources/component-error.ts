import type { NamedComponent } from '../fleet/fleet';
import { FleetError, messageOf, UsageError } from '../model/error';

/** Whatever went wrong in one component. Its `cause` has the stack that leads to the user's line, if any does. */
export class ComponentError extends FleetError {
  constructor(
    error: unknown,
    /** Where to point when no stack leads into the user's source. */
    readonly component: NamedComponent,
  ) {
    // A construct's path starts with the component's name, and a program's message does not.
    const isNamed = typeof component.source === 'function' || messageOf(error).startsWith(`${component.name} `);
    super(isNamed ? messageOf(error) : `${component.name}: ${messageOf(error)}`, { cause: error });
  }
}

export function onBehalfOf<Result>(component: NamedComponent, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof UsageError
      ? new UsageError(`${component.name}: ${error.message}`)
      : new ComponentError(error, component);
  }
}
