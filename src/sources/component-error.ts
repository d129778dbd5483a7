import type { Component } from '../fleet/fleet';
import { FleetError, messageOf } from '../model/error';

/** Whatever went wrong in one component. Its `cause` has the stack that leads to the user's line, if any does. */
export class ComponentError extends FleetError {
  constructor(
    error: unknown,
    readonly component: string,
    /** Where to point when no stack leads into the user's source. */
    readonly definition?: Component,
  ) {
    super(messageOf(error), { cause: error });
  }
}
