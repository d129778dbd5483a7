/** A mistake in the user's input. Its message is complete, so it is shown without a stack. */
export class FleetError extends Error {
  override readonly name: string = 'FleetError';
}

/** The command was misused, or its input cannot be read. */
export class UsageError extends FleetError {
  override readonly name = 'UsageError';
}

export function messageOf(error: unknown): string {
  const message = (error as { message?: unknown } | null | undefined)?.message;
  return typeof message === 'string' ? message : String(error);
}
